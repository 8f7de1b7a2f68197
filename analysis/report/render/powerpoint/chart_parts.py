"""What PowerPoint's charts share: a scale, a workbook, a place on the slide, axes and whiskers."""

from collections.abc import Sequence
from io import BytesIO
from typing import Any, NamedTuple

import numpy as np
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import (
    XL_CHART_TYPE,
    XL_LEGEND_POSITION,
    XL_TICK_LABEL_POSITION,
    XL_TICK_MARK,
)
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.slide import Slide
from xlsxwriter import Workbook

from ...colours import MUTED
from ..characters import one_line
from ..sheet_cells import write_cell
from .slides import Box, Paragraph, set_font, write

NAMESPACES = nsdecls("c", "a")
TICK_SIZE = 11


class Scale(NamedTuple):
    low: float
    high: float
    step: float

    def place(self, value: float) -> float:
        """From 0 at its low end to 1 at its high end."""
        return (value - self.low) / (self.high - self.low)

    def number_format(self, percent: bool = False) -> str:
        """Just enough decimals to tell the ticks apart. Years get no thousands separator."""
        decimals = max(0, -int(np.floor(np.log10(self.step * (100 if percent else 1)) + 1e-9)))
        size = max(abs(self.low), abs(self.high))
        if size >= 1e12 or decimals > 6:
            return "0.00E+00"
        return ("#,##0" if size >= 10_000 else "0") + ("." + "0" * decimals if decimals else "") + "%" * percent


def round_scale(low: float, high: float, most_steps: int = 6, least_step: float = 0) -> Scale:
    """An axis with round ends. It is fixed, so that what is drawn beside the chart lines up with it."""
    if high <= low:
        low, high = low, low + (abs(low) * 0.1 or 0.01)
    rough = max((high - low) / most_steps, least_step)
    power = 10.0 ** np.floor(np.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough * (1 - 1e-9))
    ends = np.floor(low / step + 1e-9) * step, np.ceil(high / step - 1e-9) * step
    return Scale(*(float(f"{value:.14g}") for value in (*ends, step)))


class _OwnWorkbook:
    """python-pptx's workbook would turn a name such as =1+1 into a formula. This one has the same layout."""

    columns: Sequence[Sequence[Any]]

    @property
    def xlsx_blob(self) -> bytes:
        file = BytesIO()
        with Workbook(file, {"in_memory": True}) as book:
            sheet = book.add_worksheet()
            sheet.set_column(0, len(self.columns) - 1, 22)
            style = book.add_format()
            for column, values in enumerate(self.columns):
                for row, value in enumerate(values):
                    write_cell(sheet, row, column, value, style)
        return file.getvalue()


class CategoryData(_OwnWorkbook, CategoryChartData):
    pass


class PointData(_OwnWorkbook, XyChartData):
    pass


def show_value_axis(chart: Any, scale: Scale, title: str, percent: bool = False) -> None:
    """Under bars that run downward, or beside upright ones."""
    show_axis(chart.value_axis, scale.number_format(percent), title)
    chart.value_axis.tick_label_position = XL_TICK_LABEL_POSITION.NEXT_TO_AXIS
    if chart.category_axis.reverse_order:
        element_of(chart, "c:valAx/c:crosses").set("val", "max")


def show_legend(chart: Any, size: float) -> None:
    chart.has_legend = True
    chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.TOP, False
    set_font(chart.legend.font, size)


def add_chart(slide: Slide, description: str, kind: XL_CHART_TYPE, data: Any, frame: Box, plot: Box) -> Any:
    """`plot` is where the marks go on the slide. Labels take the rest of `frame`."""
    shape: Any = slide.shapes.add_chart(kind, *frame.lengths(), data)
    shape.element.xpath(".//p:cNvPr")[0].set("descr", one_line(description))
    chart = shape.chart
    chart.has_title = chart.has_legend = False
    set_font(chart.font, TICK_SIZE)
    area = element_of(chart, "c:plotArea")
    for layout in area.xpath("c:layout"):
        area.remove(layout)
    area.insert(0, _layout(frame, plot))
    # See-through, so that bands show behind the bars.
    clear = f"<c:spPr {NAMESPACES}><a:noFill/><a:ln><a:noFill/></a:ln></c:spPr>"
    area.append(parse_xml(clear))
    element_of(chart, "c:chart").addnext(parse_xml(clear))
    # python-pptx writes negative axis ids, which the schema forbids.
    for reference in area.xpath(".//c:axId | .//c:crossAx"):
        reference.set("val", reference.get("val").lstrip("-"))
    return chart


def _layout(frame: Box, plot: Box) -> Any:
    return parse_xml(
        f'<c:layout {NAMESPACES}><c:manualLayout><c:layoutTarget val="inner"/>'
        '<c:xMode val="edge"/><c:yMode val="edge"/>'
        f'<c:x val="{(plot.left - frame.left) / frame.width:.5f}"/>'
        f'<c:y val="{(plot.top - frame.top) / frame.height:.5f}"/>'
        f'<c:w val="{plot.width / frame.width:.5f}"/><c:h val="{plot.height / frame.height:.5f}"/>'
        "</c:manualLayout></c:layout>"
    )


def add_whiskers(chart: Any, reaches: Sequence[Sequence[float]], columns: Sequence[str], series: int) -> None:
    """python-pptx has no error bars. These read their lengths from the first two of the workbook's `columns`."""

    def cells(column: str, side: int) -> str:
        points = "".join(f'<c:pt idx="{at}"><c:v>{reach[side]}</c:v></c:pt>' for at, reach in enumerate(reaches))
        return (
            f"<c:numRef><c:f>Sheet1!${column}$2:${column}${len(reaches) + 1}</c:f><c:numCache>"
            f'<c:formatCode>General</c:formatCode><c:ptCount val="{len(reaches)}"/>{points}</c:numCache></c:numRef>'
        )

    whiskers = (
        f'<c:errBars {NAMESPACES}><c:errBarType val="both"/><c:errValType val="cust"/><c:noEndCap val="0"/>'
        f"<c:plus>{cells(columns[1], 1)}</c:plus><c:minus>{cells(columns[0], 0)}</c:minus>"
        '<c:spPr><a:ln w="12700"><a:solidFill><a:schemeClr val="tx2"/></a:solidFill></a:ln></c:spPr></c:errBars>'
    )
    element_of(chart, f"c:ser[{series + 1}]/c:cat").addprevious(parse_xml(whiskers))


def set_scale(axis: Any, scale: Scale) -> None:
    axis.minimum_scale, axis.maximum_scale, axis.major_unit = scale
    axis.has_major_gridlines = False


def show_axis(axis: Any, number_format: str, title: str = "") -> None:
    axis.visible, axis.major_tick_mark, axis.tick_label_position = True, XL_TICK_MARK.NONE, XL_TICK_LABEL_POSITION.LOW
    axis.format.line.fill.background()
    axis.tick_labels.number_format, axis.tick_labels.number_format_is_linked = number_format, False
    set_font(axis.tick_labels.font, TICK_SIZE, MUTED)
    if title:
        write(axis.axis_title.text_frame, [Paragraph(title, TICK_SIZE, MUTED)])


def element_of(chart: Any, path: str) -> Any:
    return chart.element.xpath(f".//{path}")[0]
