"""What a sentence asserts, in a form that can be recomputed from the rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple


class Band(NamedTuple):
    """The rows that a reader would filter for. The column goes by its own name, and the label is the chart's."""

    column: str
    label: str


@dataclass(frozen=True)
class Claim:
    """`text` is the sentence, and its words follow from the rest. Each `kind` has a check in tests/claim_checks.

    `columns` are own names of columns or families. `numbers` are unrounded, and the kind says what each one is.
    """

    kind: str
    text: str
    columns: tuple[str, ...] = ()
    bands: tuple[Band, ...] = ()
    numbers: Mapping[str, float] = field(default_factory=dict)
