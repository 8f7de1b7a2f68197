"""Findings as one compact list, each with its remedy."""

from collections.abc import Sequence

import streamlit as st

from whatmatters.analysis.checks.finding import Finding, Remedy
from whatmatters.analysis.study.column_edits import overruled
from whatmatters.analysis.text import count, shorten

from ..session import state
from ..widgets.escaping import literal

ICONS = {"warning": ":orange[:material/warning:]", "note": ":gray[:material/info:]"}
# Notes that ask what only the user knows, and so must not be missed.
QUESTIONS = ("likely_weight", "likely_counts", "likely_comments")


def show_findings(findings: Sequence[Finding], key: str, open_rows: int = 3) -> None:
    """The first warnings and questions in the open, and the rest a click away."""
    first = [each for each in findings if each.severity == "warning" or each.code in QUESTIONS][:open_rows]
    rest = [finding for finding in findings if finding not in first]
    if not findings:
        return
    with st.container(key=f"card-findings-{key}" if first else None, gap="xsmall"):
        finding_rows(first, key)
        if rest:
            titles = "; ".join(shorten(finding.title, 44) for finding in rest[:2]) + ("; …" if rest[2:] else "")
            label = f"{count(len(rest), 'more finding' if first else 'note')}: {titles}"
            with st.expander(literal(label), type="compact"):
                finding_rows(rest, f"{key}-rest")


def finding_rows(findings: Sequence[Finding], key: str) -> None:
    for index, finding in enumerate(findings):
        with st.container(key=f"row-{key}-{index}", horizontal=True, vertical_alignment="center", wrap=False):
            st.markdown(
                f"{ICONS[finding.severity]} **{literal(finding.title)}**  \n:small[{literal(finding.message)}]",
                width="stretch",
            )
            for remedy in filter(None, [finding.remedy, finding.acceptance]):
                label = shorten(remedy.label, 40)
                st.button(literal(label), key=f"remedy-{key}-{index}-{label}", on_click=_apply, args=[remedy])


def _apply(remedy: Remedy) -> None:
    state.change(remedy.label, lambda study: overruled(study, remedy.changes), announce=True)
