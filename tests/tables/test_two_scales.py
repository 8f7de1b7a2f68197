"""Two files whose ratings are plain numbers on scales of different lengths."""

import numpy as np
import pandas as pd
import pytest
from planted import study_of

from whatmatters.analysis.errors import InputError
from whatmatters.analysis.explore.changes.change import between_tables
from whatmatters.analysis.explore.questions import about_tables
from whatmatters.analysis.running.run import QUIET
from whatmatters.analysis.tables import table_from_frame


def compared(before, now, column="y"):
    random = np.random.default_rng(0)
    before, now = (
        pd.DataFrame(random.normal(size=(110, 3)), columns=["x", "z", "y"]).assign(**{column: np.resize(values, 110)})
        for values in (before, now)
    )
    return between_tables(about_tables(study_of(now), table_from_frame(before)).study, QUIET, ("before", "now"))


@pytest.mark.parametrize(("before", "now"), [(range(1, 6), range(11)), (range(1, 8), range(1, 6)), ([0, 1], [1, 2])])
def test_the_two_scales_are_named_and_never_compared(before, now):
    with pytest.raises(InputError, match=f"from {before[0]} to {before[-1]} in table, and from {now[0]} to {now[-1]}"):
        compared(before, now)
    assert compared(before, now, "z").columns.apart == ("z",)


def test_an_answer_off_the_scale_does_not_hide_the_difference():
    with pytest.raises(InputError, match="from 0 to 10 now"):
        compared(range(1, 6), [*range(11), "Don't know"])


def test_a_count_that_grows_is_compared():
    before, now = [0] * 60 + [1] * 30 + [2] * 12 + [3] * 5 + [4] * 3, range(11)
    change = compared(before, now, "z")
    assert change.columns.apart == ()
