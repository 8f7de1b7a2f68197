"""From the bytes of a text file to UTF-8."""

import codecs
import re

import charset_normalizer

from ..errors import InputError

_SAMPLE_BYTES = 1 << 20
_CANDIDATES = ["utf_8", "utf_16", "cp1252"]
ENCODING_NAMES = {"utf-8": "UTF-8", "utf-16": "UTF-16", "cp1252": "Windows-1252"}


def to_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text in UTF-8 with no lone carriage returns, and the encoding that it was in."""
    encoding = codecs.lookup(encoding or _detect(data)).name
    if encoding != "utf-8":  # the parser checks UTF-8 as it goes, which saves a copy of a large file
        try:
            data = data.decode(encoding).encode()
        except UnicodeError as error:
            raise wrong_encoding(encoding) from error
    start = data[:4096]
    if len(re.findall(rb"[\x00-\x08\x0e-\x19]", start)) > len(start) / 4:
        raise wrong_encoding(encoding)
    if b"\r" in data and re.search(rb"\r(?!\n)", data):
        data = re.sub(rb"\r+\n|\r", b"\n", data)
    return data, encoding


def wrong_encoding(encoding: str) -> InputError:
    return InputError(
        f"The file is not text in {ENCODING_NAMES.get(encoding, encoding)}. "
        "Set the encoding that it was saved in (such as utf-16-le, cp1250 or shift_jis), "
        "or save the table as UTF-8 CSV, xlsx or Parquet."
    )


def _detect(data: bytes) -> str:
    # Take the first that fits: the library's own ranking prefers "mÂ²" to "m²" in small tables.
    fitting = charset_normalizer.from_bytes(
        _sample(data), cp_isolation=_CANDIDATES, threshold=10, preemptive_behaviour=False
    )
    encodings = [encoding for match in fitting for encoding in match.could_be_from_charset]
    if not encodings:
        raise wrong_encoding("UTF-8, UTF-16 or Windows-1252")
    return min(encodings, key=_CANDIDATES.index)


def _sample(data: bytes) -> bytes:
    """The first stretch with more than ASCII in it. The whole of a large file would triple the memory."""
    for start in range(0, len(data), _SAMPLE_BYTES):
        end = start + _SAMPLE_BYTES
        if not data[start:end].isascii():
            while end < len(data) and max(data[end - 2 : end]) > 127:  # don't cut a character in two
                end += 2
            return data[start:end]
    return data[:4096] or b" "
