"""A column's name as words, for the checks that need a name to back up the values."""

import re
from unicodedata import normalize

CODED = {"state", "region", "county", "district", "country", "site", "store", "branch", "zip", "zipcode", "postcode"}
CODED |= {"code", "type", "kind", "category", "occupation", "industry"}


def words_of(name: str) -> list[str]:
    """In lower case and without accents: "AnnéeVente_2" gives annee, vente and 2."""
    plain = re.sub("[\u0300-\u036f]", "", normalize("NFKD", name))
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain).lower())


def names_codes(name: str) -> bool:
    """Whether a number under this name would only tell places or kinds apart."""
    return any(word in CODED for word in [word for word in words_of(name) if not word.isdigit()][-1:])
