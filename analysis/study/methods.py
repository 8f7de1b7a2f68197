"""Each release's methods, so that what it saved keeps its ranking. No other file knows a release by its number."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Methods:
    """The defaults are today's."""

    # The other columns and an ordered scale help to tell a rating from classes.
    task_from_table: bool = True
    # A target whose scale has an "Other" starts as classes, which keeps those rows.
    keeps_other: bool = True
    # A count of mostly 0, 1 and 2 is a number. Otherwise it can pass for labels.
    counts_are_numbers: bool = True
    # IDs that are sparse and shuffled are left out too.
    finds_issued_ids: bool = True
    # So are long numbers that run up or down the file at an uneven pace, and a count down.
    finds_sorted_ids: bool = True
    # A column that changes kind is read with the file's own decimal mark and order of dates.
    converts_as_read: bool = True
    # Scales keep their order, and long categories and multi-selects count in full. Otherwise they are codes.
    full_categories: bool = True
    # Comments count by their phrases. Otherwise they are left out or, if put back, each whole text is a level.
    reads_comments: bool = True
    # The model can tell apart the levels that are off a scale.
    off_scale_apart: bool = True
    # A split whose held-out rows can tell nothing is refused.
    refuses_blind_splits: bool = True
    # The search for a leaf size first tries the stops that are this far apart.
    leaf_stride: int = 3
    # The tick columns of one question are a family.
    joins_ticks: bool = True
    # Items under a halo make no family.
    halo: bool = True
    # Only items rated on one scale can be under a halo. Otherwise counts and measurements can too.
    halo_in_surveys_only: bool = True
    # Columns are related on rows that no seed chooses. Otherwise on the training rows.
    seedless_families: bool = True
    # A weak association with a category of mostly rare levels counts as not measured.
    doubts_rare_levels: bool = True
    # Rows that differ only in an ID are copies. Otherwise only a row counter is overlooked.
    copies_ignore_ids: bool = True
    # Importance is a fall in skill, by as many shuffles as the rows need. Otherwise in the metric, by five.
    importance_in_skill: bool = True
    # Many columns, or a split by time, raise the bar for evidence.
    rising_bar: bool = True
    # The rows must confirm a driver. Otherwise the shuffle decides, and High takes surer evidence.
    confirms: bool = True


RELEASE_3 = Methods()
RELEASE_2 = replace(
    RELEASE_3,
    confirms=False,
    reads_comments=False,
    keeps_other=False,
    counts_are_numbers=False,
    finds_sorted_ids=False,
    off_scale_apart=False,
    halo_in_surveys_only=False,
    seedless_families=False,
    doubts_rare_levels=False,
    copies_ignore_ids=False,
)
RELEASE_1 = replace(
    RELEASE_2,
    task_from_table=False,
    finds_issued_ids=False,
    converts_as_read=False,
    refuses_blind_splits=False,
    leaf_stride=1,
    joins_ticks=False,
    halo=False,
    importance_in_skill=False,
    rising_bar=False,
)
# By the setting `guesses`.
RELEASES = {1: RELEASE_1, 2: RELEASE_2, 3: RELEASE_3}
