"""One way to write numbers."""

import pytest

from whatmatters.analysis.text import quantity


@pytest.mark.parametrize(
    ("value", "span", "text"),
    [
        (0.12345, 0, "0.123"),
        (116.24, 0, "116.2"),
        (1300, 0, "1,300"),
        (1987, 0, "1987"),
        (-2000, 0, "−2,000"),
        (215_245, 0, "215,245"),
        (1013.25, 2, "1013.2"),
    ],
)
def test_a_quantity_has_separators_unless_it_may_be_a_year(value, span, text):
    assert quantity(value, span) == text
