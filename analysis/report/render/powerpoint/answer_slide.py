"""The one slide that must work alone."""

from collections.abc import Sequence
from dataclasses import replace

from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.slide import Slide

from ....text import width_of
from ....verdicts.verdict import Verdict
from ...blocks import Panel, Row
from ...briefing import Briefing
from ...colours import BLUE, INK, MUTED, ORANGE, PALE_GREY, PALE_ORANGE
from ...sections.ranking import plain_bars
from ...wording.caveats import closing_sentences
from ...wording.reasons import NOT_MEASURED, doubt_lines
from .chart_parts import Scale
from .native_charts import add_bar_chart
from .slide_bars import GROUPS, HEADING, add_groups, add_heading
from .slide_text import fitted, height_of
from .slides import BODY, Box, Deck, Paragraph, add_band, add_fitted, add_text

FEWEST_DRIVERS, MOST_DRIVERS, SIZES = 3, 5, (15, 14, 13, 12)
NAMES, SENTENCE, SUMMED_ROW, STRIP, TALLEST_ROW, OVERALL = 175, 420, 22, 22, 96, 24


def add_answer(deck: Deck, briefing: Briefing) -> int:
    """Returns how many drivers it had room for."""
    slide = deck.slide(briefing.headline)
    overall = BODY._replace(top=_add_caution(slide, briefing), height=OVERALL)
    add_fitted(slide, overall, briefing.overall_claim.text, (17, 15, 13, 11, 9), BLUE, bold=True)
    start = overall.bottom + HEADING
    strong = [each for place, each in enumerate(briefing.leading) if each.tier != "low" or place < FEWEST_DRIVERS]
    candidates = (strong or briefing.shown)[: min(MOST_DRIVERS, briefing.study.settings.drivers)]
    # Fewer drivers, sooner than a sentence that is cut short.
    for most in range(len(candidates), 0, -1):
        top = candidates[:most]
        bars = plain_bars(briefing, top)
        bars = bars.cut(slice(max(most, sum(each.group != NOT_MEASURED for each in bars.rows))))
        summed, caveats = bars.rows[most:], _caveats(briefing, top)
        foot = _height(caveats, BODY.width) + 4 + STRIP * bool(bars.whole)
        row = min(TALLEST_ROW, (BODY.bottom - foot - SUMMED_ROW * len(summed) - start) / most)
        options = ([_effect(briefing, verdict, size) for verdict in top] for size in SIZES)
        effects = next((each for each in options if max(_height(one, SENTENCE) for one in each) <= row - 4), None)
        if effects:
            break
    # Without their intervals, bars of mere noise would look like an answer.
    if strong:
        bare = [mark._replace(low=mark.end, high=mark.end) for mark in bars.panels[0].marks]
        bars = replace(bars, panels=[Panel(bare)], span=())
    (low, high), beside = bars.reach, Box(BODY.right - SENTENCE - 8, start, SENTENCE, 0)
    widest = max(width_of(each.name, 16) + 30 * bool(each.detail) for each in bars.rows)
    names, rows = Box(BODY.left + GROUPS, start, min(NAMES, widest), 0), BODY._replace(top=start, height=0)
    for part, height, size in ((bars.cut(slice(most)), row, 16), (bars.cut(slice(most, None)), SUMMED_ROW, 12)):
        if part.rows:
            rows = rows._replace(top=rows.bottom, height=height * len(part.rows))
            plot = rows._replace(left=names.right + 10, width=beside.left - 76 - names.right)
            frame, labels = plot._replace(left=plot.left - 2, width=plot.width + 4), [each.name for each in part.rows]
            add_groups(slide, part, rows, size)
            add_bar_chart(slide, part, part.panels[0], frame, plot, Scale(low, high, high - low), labels)
    share = bars.axis if briefing.by_share else "Importance"
    add_heading(slide, Box(plot.left - 120, start, beside.left - 16 - plot.left + 120, 0), share, PP_ALIGN.RIGHT)
    add_heading(slide, beside, "What the rows show" if strong else "")
    effects = effects or [_effect(briefing, verdict, 10) for verdict in top]
    for at, each in enumerate(bars.rows):
        beside = beside._replace(top=beside.bottom, height=row if at < most else SUMMED_ROW)
        detail = [Paragraph(*fitted(each.detail, (12, 10, 9), SENTENCE, SUMMED_ROW), MUTED)]
        add_text(slide, beside, effects[at] if at < most else detail, MSO_ANCHOR.MIDDLE)
        _add_name(slide, each, names._replace(top=beside.top, height=beside.height), is_summed=at >= most)
        box, sizes = beside._replace(left=beside.left - 64, width=48), (16, 14, 12, 10)[2 * (at >= most) :]
        add_fitted(slide, box, each.figures[0], sizes, bold=True, align=PP_ALIGN.RIGHT)
    box = BODY._replace(top=BODY.bottom - _height(caveats, BODY.width), height=_height(caveats, BODY.width))
    add_text(slide, box, caveats, MSO_ANCHOR.BOTTOM)
    if bars.whole:
        _add_strip(slide, briefing, box._replace(top=box.top - STRIP, height=STRIP))
    return most


def _height(paragraphs: Sequence[Paragraph], width: float) -> float:
    return sum(paragraph.height(width) for paragraph in paragraphs)


def _effect(briefing: Briefing, verdict: Verdict, size: float) -> list[Paragraph]:
    if not (curve := briefing.curves_by_driver.get(verdict.name)):
        return [Paragraph("Not told apart from noise." if verdict.measured else "Cannot be measured.", size)]
    caveat = [Paragraph(curve.caveat, 11, MUTED, space_before=1)] if curve.caveat else []
    return [Paragraph(f"{curve.finding}.", size), *caveat]


def _add_name(slide: Slide, row: Row, box: Box, *, is_summed: bool) -> None:
    """With a family's members under it. A chart's own labels would take the bars' room sooner than wrap."""
    members = [Paragraph(*fitted(row.detail, (10, 9, 8), box.width, 24), MUTED)] if row.detail and not is_summed else []
    room = min(40, box.height - _height(members, box.width))
    name = Paragraph(*fitted(row.name, (16, 15, 14, 12, 11, 10, 9, 8, 7)[3 * is_summed :], box.width, room))
    add_text(slide, box, [name, *members], MSO_ANCHOR.MIDDLE, PP_ALIGN.RIGHT)


def _add_strip(slide: Slide, briefing: Briefing, box: Box) -> None:
    """All of the target's variation, and the part that the shares divide."""
    (explained, unexplained), side = briefing.explained, 125
    add_fitted(slide, box._replace(width=side - 20), explained, (12, 11), bold=True)
    right = box._replace(left=box.right - side, width=side)
    add_fitted(slide, right, unexplained, (12, 11), MUTED, bold=True, align=PP_ALIGN.RIGHT)
    strip = Box(box.left + side - 16, box.top + 7, box.width - 2 * side + 16, 8)
    add_band(slide, strip, PALE_GREY)
    add_band(slide, strip._replace(width=strip.width * briefing.verdicts.skill), INK)


def _add_caution(slide: Slide, briefing: Briefing) -> float:
    """Returns where the room under it begins."""
    # Unless the user typed a title, the headline is about the leaks.
    titles = [f.title for f in briefing.plain_warnings if briefing.study.settings.title or not f.acceptance]
    if not titles:
        return BODY.top - 8
    width = BODY.width - 28
    more = f"; and {len(titles) - 3} more" if titles[3:] else ""
    text, size = fitted(f"Caution: {'; '.join(titles[:3])}{more}.", (14, 13, 12), width, 44, bold=True)
    box = BODY._replace(top=BODY.top - 8, height=height_of(text, size, width, bold=True) + 10)
    add_band(slide, box, PALE_ORANGE)
    add_band(slide, box._replace(width=5), ORANGE)
    inside = Box(box.left + 16, box.top, width, box.height)
    add_text(slide, inside, [Paragraph(text, size, bold=True)], MSO_ANCHOR.MIDDLE)
    return box.bottom + 2


def _caveats(briefing: Briefing, verdicts: Sequence[Verdict]) -> list[Paragraph]:
    lines = [*([] if briefing.by_share and briefing.verdicts.has_skill else [briefing.skill_sentence]), *briefing.basis]
    if shaky := [briefing.speakers.get(verdict.name, verdict.name) for verdict in verdicts if verdict.unstable]:
        lines.append(f"Less certain: on other rows, the tier often changed for {briefing.names.listed(shaky)}.")
    # Their shares stand under "No evidence", and may be large.
    lines += doubt_lines(briefing.verdicts, briefing.plain_names)[: bool(briefing.verdicts.worth_a_look)]
    note = " ".join(lines) + briefing.names.key(verdict.name for verdict in verdicts)
    not_cause = closing_sentences(briefing.verdicts)[0]
    return [Paragraph(line.strip(), 11, MUTED, space_before=2) for line in (note, not_cause) if line]
