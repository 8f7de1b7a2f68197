"""What a query must look like before any database sees it."""

import re

from ...errors import InputError

READ_ONLY = "The database is only ever read, so the query must be a SELECT that changes nothing."
_QUOTED_OR_COMMENT = re.compile(
    r"""--[^\n]*|/\*.*?\*/|\b[Ee]'(?:\\.|[^'\\])*'|'[^']*'|"[^"]*"|`[^`]*`|\[[^]'"]*\]|(?<!\w)(\$\w*\$).*?\1""",
    re.DOTALL,
)


def bare(sql: str) -> str:
    """As long as `sql`, with blanks for its comments and question marks for what it quotes."""
    return _QUOTED_OR_COMMENT.sub(lambda found: (" " if found[0][0] in "-/" else "?") * len(found[0]), sql)


def one_select(sql: str) -> str:
    """The query without its last semicolon. Not every database has a read-only mode to refuse the rest."""
    words = bare(sql).rstrip("; \t\r\n")
    if ";" in words:
        raise InputError(f"Give one statement, with no semicolon inside it. {READ_ONLY}")
    if not re.match(r"(?i)[\s(]*(select|with|values|table|from)\b", words):
        raise InputError(f"The query does not begin with SELECT or WITH. {READ_ONLY}")
    if re.search(r"(?i)\b(into|delete\s+from|update\s+\S+\s+set)\b", words):
        raise InputError(READ_ONLY)
    return sql[: len(words)]


def too_slow(seconds: float) -> InputError:
    return InputError(
        f"The query was stopped at the limit of {seconds:g} seconds for its next rows. "
        "Check that it ends, or ask for less."
    )
