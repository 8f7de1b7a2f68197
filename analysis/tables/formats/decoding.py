"""From the bytes of a text file to UTF-8."""

import codecs
import logging
import re

from bs4.dammit import UnicodeDammit

from ...errors import InputError

ENCODING_NAMES = {"utf-8": "UTF-8", "utf-16": "UTF-16", "utf-32": "UTF-32", "cp1252": "Windows-1252"}
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # our own message says more


def to_utf8(data: bytes, chosen: str | None) -> tuple[bytes, str]:
    """The text in UTF-8, with no byte-order mark or lone carriage returns, and the encoding that it was in."""
    encoding = codecs.lookup(chosen).name if chosen else _guess(data)
    try:
        if chosen or encoding != "utf-8":
            data = data.decode(encoding).encode()
    except UnicodeError as error:
        raise _wrong_encoding(encoding) from error
    if len(re.findall(rb"[\x00-\x08\x0e-\x19]", data[:4096])) > len(data[:4096]) / 4:
        raise _wrong_encoding(encoding)
    if b"\r" in data and re.search(rb"\r(?!\n)", data):
        data = re.sub(rb"\r+\n|\r", b"\n", data)
    return data.removeprefix(codecs.BOM_UTF8), encoding


def _guess(data: bytes) -> str:
    found = UnicodeDammit(data or b" ", user_encodings=["utf-8", "windows-1252"])
    encoding = re.sub("-?[lb]e$", "", found.original_encoding or "utf-8").replace("windows-", "cp")
    if found.contains_replacement_characters or encoding not in ENCODING_NAMES:
        raise _wrong_encoding("UTF-8, UTF-16 or Windows-1252")
    return encoding


def _wrong_encoding(encoding: str) -> InputError:
    return InputError(
        f"The file is not text in {ENCODING_NAMES.get(encoding, encoding)}. "
        "Set the encoding that it was saved in (such as utf-16-le, cp1250 or shift_jis), "
        "or save the table as UTF-8 CSV, xlsx or Parquet."
    )
