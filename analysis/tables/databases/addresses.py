"""A database's URL, taken apart so that no piece of a password can pass for a host, a name or a message."""

import os
import re
from dataclasses import dataclass, field
from pathlib import PureWindowsPath
from urllib.parse import quote, unquote, unquote_plus

from ...errors import InputError

EXAMPLE = "postgresql://user:password@host:5432/database"
_MAY_BE_ADDRESS = re.compile(r"(?is)^\s*(?!https?:)[\w+:-]{2,}:/|:(?![\\/]).*@|(password|pwd)\s*=")
_SCHEME = re.compile(r"(?s)([A-Za-z][\w+]*)://(.*)")
_PLACE = re.compile(r"(?s)(?:\[[\da-fA-F:.]+\]|[\w.%\\-]*)(?::\d{1,5})?(?:/([^?@]*))?(?:\?(\w+=.*))?")
_FROM_A_SECRET_ON = re.compile(r"(?is)(?:pass|pwd|secret|token|key|credential|odbc_connect)\w*=(.*)")


def is_address(source: object) -> bool:
    """Also one that is misspelled, which "There is no file" would repeat with its password."""
    text = os.fsdecode(source) if isinstance(source, str | os.PathLike) else ""
    return bool(_MAY_BE_ADDRESS.search(text)) and not os.path.exists(text)


def sqlite_path(url: str) -> str | None:
    found = re.match(r"(?i)\s*sqlite(?:\+pysqlite)?:///([^?]+)", url)
    return found[1] if found else None


@dataclass(frozen=True)
class Address:
    scheme: str
    name: str
    url: str = field(repr=False)
    secrets: frozenset[str] = field(repr=False)

    @classmethod
    def of(cls, text: str, password: str = "") -> "Address":
        """A `password` takes the place of the URL's own, and needs no escapes."""
        scheme, login, place = _parts(text.strip())
        user, _, written = login.partition(":")
        password = password or unquote(written)
        login = quote(unquote(user), safe="") + (f":{quote(password, safe='')}" if password else "")
        # An "&" in a password would start what looks like another option, so all that follows one is secret.
        options = _FROM_A_SECRET_ON.search(place[2] or "")
        pieces = re.split(r"[&=;]", f"{options[1]}&{unquote_plus(options[1])}") if options else []
        url = f"{scheme}://{login}{'@' * bool(login)}{place[0].replace('@', '%40')}"
        database = unquote(re.split(r"[;&]|\s\w+=", place[1] or "")[0])
        secrets = {written, password, quote(password, safe=""), repr(password)[1:-1], *pieces}
        return cls(scheme, PureWindowsPath(database).name or "database", url, frozenset(secrets) - {""})

    def without_secrets(self, text: str) -> str:
        for secret in sorted(self.secrets, key=len, reverse=True):
            text = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", "***", text)
        return text


def name_and_url(text: str, password: str = "") -> tuple[str, str]:
    """What the query's table is called, and the URL with `password` in it."""
    if path := sqlite_path(text):
        return PureWindowsPath(path).name, text
    address = Address.of(text, password)
    return address.name, address.url


def _parts(text: str) -> tuple[str, str, re.Match[str]]:
    """The scheme, the login and the rest. A password may hold any sign, so each "@" is tried as its end."""
    scheme, rest = found.groups() if (found := _SCHEME.fullmatch(text)) and text.isprintable() else ("", "")
    readings = [
        (scheme.lower(), rest[: max(at, 0)], place)
        for at in [-1, *(sign.start() for sign in re.finditer("@", rest))]
        if not re.match(r"[^:]*[/?]", rest[: max(at, 0)]) and (place := _PLACE.fullmatch(rest, at + 1))
    ]
    if not scheme or not readings or re.search(r"(?i)(password|pwd)\s*=", unquote(readings[0][2][1] or "")):
        raise InputError(f"That is not a database's URL. One looks like {EXAMPLE}.")
    if readings[1:]:
        raise InputError('The URL can be read in two ways. Write each "@" in a password or an option as %40.')
    return readings[0]
