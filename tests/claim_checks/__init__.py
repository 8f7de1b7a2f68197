"""Recompute a report's claims from its rows, in plain pandas. The tests and benchmarks/claims.py share this.

Each kind of claim has a function of that name in one of the `CHECKS`. It takes the claim and the rows, and asserts.
"""

from whatmatters.analysis.report.sections.contents import sections_of

from . import of_comments, of_the_answer, of_the_lever, of_the_questions, of_time_at_risk, of_who
from .pivot_rows import Rows

CHECKS = (of_comments, of_the_answer, of_the_lever, of_the_questions, of_time_at_risk, of_who)


def check_of(kind):
    (check,) = (getattr(module, kind) for module in CHECKS if hasattr(module, kind))
    return check


def claims_of(briefing):
    return [claim for section in sections_of(briefing, "json") for claim in section.claims]


def checked(briefing, earlier=None):
    """Each claim, with None if the rows bear it out, and else the failed assertion. `earlier` is a compared table."""
    rows = Rows.of(briefing, earlier)
    watched = of_time_at_risk.WatchedRows.of(briefing) if briefing.study.settings.duration else rows
    for claim in claims_of(briefing):
        # With a duration, the further questions read only the rows whose outcome is known.
        reads_all = hasattr(of_the_answer, claim.kind) or claim.kind in ("over_time", "group", "segment_averages")
        try:
            check_of(claim.kind)(claim, watched if reads_all else rows)
        except AssertionError as fault:
            yield claim, fault
        else:
            yield claim, None


def kinds_borne_out(briefing, earlier=None):
    """Raises at the first false claim."""
    kinds = set()
    for claim, fault in checked(briefing, earlier):
        if fault:
            raise AssertionError(claim) from fault
        kinds.add(claim.kind)
    return kinds
