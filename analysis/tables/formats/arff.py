"""Weka's ARFF files."""

import re

import pandas as pd

from ...errors import InputError
from .. import limits
from ..frames import check_has_table, tidied
from ..values.inference import ColumnReader

START = re.compile(rb"(?i)(?:\s*%[^\n]*\n)*\s*@relation\s")
# The parser knows no dates, and cuts fractions off integers.
_RETYPED = r"""(?im)^(\s*@attribute\s+(?:'[^'\n]*'|"[^"\n]*"|\S+)\s+)(?:(date)\b.*|integer\b.*)"""


def read_arff(data: bytes, reader: ColumnReader) -> pd.DataFrame:
    from sklearn.externals import _arff  # scikit-learn's copy of liac-arff; slow to import

    text = re.sub(_RETYPED, lambda match: match[1] + ("string" if match[2] else "numeric"), data.decode())
    text = re.sub(r"(?im)^[ \t]*(@relation|@attribute)[ \t]+", r"\1 ", text)
    rows: list[list[object]] = []
    document = {}
    try:
        document = _arff.loads(text, return_type=_arff.DENSE_GEN)
        limits.check_shape(0, len(document["attributes"]))
        for row in document["data"]:
            rows.append(row)
            reader.progress.reach(0.3)
            limits.check_shape(len(rows), len(row))
    except InputError:
        raise
    except (_arff.ArffException, ValueError, IndexError) as error:
        place = f" at row {len(rows) + 1:,} of its data" if document else ""
        raise InputError(
            f"The ARFF file cannot be read{place}: an attribute is relational or of no known type, "
            "or a value does not fit its attribute. Correct it, or save the table as CSV."
        ) from error
    reader.notes.add("Read as ARFF.")
    check_has_table(len(rows), len(document["attributes"]))
    frame = pd.DataFrame(rows, columns=[name for name, _ in document["attributes"]], dtype=object)
    nominal = [name for name, levels in document["attributes"] if isinstance(levels, list)]
    return tidied(frame.astype(dict.fromkeys(nominal, "category")), reader)
