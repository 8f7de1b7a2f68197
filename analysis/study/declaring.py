"""How a setting is declared: its default, its stage, its rule, its help and its flag."""

from dataclasses import field
from typing import Any, Literal, NamedTuple

from .rules import Rule

Stage = Literal["columns", "rows", "split", "model", "leaf", "scoring", "families", "tiers", "answers", "wording"]


class Declaration(NamedTuple):
    """`stage` is the first that reads the setting. With `takes`, it is also a flag of the command."""

    stage: Stage
    rule: Rule
    help: str
    takes: str | None
    flag: str | None


def setting(
    default: Any, stage: Stage, rule: Rule, help: str, takes: str | None = None, flag: str | None = None
) -> Any:
    return field(default=default, metadata={"declared": Declaration(stage, rule, help, takes, flag)})
