"""From a path or a compressed file to the bytes of a table, and the format that they are in."""

import bz2
import gzip
import io
import lzma
import re
import stat
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any, Literal

from ...errors import InputError
from .. import limits
from ..notes import Notes, quoted

Format = Literal["text", "workbook", "parquet", "sqlite", "sav", "por", "dta", "sas7bdat", "xport"]

ZIP = (b"PK\x03\x04", b"PK\x05\x06")
SQLITE = b"SQLite format 3\0"
SAVE_AS = "Save the table as CSV, xlsx or Parquet."
ARCHIVE_ERRORS = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, UnicodeError)

_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_TABLE_SUFFIXES = {".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".gz"}
_TABLE_SUFFIXES |= {".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".xpt", ".sqlite", ".sqlite3"}
_TEXT_SUFFIXES = {".json", ".jsonl", ".ndjson", ".arff", ".tab", ".db"}  # beside a table, these may only describe it
_LABELLED: dict[bytes, Format] = {
    rb"\$FL[23]@": "sav",
    rb"(?s).{456,480}SPSSPORT|.{40}ASCII SPSS PORT FILE": "por",
    rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01": "dta",
    rb"\0{12}\xc2\xea\x81\x60": "sas7bdat",
    rb"HEADER RECORD\*{7}LIB": "xport",
}
_STREAMS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_OTHER_FORMATS = {
    rb"%PDF-": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "an image",
    rb"\x80[\x02-\x05]": "a Python pickle",
    rb"\0{12}\xc2\xea\x81\x63": "a SAS catalogue (value labels, with no rows)",
    rb"ARROW1": "an Arrow file",
    rb"RD[XA]\d\n": "an R file",
    rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|(?s:.{257})ustar[\0 ]": "an archive other than zip or gzip",
}


def load(path: Path) -> bytes:
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise InputError(f'"{path}" is a folder. Give the path of one file.')
        limits.check_bytes(status.st_size)
        with path.open("rb") as file:
            # A pipe has no size to check beforehand.
            return file.read() if stat.S_ISREG(status.st_mode) else file.read(limits.MAX_BYTES + 1)
    except InputError:
        raise
    except FileNotFoundError:
        raise InputError(f'There is no file "{path}". Give the path of a file on this computer.') from None
    except (OSError, ValueError) as error:
        raise InputError(f'"{path}" cannot be opened: {getattr(error, "strerror", error)}.') from error


def unpack(data: bytes, notes: Notes) -> tuple[bytes, Format]:
    limits.check_bytes(len(data))
    for _ in range(3):  # enough for a workbook in a zip in a gzip
        try:
            inner = _from_zip(data, notes) if data.startswith(ZIP) else _from_stream(data, notes)
        except ARCHIVE_ERRORS as error:
            raise InputError("The file is damaged or cut short. Save or download it again.") from error
        if inner is None:
            return data, _format(data)
        data = inner
    raise InputError("The file is an archive within archives. Unpack it first.")


def _format(data: bytes) -> Format:
    if data.startswith((*ZIP, b"\xd0\xcf\x11\xe0")):
        return "workbook"
    if data.startswith(b"PAR1") and (data.endswith(b"PAR1") or data[4:5] == b"\x15"):
        return "parquet"
    if data.startswith(SQLITE):
        return "sqlite"
    for signature, file_format in _LABELLED.items():
        if re.match(signature, data[:500]):
            return file_format
    for signature, description in _OTHER_FORMATS.items():
        if re.match(signature, data[:1024]):
            raise InputError(f"The file is {description}, which cannot be read. {SAVE_AS}")
    return "text"


def _from_stream(data: bytes, notes: Notes) -> bytes | None:
    for signature, opener in _STREAMS.items():
        if re.match(signature, data[:16]):
            with opener(io.BytesIO(data)) as stream:
                # Measure without keeping anything, so that a refusal needs no memory.
                size = 0
                while piece := stream.read(1 << 20):
                    size += len(piece)
                    limits.check_bytes(size, unpacked=True)
                stream.seek(0)
                notes.add("Unpacked the compressed file.")
                return stream.read(size)
    return None


def _from_zip(data: bytes, notes: Notes) -> bytes | None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if _WORKBOOK_PARTS & set(archive.namelist()):
            limits.check_bytes(sum(member.file_size for member in archive.infolist()), unpacked=True)
            return None
        if {"[Content_Types].xml", "Index/Document.iwa"} & set(archive.namelist()):
            raise InputError(f"The file is a document, not an Excel or OpenDocument workbook. {SAVE_AS}")
        files = [
            member
            for member in archive.infolist()
            if not member.is_dir() and not re.search(r"(^|/)(\.[^/.]|__MACOSX)", member.filename)
        ]
        suffixes = {file: PurePosixPath(file.filename).suffix.lower() for file in files}
        tables = [file for file in files if suffixes[file] in _TABLE_SUFFIXES]
        tables = tables or [file for file in files if suffixes[file] in _TEXT_SUFFIXES]
        if not files:
            raise InputError("The zip file is empty. Put one table in it.")
        chosen = max(tables or files, key=lambda member: member.file_size)
        limits.check_bytes(chosen.file_size, unpacked=True)
        note = f"Unpacked {quoted([chosen.filename])} from the zip file."
        if others := [file.filename for file in tables or files if file is not chosen]:
            note += f" It is the largest there: to read another ({quoted(others)}), unpack that first."
        notes.add(note)
        try:
            with archive.open(chosen) as member:
                return member.read(chosen.file_size)
        except RuntimeError as error:
            raise InputError("The zip file has a password or an unusual compression. Unpack it first.") from error
