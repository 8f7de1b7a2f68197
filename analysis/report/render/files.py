"""The five exports: what each is called, and how to make or write them."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from ...errors import InputError
from ...saved import study_json
from ..briefing import Briefing
from .script import script_bytes

OFFICE = "application/vnd.openxmlformats-officedocument"


@dataclass(frozen=True)
class Export:
    label: str
    file_name: str
    mime: str
    make: Callable[[Briefing], bytes]


# These import late, so that the dashboard starts without their libraries.
def _deck(briefing: Briefing) -> bytes:
    from .powerpoint.deck import deck_bytes

    return deck_bytes(briefing)


def check_template(data: bytes) -> None:
    from .powerpoint.company_template import Template

    Template(data)


def read_template(path: Path) -> bytes:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f'Cannot read the template "{path}": {error.strerror}.') from None
    check_template(data)
    return data


def _html(briefing: Briefing) -> bytes:
    from .web_page import page_bytes

    return page_bytes(briefing)


def _excel(briefing: Briefing) -> bytes:
    from .workbook import workbook_bytes

    return workbook_bytes(briefing)


def _study(briefing: Briefing) -> bytes:
    # A file name that is not valid Unicode becomes a JSON escape.
    return study_json(briefing.study, briefing.verdicts).encode(errors="backslashreplace")


EXPORTS: dict[str, Export] = {
    "deck": Export("PowerPoint", "report.pptx", f"{OFFICE}.presentationml.presentation", _deck),
    "html": Export("HTML", "report.html", "text/html", _html),
    "excel": Export("Excel", "report.xlsx", f"{OFFICE}.spreadsheetml.sheet", _excel),
    "script": Export("Python script", "reproduce.py", "text/x-python", script_bytes),
    "study": Export("Study", "study.json", "application/json", _study),
}


def export(key: str, briefing: Briefing) -> bytes:
    if briefing.preview:
        raise InputError("This is only a preview. Wait for the full result, then export it.")
    return EXPORTS[key].make(briefing)


def write_all(briefing: Briefing, folder: Path, more: Mapping[str, Iterable[bytes]] | None = None) -> list[Path]:
    """Files of the same names are replaced, all of them or none. `more` are further files, by name and in pieces."""
    files = {entry.file_name: [export(key, briefing)] for key, entry in EXPORTS.items()} | dict(more or {})
    contents = {folder / name: pieces for name, pieces in files.items()}
    drafts = {path: path.with_name(f".{path.name}.{uuid4().hex}") for path in contents}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for path, draft in drafts.items():
            if path.is_dir():
                raise InputError(f'Cannot write "{path}": a folder has that name. Choose another folder.')
            with draft.open("wb") as file:
                file.writelines(contents[path])
        _swap_in(drafts)
    except OSError as error:
        why = "a file has that name" if isinstance(error, FileExistsError) else error.strerror or error
        raise InputError(f'Cannot write to "{folder}": {why}. Choose another folder.') from None
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
    return list(contents)


def _swap_in(drafts: dict[Path, Path]) -> None:
    """The old files step aside first. One that is locked cannot, and then every step is undone."""
    old = {path: draft.with_name(f"{draft.name}.old") for path, draft in drafts.items() if path.exists()}
    with ExitStack() as undo:
        for source, destination in (*old.items(), *((draft, path) for path, draft in drafts.items())):
            try:
                source.replace(destination)
            except PermissionError:
                name = source if source in old else destination
                raise InputError(
                    f'Cannot replace "{name}". Close it if it is open, or choose another folder.'
                ) from None
            undo.callback(destination.replace, source)
        undo.pop_all()
    for path in old.values():
        with suppress(OSError):
            path.unlink()
