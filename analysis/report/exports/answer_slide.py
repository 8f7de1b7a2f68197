"""The one slide that must work alone."""

from collections.abc import Sequence

from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.slide import Slide

from ...text import shorten, width_of
from ..bars import UNMEASURED, Bar, bars_of
from ..briefing import Briefing
from ..caveats import NOT_CAUSE
from ..charts.look import INK, MUTED, ORANGE, PALE_GREY, PALE_ORANGE
from .fitting import fitted, height_of
from .native_charts import Scale
from .slides import BODY, Box, Deck, Paragraph, add_band, add_fitted, add_text
from .tier_slides import HEADING, TIER_WIDTH, add_heading, add_tier_bands, add_tier_bars

FEWEST_DRIVERS, MOST_DRIVERS, SIZES = 3, 5, (15, 14, 13, 12)
NAMES, SENTENCE, SUMMED_ROW, STRIP, TALLEST_ROW = 165, 400, 24, 22, 96


def add_answer(deck: Deck, briefing: Briefing) -> None:
    slide = deck.slide(briefing.headline)
    start = _add_caution(slide, briefing) + HEADING
    strong = [each for place, each in enumerate(briefing.leading) if each.tier != "low" or place < FEWEST_DRIVERS]
    candidates = (strong or briefing.shown)[: min(MOST_DRIVERS, briefing.study.settings.drivers)]
    # Fewer drivers, sooner than a sentence that is cut short.
    for most in range(len(candidates), 0, -1):
        bars = bars_of(briefing.verdicts, candidates[:most], briefing.names, briefing.by_share)
        bars = [bar for bar in bars if bar.verdict or bar.heading != UNMEASURED]
        top, summed, caveats = bars[:most], bars[most:], _caveats(briefing, bars[:most])
        foot = _height(caveats, BODY.width) + 4 + STRIP * briefing.by_share
        row = min(TALLEST_ROW, (BODY.bottom - foot - SUMMED_ROW * len(summed) - start) / most)
        options = ([_effect(briefing, bar, size) for bar in top] for size in SIZES)
        effects = next((each for each in options if max(_height(one, SENTENCE) for one in each) <= row - 4), None)
        if effects:
            break
    rows = Box(BODY.left, start, BODY.width, row * len(top))
    rest = rows._replace(top=rows.bottom, height=SUMMED_ROW * len(summed))
    beside = Box(BODY.right - SENTENCE - 8, start, SENTENCE, row)
    # Without their intervals, bars of mere noise would look like an answer.
    ends = [0, *(end for bar in bars for end in ((bar.value,) if strong else (bar.low, bar.high)))]
    scale = Scale(min(ends), max(ends) or 0.01, max(ends) - min(ends) or 0.01)
    names = Box(
        BODY.left + TIER_WIDTH,
        start,
        min(NAMES, max(width_of(bar.name, 16) + 30 * bool(bar.detail) for bar in bars)),
        0,
    )
    plot = rows._replace(left=names.right + 10, width=beside.left - 76 - names.right)
    add_tier_bands(slide, top, rows, 16)
    add_tier_bars(slide, briefing, top, rows, plot, scale, None, intervals=not strong)
    if summed:
        add_tier_bands(slide, summed, rest, 12)
        add_tier_bars(slide, briefing, summed, rest, plot._replace(top=rest.top, height=rest.height), scale, None)
    share = "Share of what is explained" if briefing.by_share else "Importance"
    add_heading(slide, Box(plot.left - 120, start, beside.left - 16 - plot.left + 120, 0), share, PP_ALIGN.RIGHT)
    add_heading(slide, beside, "What the rows show" if strong else "")
    lines = [
        *(effects or [_effect(briefing, bar, 10) for bar in top]),
        *([Paragraph(b.detail, 12, MUTED)] for b in summed),
    ]
    box = beside._replace(height=0)
    for bar, paragraphs in zip(bars, lines, strict=True):
        box = box._replace(top=box.bottom, height=row if bar.verdict else SUMMED_ROW)
        add_text(slide, box, paragraphs, MSO_ANCHOR.MIDDLE)
        _add_name(slide, bar, names._replace(top=box.top, height=box.height))
        figure = box._replace(left=box.left - 64, width=48)
        add_fitted(
            slide, figure, bar.figure, (16, 14, 12, 10)[2 * (not bar.verdict) :], bold=True, align=PP_ALIGN.RIGHT
        )
    box = BODY._replace(top=BODY.bottom - _height(caveats, BODY.width), height=_height(caveats, BODY.width))
    add_text(slide, box, caveats, MSO_ANCHOR.BOTTOM)
    if briefing.by_share:
        _add_strip(slide, briefing, box._replace(top=box.top - STRIP, height=STRIP))


def _height(paragraphs: Sequence[Paragraph], width: float) -> float:
    return sum(paragraph.height(width) for paragraph in paragraphs)


def _effect(briefing: Briefing, bar: Bar, size: float) -> list[Paragraph]:
    assert bar.verdict is not None
    if not (curve := briefing.curves_by_driver.get(bar.verdict.name)):
        return [Paragraph("Not told apart from noise." if bar.verdict.measured else "Cannot be measured.", size)]
    caveat = [Paragraph(curve.caveat, 11, MUTED, space_before=1)] if curve.caveat else []
    return [Paragraph(f"{curve.finding}.", size), *caveat]


def _add_name(slide: Slide, bar: Bar, box: Box) -> None:
    """With a family's members under it. A chart's own labels would take the bars' room sooner than wrap."""
    members = [Paragraph(*fitted(bar.detail, (10, 9), box.width, 24), MUTED)] if bar.verdict and bar.detail else []
    room = min(40, box.height - _height(members, box.width))
    name = Paragraph(*fitted(bar.name, (16, 15, 14, 12, 11, 10)[3 * (not bar.verdict) :], box.width, room))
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
    if not briefing.warnings:
        return BODY.top - 8
    width = BODY.width - 28
    titles = [shorten(finding.title, 90) for finding in briefing.warnings]
    more = f"; and {len(titles) - 3} more" if titles[3:] else ""
    text, size = fitted(f"Caution: {'; '.join(titles[:3])}{more}.", (14, 13, 12), width, 44, bold=True)
    box = BODY._replace(top=BODY.top - 8, height=height_of(text, size, width, bold=True) + 10)
    add_band(slide, box, PALE_ORANGE)
    add_band(slide, box._replace(width=5), ORANGE)
    inside = Box(box.left + 16, box.top, width, box.height)
    add_text(slide, inside, [Paragraph(text, size, bold=True)], MSO_ANCHOR.MIDDLE)
    return box.bottom + 2


def _caveats(briefing: Briefing, top: Sequence[Bar]) -> list[Paragraph]:
    verdicts = [bar.verdict for bar in top if bar.verdict]
    lines = [*([] if briefing.by_share else [briefing.skill_sentence]), *briefing.basis]
    if shaky := [verdict.name for verdict in verdicts if verdict.unstable]:
        lines.append(f"On other rows, the tier often changed for {briefing.names.listed(shaky)}.")
    note = " ".join(lines) + briefing.names.key(verdict.name for verdict in verdicts)
    return [Paragraph(line.strip(), 11, MUTED, space_before=2) for line in (note, NOT_CAUSE) if line]
