"""Claims about the phrases in a column of comments."""

import re

from .pivot_rows import close, says


def phrases(claim, rows):
    quoted = [rows.within(band) for band in claim.bands]
    says(re.sub("“.*?”", "", claim.text), *(each.mean for each in quoted), rows.mean)
    for band, each in zip(claim.bands, quoted, strict=True):
        close(claim.numbers[band.label], each.mean)
        before = claim.text.partition("nothing (" if band.label == "(missing)" else f"“{band.label}”")[0]
        way = re.findall("(higher|lower) w(?:here|ith)", before)[-1]
        assert way == ("higher" if each.mean > rows.mean else "lower")


def no_phrase(claim, rows):
    says(claim.text, rows.mean)
