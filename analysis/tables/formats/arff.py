"""Weka's ARFF files."""

import re
from collections.abc import Iterator
from itertools import chain

import pandas as pd

from ...errors import InputError
from .. import limits
from ..frames import check_has_table, tidied
from ..values.inference import ColumnReader

START = re.compile(rb"(?i)(?:\s*%[^\n]*\n)*\s*@relation\s")
# The parser knows no dates, and cuts fractions off integers.
_RETYPED = r"""(?im)^(\s*@attribute\s+(?:'[^'\n]*'|"[^"\n]*"|\S+)\s+)(?:(date)\b.*|(?:integer|real|numeric)\b.*)"""
_QUOTED = r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*\""""
_COMMENT = re.compile(rf"({_QUOTED})|(?<![^\s}}'\"])%.*")
_WEIGHT = re.compile(r"(?<=\S)[\s,]*\{\s*(\d*\.?\d+(?:[eE][-+]?\d+)?)\s*\}$")
_GAP = re.compile(rf"({_QUOTED})|\s*,\s*|\s+")  # Weka splits values at commas, tabs or spaces
_WEIGHTS = "row weight"
_FAULTS = {
    "BadAttributeType": "an attribute is relational, or of no known type",
    "BadAttributeName": "two attributes have the same name",
    "BadDataFormat": "it has too few or too many values, so the file may be cut short",
    "BadNominalValue": "a value is not among those that its attribute lists",
    "BadNumericalValue": "a numeric attribute has a value that is no number",
}


def read_arff(data: bytes, reader: ColumnReader) -> pd.DataFrame:
    from sklearn.externals import _arff  # scikit-learn's copy of liac-arff; slow to import

    head, *body = re.split(r"(?im)^[ \t]*@data\b", data.decode(), maxsplit=1)
    weights: dict[int, float] = {}
    lines = chain(_plain_head(head), ["@data"], _plain_rows("".join(body), weights))
    rows: list[list[object]] = []
    document = {}
    try:
        document = _arff.load(lines, return_type=_arff.DENSE_GEN)
        limits.check_shape(0, len(document["attributes"]))
        for row in document["data"]:
            rows.append(row)
            if len(rows) % 100 == 0:
                reader.progress.reach(0.3)
                limits.check_shape(len(rows), len(row))
    except InputError:
        raise
    except (_arff.ArffException, ValueError, IndexError) as error:
        place = f" at row {len(rows) + 1:,} of its data" if document else ""
        fault = _FAULTS.get(type(error).__name__, "a line is not laid out as ARFF asks, or is cut short")
        raise InputError(f"The ARFF file cannot be read{place}: {fault}. Correct it, or save it as CSV.") from error
    reader.notes.add("Read as ARFF.")
    check_has_table(len(rows), len(document["attributes"]))
    frame = pd.DataFrame(rows, columns=[name for name, _ in document["attributes"]], dtype=object)
    nominal = [name for name, levels in document["attributes"] if isinstance(levels, list)]
    if weights:
        frame.insert(frame.shape[1], _WEIGHTS, [weights.get(row, 1.0) for row in range(len(rows))], True)
        reader.notes.add(f'Put the weights of the rows in "{_WEIGHTS}". To use them, choose it as the weight.')
    return tidied(frame.astype(dict.fromkeys(nominal, "category")), reader)


def _plain_head(head: str) -> list[str]:
    """The parser knows only single spaces between the parts of a line, and commas between values."""
    head = re.sub(_RETYPED, lambda match: match[1] + ("string" if match[2] else "numeric"), _COMMENT.sub(r"\1", head))
    head = re.sub(r"(?im)^[ \t]*(@relation|@attribute)[ \t]+", r"\1 ", head)
    listed = rf"(?im)^(@attribute (?:{_QUOTED}|[^\s{{]+))\s*\{{(.*)\}}\s*?$"
    return re.sub(listed, lambda match: f"{match[1]} {{{_with_commas(match[2].strip())}}}", head).split("\n")


def _plain_rows(body: str, weights: dict[int, float]) -> Iterator[str]:
    """The rows without comments, and without their weights, which go in `weights`."""
    if not re.search(r"[ \t%{]", re.sub(_QUOTED, "", body)):
        yield from body.split("\n")
        return
    lines = (_COMMENT.sub(r"\1", line) if "%" in line else line for line in body.split("\n"))
    for row, line in enumerate(filter(None, map(str.strip, lines))):
        if line.endswith("}") and (weight := _WEIGHT.search(line)):
            line, weights[row] = line[: weight.start()], float(weight[1])
        yield line if line.startswith("{") else _with_commas(line)


def _with_commas(values: str) -> str:
    return _GAP.sub(lambda found: found[1] or ",", values)
