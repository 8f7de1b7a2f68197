"""Settings of the wording that name nothing. They change no result, so they are never refused."""

from collections.abc import Iterable, Iterator

from ..errors import nearest_name_hint
from ..phrases import named, phrase
from ..study.dataset import dataset
from ..study.study import Study
from .finding import Finding


def check_unknown_names(study: Study, drivers: Iterable[str]) -> Iterator[Finding]:
    """`drivers` are the names beside the columns' that can take a display name, such as those of families."""
    settings, outcome, target = study.settings, dataset(study).outcome, named(study.settings.target)
    if (wanted := settings.class_of_interest) is not None and wanted not in outcome.classes:
        title = f'There is no class "{wanted}"'
        if outcome.classes:
            used, hint = outcome.classes[outcome.class_index(None)], nearest_name_hint(wanted, outcome.classes)
            message = phrase('{} has no class "{}", so the rates are those of "{}". {}', target, wanted, used, hint)
        else:
            message = phrase('{} is taken as a number, so the class of interest, "{}", is not used.', target, wanted)
        yield Finding("unknown_name", "warning" if outcome.classes else "note", title, message, (settings.target,))
    known = dict.fromkeys([*study.table.frame, *drivers])
    for name, shown in settings.display_names:
        if name not in known:
            message = f'No column or family is called "{name}", so "{shown}" is not used. '
            title = f'The display name "{shown}" is not used'
            yield Finding("unknown_name", "note", title, message + nearest_name_hint(name, known))
