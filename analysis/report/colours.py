"""The colours of every chart and slide."""

# Blue against orange survives colour blindness, and the tiers differ in lightness for greyscale.
PAPER, INK, MUTED, GRID, BAND = "#ffffff", "#1b2533", "#5b6675", "#e4e8ee", "#f3f6fa"
BLUE, MID_BLUE, PALE_BLUE, ORANGE, PALE_ORANGE = "#14569b", "#5b9bd5", "#b3d1ec", "#c96a12", "#f6d5b1"
GREY, PALE_GREY = "#8d96a3", "#d9dde3"
# The ends of a heatmap's scale, light enough for INK to be read on them.
HEAT_BLUE, HEAT_ORANGE = "#5f9ed8", "#e8a660"
TIER_COLOURS = {"high": BLUE, "medium": MID_BLUE, "low": PALE_BLUE, "none": PALE_GREY}
LINE_COLOURS = (BLUE, ORANGE, "#009e73", "#b5568f", MID_BLUE, "#8a6d00")
IN_THE_DARK = {
    PAPER: "#161c26",
    INK: "#e8ecf2",
    MUTED: "#a5afbd",
    GRID: "#2b3442",
    BAND: "#1d2531",
    BLUE: "#7db9f5",
    MID_BLUE: "#4584c2",
    PALE_BLUE: "#2d527a",
    ORANGE: "#f0a14f",
    PALE_ORANGE: "#6b4620",
    PALE_GREY: "#3c4553",
    HEAT_BLUE: "#2f68a3",
    HEAT_ORANGE: "#8f5a1e",
}
DIVERGING = [[0, HEAT_ORANGE], [0.3, PALE_ORANGE], [0.5, BAND], [0.7, PALE_BLUE], [1, HEAT_BLUE]]
SEQUENTIAL = [[0, BAND], [0.35, PALE_BLUE], [1, HEAT_BLUE]]
