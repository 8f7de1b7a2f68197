"""The one error that users are meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """The file or a setting cannot be used. The message says what to change."""


def nearest_name_hint(name: str, names: Iterable[str]) -> str:
    """A sentence that suggests what a mistyped name should have been."""
    by_folded = {known.casefold(): known for known in names}
    close = get_close_matches(name.strip().casefold(), by_folded, n=1, cutoff=0.5)
    if close:
        return f'Did you mean "{by_folded[close[0]]}"?'
    known = list(by_folded.values())
    return "Choose from: " + ", ".join(known[:12]) + (", …" if len(known) > 12 else ".")
