"""One way to write numbers and long names."""

import numpy as np
import pytest

from whatmatters.analysis.report.wording.abridging import abridged
from whatmatters.analysis.text import one_format, quantity, shorten, width_of, wrap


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


@pytest.mark.parametrize(
    ("values", "percents", "texts"),
    [
        ([0.5, 12.25], False, ["0.5", "12.2"]),
        ([-0.001, 2.5], False, ["0.00", "2.50"]),
        ([950.4, 215_245], False, ["950", "215,245"]),
        ([1e9 + 0.5, 1e9 + 2], False, ["1,000,000,000.5", "1,000,000,002.0"]),
        ([0.028, 0.427], True, ["3%", "43%"]),
        ([0.002, 0.031], True, ["0.2%", "3.1%"]),
    ],
)
def test_a_tables_numbers_share_their_decimals(values, percents, texts):
    assert list(map(one_format(values, percents), values)) == texts


def test_names_are_cut_between_words():
    random = np.random.default_rng(0)
    words = ["how", "satisfied", "were", "you", "with", "the", "delivery", "of", "your", "order"]
    for most in random.integers(24, 60, 200):
        name = " ".join(random.choice(words, 20))
        start, end = shorten(name, most).split("…")
        assert name.startswith(f"{start} ")
        assert name.endswith(f" {end}")
        assert len(start) + len(end) < most
    assert len(shorten("x" * 99, 20)) == 20
    assert width_of(shorten("年" * 99, 20)) <= 16


def test_wrapped_lines_fit_and_lose_nothing():
    text = "Some words, then " + "W" * 40 + " and 年齢" * 9
    lines = wrap(text, 12, 100, bold=True)
    assert max(width_of(line, 12, bold=True) for line in lines) <= 100
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")


@pytest.mark.parametrize(
    ("pattern", "short"),
    [
        ("Please rate each part of your most recent visit - {}", ["the staff", "the food", "parking"]),
        ("How satisfied were you with {} during your most recent visit?", ["the staff", "the food", "parking"]),
    ],
)
def test_what_questions_share_is_said_once(pattern, short):
    found = abridged([*map(pattern.format, short), "age"])
    assert list(found.short.values()) == [*short, "age"]
    assert found.key() == f" Shortened from “{pattern.format('…')}”."
    assert found.key(["age"]) == ""


def test_abridged_names_stay_distinct():
    random = np.random.default_rng(1)
    stems = ["Which of these did you use last week? - ", "Which of these would you recommend? - ", "x" * 50, ""]
    for _ in range(50):
        names = {
            random.choice(stems) + random.choice(["Bus", "Car", "7"]) + random.choice(["", "y" * 40]) for _ in range(9)
        }
        short = abridged(sorted(names), 24).short
        assert len(set(short.values())) == len(names)
        assert max(map(len, short.values())) <= 24
