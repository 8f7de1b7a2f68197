"""Names and sentences. Nothing here knows of an output."""

from .leads import score_change_sentence as score_change_sentence
from .leads import table_lead as table_lead
