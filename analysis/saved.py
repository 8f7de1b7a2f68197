"""study.json: a study's choices and its last answer, without its rows."""

import json
import math
from dataclasses import asdict, dataclass, field, fields, replace
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

import pandas as pd

from .errors import InputError, nearest_name_hint
from .study.columns import with_named_columns
from .study.methods import RELEASES
from .study.migration import from_format_1
from .study.renaming import with_new_names
from .study.settings import Settings
from .study.study import Study
from .tables import ReadOptions, Table, column_kind, scale_of
from .tables.join_records import Join, SavedJoin
from .text import count, listing
from .verdicts.verdict import TIER_LABELS, Tier, Verdicts

FORMAT = "whatmatters-study"
VERSION = 2
MOST_BYTES = 20 * 2**20
SAME_IMPORTANCE = 1e-6  # machines round differently
BLANK = "(blank)"
KINDS_IN_WORDS: dict[type, str] = {dict: "names with their values", list: "a list", str: "text"}


@dataclass(frozen=True)
class TierMove:
    """A tier is None where the driver is absent."""

    name: str
    before: Tier | None
    after: Tier | None

    def __str__(self) -> str:
        before, after = (TIER_LABELS[tier] if tier else "absent" for tier in (self.before, self.after))
        return f"{self.name}: {before} → {after}"


@dataclass(frozen=True)
class SavedStudy:
    settings: Settings
    reading: ReadOptions
    table_name: str
    fingerprint: str
    kinds: dict[str, str]
    # By columns: the driver's name and its tier.
    tiers: dict[frozenset[str], tuple[str, Tier]]
    rows: int | None = None
    read_by_this_release: bool = True
    importances: dict[frozenset[str], float] = field(default_factory=dict)
    joins: tuple[SavedJoin, ...] = ()

    def applied_to(self, table: Table) -> tuple[Study, list[str]]:
        """The study on this table, keeping what fits, and sentences on what differs."""
        as_read, table = table, self._with_blanks_as_a_class(with_named_columns(table, self.settings))
        new_names = self._renamed(table)
        if not (self._may_be_read_anew(table) and len(table.frame) == self.rows):
            # On other data, a guess at the target could answer another question.
            new_names.pop(self.settings.target, None)
        settings = with_new_names(self.settings, new_names)
        if settings.target not in table.frame:
            hint = nearest_name_hint(settings.target, table.frame)
            if self._may_be_read_anew(table):
                hint += " If the file is the same, this release reads it differently."
            raise InputError(f'The study explains "{settings.target}", and this table has no such column. {hint}')
        fitting = settings.limited_to(set(table.frame))
        notes = self._differences(table)
        if settings != self.settings:
            notes.append("The choices about the renamed columns follow them to their new names.")
        unknown = [name for name in table.frame if name not in self.kinds and name not in new_names.values()]
        if unknown and (lost := [name for name in settings.exclude if name not in table.frame]):
            notes.append(f"The study left out {listing(lost)}. If that is among the new columns, leave it out again.")
        target = table.frame[settings.target]
        if settings.target in as_read.frame and as_read.frame[settings.target].count() < target.count():
            notes.append(f"{settings.target} holds one value and blanks, which the study sets against each other.")
            if fitting.class_of_interest not in target.cat.categories:
                was_blank = fitting.class_of_interest == "No"
                fitting = fitting.changed(class_of_interest=target.cat.categories[0 if was_blank else 1])
        is_unordered = column_kind(target) == "category" and not scale_of(target)
        is_chosen = settings.target in dict(settings.orders) | dict(settings.kinds)
        if fitting.top_boxes and is_unordered and not is_chosen and self._may_be_read_anew(table):
            fitting = fitting.changed(top_boxes=None)
            notes.append(f"{settings.target} has no order now, so it has no top boxes until you order its levels.")
        if (fitting.group_by, fitting.time_by) != (settings.group_by, settings.time_by):
            notes.append(f"Without {settings.group_by or settings.time_by}, the rows are split at random.")
        if fitting.weight_by != settings.weight_by:
            notes.append(f"Without {settings.weight_by}, every row counts the same.")
        if fitting.exposure != settings.exposure:
            notes.append(
                f"Without {settings.exposure}, {settings.target} is explained as it stands, and not as a rate."
            )
        if fitting.duration != settings.duration:
            notes.append(f"Without {settings.duration}, all rows count as if they were watched equally long.")
        for key, question in (("segment_by", "segments"), ("period_by", "comparison of periods"), ("lever", "lever")):
            if getattr(fitting, key) != getattr(settings, key):
                notes.append(f"Without {getattr(settings, key)}, the report has no {question}.")
        return Study(table, fitting), notes

    def about(self, target: str) -> "SavedStudy":
        """The same choices for another target. The old tiers say nothing of it."""
        return replace(self, settings=self.settings.retargeted(target), tiers={}, importances={})

    def _with_blanks_as_a_class(self, table: Table) -> Table:
        """Earlier releases took a lone value such as "Negative" for a tick, and so could explain it."""
        values = table.frame.get(name := self.settings.target)
        if values is None or self.kinds.get(name) != "category" or values.nunique() != 1 or not values.hasnans:
            return table
        classes = pd.CategoricalDtype([BLANK, str(values.dropna().iloc[0])])
        frame = table.frame.assign(**{name: pd.Categorical.from_codes(values.notna().astype("i1"), dtype=classes)})
        filled = replace(table, frame=frame)
        return filled if self._may_be_read_anew(table) or filled.fingerprint == self.fingerprint else table

    def _differences(self, table: Table) -> list[str]:
        if table.fingerprint == self.fingerprint:
            return []
        kinds, renamed = _kinds(table), self._renamed(table)
        changes = {
            "Columns that seem to be renamed": [f"{old} → {new}" for old, new in renamed.items()],
            "Columns that are gone": [name for name in self.kinds if name not in kinds and name not in renamed],
            "New columns": [name for name in kinds if name not in self.kinds and name not in renamed.values()],
            "Columns of another kind": [
                f"{name} ({old} → {kinds[name]})" for name, old in self.kinds.items() if kinds.get(name, old) != old
            ],
        }
        notes = [f"{label}: {listing(names, 20)}." for label, names in changes.items() if names]
        if self._may_be_read_anew(table):
            rows = f" It had {count(self.rows, 'row')}, and now has {len(table.frame):,}." if self.rows else ""
            notes.insert(
                0,
                "An earlier release saved the study. If the file is the same, it is now read differently, and that is "
                "why the ranking may move: see the notes on how it was read." + rows * (self.rows != len(table.frame)),
            )
        return [f"These are not the data that the study was saved with ({self.table_name}).", *notes]

    def _may_be_read_anew(self, table: Table) -> bool:
        """A study holds a digest of the table, not of the file, so the file is known only by its name or length."""
        is_alike = table.name == self.table_name or len(table.frame) == self.rows
        return is_alike and not self.read_by_this_release and table.fingerprint != self.fingerprint

    def _renamed(self, table: Table) -> dict[str, str]:
        """Old name to new, for a column of the same kind that has a like name, or stands between the same others."""
        kinds, renamed = _kinds(table), dict[str, str]()
        before, after = list(self.kinds), list(kinds)
        edits = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
        # A header that is read anew can rename many neighbours at once.
        widest = len(before) if self._may_be_read_anew(table) and table.name == self.table_name else 1
        spans = [(i, j, k, m) for what, i, j, k, m in edits if what == "replace" and j - i == m - k <= widest]
        in_place = {old: new for i, j, k, m in spans for old, new in zip(before[i:j], after[k:m], strict=True)}
        for old in (name for name in before if name not in kinds):
            free = [
                n for n in after if n not in self.kinds and n not in renamed.values() and kinds[n] == self.kinds[old]
            ]
            if matches := [name for name in free if _letters(name) == _letters(old)] or {in_place.get(old)} & {*free}:
                renamed[old] = str(next(iter(matches)))
        return renamed

    def why_moved(self, judged: Verdicts, table: Table) -> list[str]:
        """For a move on the same values. The fingerprint leaves out the order and the steps that their words give."""
        if self.read_by_this_release or table.fingerprint != self.fingerprint or "category" not in self.kinds.values():
            return []
        now = {frozenset(verdict.columns): verdict.importance for verdict in judged.ranking}
        if all(abs(now.get(columns, math.inf) - was) <= SAME_IMPORTANCE for columns, was in self.importances.items()):
            return []
        scales = [name for name, column in table.frame.items() if scale_of(column)]
        return [
            "The values are the same, but the importances moved. Unless you changed a choice, that is because this "
            "release reads scales differently: their order, their unchosen steps and the answers that are off them. "
            + (f"It reads {listing(scales, 8)} in order." if scales else "It reads no column in order.")
        ]

    def moves(self, judged: Verdicts, table: Table) -> list[TierMove]:
        """Drivers whose tier differs. A family that gained or lost members is matched by its overlap."""
        if not self.tiers:
            return []
        renamed = self._renamed(table)
        tiers = {frozenset(renamed.get(name, name) for name in columns): was for columns, was in self.tiers.items()}
        moves, unmatched = [], dict(tiers)
        for verdict in judged.ranking:
            closest = max(tiers, key=lambda old: len(old & {*verdict.columns}) / len(old | {*verdict.columns}))
            before = None
            if closest & {*verdict.columns}:
                before = tiers[closest][1]
                unmatched.pop(closest, None)
            moves.append(TierMove(verdict.name, before, verdict.tier))
        present = {column for verdict in judged.ranking for column in verdict.columns}
        for columns, (name, tier) in unmatched.items():
            if not columns & present:
                moves.append(TierMove(name, tier, None))
        return [move for move in moves if move.before != move.after]


def study_json(study: Study, judged: Verdicts | None = None) -> str:
    """Without `judged` the choices are saved alone, and a later table has no tiers to be compared with."""
    document = {
        "format": FORMAT,
        "version": VERSION,
        "data": {
            "name": study.table.name,
            "fingerprint": study.table.fingerprint,
            "rows": len(study.table.frame),
            "columns": _kinds(study.table),
            "read_by": max(RELEASES),
        },
        "reading": asdict(study.table.requested),
        "joins": [link.saved.to_dict() for link in study.table.links],
        "settings": study.settings.to_dict(),
        "ranking": [
            {"name": v.name, "columns": v.columns, "importance": v.importance, "tier": v.tier}
            for v in (judged.ranking if judged else ())
        ],
    }
    return json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def load_study_file(path: Path) -> SavedStudy:
    try:
        with path.open("rb") as file:
            return load_study(file.read(MOST_BYTES + 1))
    except OSError as error:
        raise InputError(f"The study {path} cannot be opened: {error.strerror}.") from None


def load_study(data: bytes | str) -> SavedStudy:
    if len(data) > MOST_BYTES:
        raise InputError(f"This is not a saved study: one is at most {MOST_BYTES // 2**20} MB.")
    try:
        # Half of a surrogate pair is valid JSON, but is not text.
        document = json.loads(json.dumps(json.loads(data), ensure_ascii=False).encode(errors="replace"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"The study is damaged: it is not valid JSON ({error}). Save it again.") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError("This is not a What Matters study. Choose a study.json that the Report page saved.")
    version = document.get("version")
    if isinstance(version, int) and version > VERSION:
        raise InputError(
            f"The study is from a newer What Matters (format version {version}; this one reads up to {VERSION}). "
            "Upgrade What Matters to open it."
        )
    try:
        return _saved_study(document)
    except InputError as error:
        raise InputError(f"The study is damaged: {str(error).rstrip('.')}. Save it again.") from None


def _saved_study(document: dict[str, Any]) -> SavedStudy:
    if isinstance(document.get("version"), bool) or document.get("version") not in range(1, VERSION + 1):
        raise InputError(f'"version" should hold a whole number from 1 to {VERSION}')
    data, settings = (_part(document, key, dict) for key in ("data", "settings"))
    joins = _part(document, "joins", list) if "joins" in document else []
    return SavedStudy(
        Settings.from_dict(from_format_1(settings) if document["version"] == 1 else settings),
        _reading(document),
        _part(data, "name", str, "data."),
        _part(data, "fingerprint", str, "data."),
        {name: str(kind) for name, kind in _part(data, "columns", dict, "data.").items()},
        dict(_tier(entry, f"ranking[{at}].") for at, entry in enumerate(_part(document, "ranking", list))),
        data["rows"] if isinstance(data.get("rows"), int) else None,
        data.get("read_by") == max(RELEASES),
        {
            frozenset(entry["columns"]): entry["importance"]
            for entry in document["ranking"]
            if isinstance(entry.get("importance"), float)
        },
        tuple(_saved_join(entry, f"joins[{at}].") for at, entry in enumerate(joins)),
    )


def _reading(holder: Any, path: str = "") -> ReadOptions:
    reading, known = _part(holder, "reading", dict, path), [option.name for option in fields(ReadOptions)]
    if unknown := [name for name in reading if name not in known]:
        raise InputError(f'"{path}reading" holds "{unknown[0]}", and should hold only {listing(known, 9)}')
    return ReadOptions(**reading)


def _saved_join(entry: Any, path: str) -> SavedJoin:
    file, join = _part(entry, "file", str, path), _part(entry, "join", dict, path)
    return SavedJoin(file, _reading(entry, path), Join.from_dict(join))


def _tier(entry: Any, path: str) -> tuple[frozenset[str], tuple[str, Tier]]:
    columns, tier = _part(entry, "columns", list, path), _part(entry, "tier", str, path)
    if not columns or not all(isinstance(name, str) for name in columns):
        raise InputError(f'"{path}columns" should hold a list of column names')
    if tier not in TIER_LABELS:
        raise InputError(f'"{path}tier" should hold one of {", ".join(TIER_LABELS)}')
    return frozenset(columns), (_part(entry, "name", str, path), tier)


def _part(holder: Any, key: str, kind: type, path: str = "") -> Any:
    if not isinstance(holder, dict) or not isinstance(holder.get(key), kind):
        raise InputError(f'"{path}{key}" should hold {KINDS_IN_WORDS[kind]}')
    return holder[key]


def _kinds(table: Table) -> dict[str, str]:
    return {name: column_kind(table.frame[name]) for name in table.frame}


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
