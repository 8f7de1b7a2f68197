"""A column's name as words, for the checks that need a name to back up the values."""

import re
from unicodedata import normalize


def words_of(name: str) -> list[str]:
    """In lower case and without accents: "AnnéeVente_2" gives annee, vente and 2."""
    plain = re.sub("[\u0300-\u036f]", "", normalize("NFKD", name))
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain).lower())
