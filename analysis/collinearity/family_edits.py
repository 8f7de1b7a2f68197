"""The user's changes to the families. Each returns a new study."""

from collections.abc import Sequence

from ..errors import InputError
from ..study.dataset import PROBES, dataset
from ..study.settings import Family
from ..study.study import Study
from ..text import listing
from .families import families_in_use, family_name, has_default_name, narrowed, suggested_families


def with_family(study: Study, name: str, columns: Sequence[str], replacing: str | None = None) -> Study:
    """Add or rewrite a family. Its columns leave the families that they were in."""
    if len(set(columns)) < 2:
        raise InputError("Choose at least two columns for a family.")
    current, old = _stored(study), _stored_as(study, replacing)
    others = narrowed(study, [family for family in current if family != old], set(study.table.frame) - set(columns))
    if old and name == replacing and has_default_name(old):
        name = ""
    if name.strip() and name != replacing:
        _check_name(study, name.strip(), others)
    name = name.strip() or family_name(study, columns, [*study.table.frame, *dict(others)])
    place = current.index(old) if old else 0
    return study.changed(families=(*others[:place], Family(name, tuple(columns)), *others[place:]))


def without_family(study: Study, name: str) -> Study:
    gone = _stored_as(study, name)
    return study.changed(families=tuple(family for family in _stored(study) if family != gone))


def family_of(study: Study, column: str) -> Family | None:
    return next((family for family in families_in_use(study) if column in family.columns), None)


def merged(study: Study, *columns: str) -> Study:
    """One family of these columns and of all their relatives. The first column's family leads."""
    joined = list(dict.fromkeys(filter(None, (family_of(study, name) for name in columns))))
    members = list(dict.fromkeys([*(name for family in joined for name in family.columns), *columns]))
    # A name that the user chose outlives the merge.
    chosen = (family.name for family in joined if not has_default_name(family))
    return with_family(study, next(chosen, ""), members)


def side_effects(before: Study, after: Study, edited: str | None = None) -> list[str]:
    """What a change did to the families that the user had named, other than the `edited` one."""
    now, skipped, sentences = dict(_stored(after)), _stored_as(before, edited), []
    for family in before.settings.families or ():
        if family == skipped or has_default_name(family):
            continue
        home = next((name for name, columns in now.items() if set(family.columns) <= set(columns)), None)
        if home and home != family.name:
            sentences.append(f'The family "{family.name}" is now part of "{home}".')
        elif family.name not in now:
            sentences.append(f'The family "{family.name}" is gone, as its columns were needed.')
        elif lost := [column for column in family.columns if column not in now[family.name]]:
            sentences.append(f'The family "{family.name}" lost {listing(lost)}.')
    return sentences


def open_suggestions(study: Study) -> list[Family]:
    """Suggested families that no family in use already covers."""
    in_use = [set(family.columns) for family in families_in_use(study)]
    return [family for family in suggested_families(study) if not any(set(family.columns) <= c for c in in_use)]


def _check_name(study: Study, name: str, others: Sequence[Family]) -> None:
    """On a chart, names that differ only in case or spacing look like one thing."""
    shown = [shown for column, shown in study.settings.display_names if column in study.table.frame]
    taken = {
        "a column": [*study.table.frame, *shown],
        "a random probe": [*PROBES, *dataset(study).probes],
        "another family": dict(others),
    }
    for owner, names in taken.items():
        if alike := [other for other in names if other.casefold().split() == name.casefold().split()]:
            raise InputError(f'"{alike[0]}" is the name of {owner}. Give the family a name of its own.')


def _stored(study: Study) -> tuple[Family, ...]:
    """The first edit turns the suggestions into the user's own."""
    return families_in_use(study) if study.settings.families is None else study.settings.families


def _stored_as(study: Study, name: str | None) -> Family | None:
    """The stored family behind one in use, which goes by another name while some of its columns are left out."""
    columns = set(dict(families_in_use(study)).get(name or "", ()))
    return next((family for family in _stored(study) if columns.intersection(family.columns)), None)
