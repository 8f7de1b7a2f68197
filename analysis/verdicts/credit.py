"""Whose importance it is: a driver's own, or that of the others that it follows."""

from collections.abc import Mapping
from typing import Literal

from ..collinearity.relatives import Columns, Relation
from ..stats.standard_error import Estimate

WhyNot = Literal["carried", "small", "few_rows"]

# A stand-in keeps under this much of the own importance that a real driver, as closely related, would have.
STAND_IN_KEEPS = 0.4
# Of a column's variance: what the drivers must predict to be said to carry it. Of that, a part worth naming.
CARRIED, WORTH_NAMING = 0.1, 0.25
SMALL_SHARE = 0.05


def is_stand_in(importance: float, own: Estimate, relation: Relation | None) -> bool:
    """An interval that reaches zero is not enough, as a weak driver's does too."""
    if relation is None:
        return False
    if_real = importance * (1 - relation.explained)
    return own.low <= 0 and own.value < STAND_IN_KEEPS * if_real and own.high < importance


def carriers(relation: Relation | None, leading: Mapping[Columns, str]) -> tuple[str, ...]:
    """The names of the leading drivers that predict a column, the closest first."""
    if relation is None:
        return ()
    credit = {leading[columns]: part for columns, part in relation.credit.items() if columns in leading and part > 0}
    if sum(credit.values()) * relation.explained < CARRIED:
        return ()
    return tuple(name for name, part in credit.items() if part >= WORTH_NAMING * max(credit.values()))[:3]


def why_not(carried_by: tuple[str, ...], share_at_most: float) -> WhyNot:
    return "carried" if carried_by else "small" if share_at_most <= SMALL_SHARE else "few_rows"
