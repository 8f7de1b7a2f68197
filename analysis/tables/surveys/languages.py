"""The usual answers of German, Spanish, French and Portuguese surveys, put in the English words that we can order."""

import re
from unicodedata import normalize

# Without accents. A phrase comes before any that it starts with.
_PHRASES = {
    "neutral": r"(?:.* )?(?:weder|nem|ni) .*|teils\W*teils|neutr[oae]|indiferente|indifferent|unentschieden",
    "almost never": "fast nie|casi nunca|presque jamais|quase nunca",
    "almost always": "fast immer|casi siempre|presque toujours|quase sempre",
    "never": "nie|niemals|nunca|jamais",
    "rarely": "selten|rara vez|(?:raras|pocas) veces|(?:raras|poucas) vezes|raramente|rarement",
    "occasionally": "gelegentlich|ocasionalmente|occasionnellement|de vez e[nm] [cq]uando|de temps en temps",
    "sometimes": "manchmal|(?:a|algunas) veces|parfois|quelquefois|(?:as|algumas|por) vezes",
    "often": "oft|haufig|a menudo|con frecuencia|com frequencia|fre[cq]uentemente|muchas veces|muitas vezes|souvent",
    "usually": "meistens|normalmente|geralmente|generalmente|la plupart du temps",
    "always": "immer|siempre|toujours|sempre",
    "daily": "taglich|diariamente|a diario|todos (?:los|os) dias|tous les jours|quotidiennement",
    "weekly": "wochentlich|semanalmente|(?:chaque|toutes les) semaines?",
    "monthly": "monatlich|mensu?almente|(?:chaque|tous les) mois",
    "terrible": "ungenugend|pess?im[oa]",
    "very bad": "muito ma",
    "bad": "schlecht|mangelhaft|mal[oa]?|deficiente|mauvaise?|ruim|mau",
    "fair": "ausreichend|passable|mediocre",
    "average": "befriedigend|mittel(?:ma(?:ss|ß)ig)?|durchschnittlich|regular|aceptable|moyen(?:ne)?|razoavel|medi[oa]",
    "good": "gut|buen[oa]|bien|bon(?:ne)?|bom|boa",
    "great": "otim[oa]",
    "excellent": "ausgezeichnet|hervorragend|excelente|excellente",
    "low": "niedrig|gering|baj[oa]|faible|basse|baix[oa]",
    "high": "hoch|alt[oa]|elevee?",
    "easy": "einfach|leicht|facile?",
    "difficult": "schwierig|schwer|dificil|difficile",
    "better": "besser|mejor|mieux|melhor",
    "worse": "schlechter|peor|pire|pior",
    "the same": "gleich|igual|pareil",
    "disagree": "en desacuerdo|en desaccord|discordo|nao concordo",
    "agree": "de acuerdo|d'accord|concordo",
    "not at all": "uberhaupt nicht|gar nicht|pas du tout|nada|nenhuma?|ningun[oa]",
    "not very": "weniger|wenig|kaum|eher nicht|plutot pas|pas tres|peu|pou?c[oa]",
    "not": "nicht|pas|nao",
    "slightly": "etwas|teilweise|un peu|un poco|um pouco|ligeramente",
    "somewhat": "eher|plutot|algo|algu[mn]a|mas bien|parcialmente|e[nm] parte|mais ou menos",
    "moderately": "ma(?:ss|ß)ig|moyennement|moderadamente|medianamente|razoavelmente",
    "quite": "ziemlich|uberwiegend|weitgehend|assez|bastante",
    "very": "sehr|viel|stark|tres|beaucoup|fortement|muy|much[oa]|muit[oa]|fortemente",
    "completely": "voll und ganz|voll|vollig|vollkommen|au(?:ss|ß)erst|tout a fait|totalement|extremement"
    "|(?:total|completa|plena|extrema|extremada)mente",
}
_PHRASE = re.compile(rf"\b(?:{'|'.join(f'({phrases})' for phrases in _PHRASES.values())})(?!\w)")
_ENGLISH = tuple(_PHRASES)
_SPLIT_VERB = re.compile(r"(?:ich )?(?:(?:stimme|trifft)(?P<how>(?! weder).*) zu|lehne(?P<against>.*) ab)")


def negated(level: str) -> str:
    """A German answer such as "Stimme eher zu", turned round."""
    for ends in (("(überhaupt|gar) nicht", "voll"), ("voll und ganz|voll|völlig", "gar nicht"), (" nicht", "")):
        if re.search(ends[0], level):
            return re.sub(*ends, level)
    return re.sub(" zu$", " nicht zu", level)


def in_english(level: str) -> str:
    """`level` is in lower case. Words that are not known stay, so that "muito útil" is "very util"."""
    level = re.sub("[\u0300-\u036f]", "", normalize("NFKD", level))
    if verb := _SPLIT_VERB.fullmatch(level):
        how = verb["how"] or verb["against"] or ""
        is_against = verb["how"] is None or re.search("nicht|wenig|kaum", how)
        for german, english in (("uberhaupt|gar", "completely"), ("wenig(er)?|kaum", "slightly"), ("nicht", "")):
            how = re.sub(german, english, how)
        level = " ".join([*how.split(), "disagree" if is_against else "agree"])
    return _PHRASE.sub(lambda phrase: _ENGLISH[(phrase.lastindex or 1) - 1], level)
