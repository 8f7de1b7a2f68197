"""A study's joins for rows that it does not hold: new ones to score, and earlier ones to compare with."""

from ...errors import InputError
from ...tables.table import Table
from .join_notes import match_in_words, source_of
from .joining import joined_like
from .keys import Keys

BY_CHANCE = 0.001
# Other rows match about as well if this many of them do, for each that does in the study.
AS_WELL = 0.8


def joined_for_scoring(new: Table, study_table: Table) -> Table:
    """A new customer may have no tickets, but new orders that all lack lines are missing from that file."""
    table = joined_like(new, study_table.links)
    for link, like in zip(table.links[len(new.links) :], study_table.links, strict=True):
        if not link.match.matched and (1 - like.match.matched / like.match.rows) ** link.match.rows < BY_CHANCE:
            raise InputError(
                f"No new row has a match in {source_of(link.table)}, whereas in the study "
                f"{match_in_words(like.join, like.match)} Join a file that also has their rows."
            )
    return table


def joined_for_comparing(earlier: Table, later: Table) -> Table:
    """With the joins of `later` that it lacks, up to the first that could show a change where there is none.

    A file of this year's lines gives last year's orders none. And one of tickets gives a customer the same in both.
    """
    made = {link.join.name for link in earlier.links}
    for like in later.links:
        join, was = like.join, like.match
        if join.name in made or (not join.through and all(name in earlier.frame for name in like.columns)):
            continue
        try:
            table = joined_like(earlier, [like])
        except InputError:
            break
        match = table.links[-1].match
        if match.matched / match.rows < AS_WELL * was.matched / was.rows:
            break
        if join.through is None and was.most > 1 and join.cutoff not in later.frame:
            own_key = tuple((ours, ours) for ours, _ in join.on or ())
            if Keys(earlier.frame, later.frame).codes(own_key).matched[0] > (1 - AS_WELL) * match.rows:
                break
        earlier = table
    return earlier
