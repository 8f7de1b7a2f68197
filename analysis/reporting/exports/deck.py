"""report.pptx: a short deck with native charts."""

from ..briefing import Briefing
from .appendix_slides import add_families, add_heatmap, add_settings, add_train_against_test
from .direction_slides import add_directions
from .slides import Deck
from .tier_slides import add_answer, add_tiers
from .trust_slides import add_trust

SECTIONS = (
    add_answer,
    add_tiers,
    add_directions,
    add_trust,
    add_train_against_test,
    add_families,
    add_heatmap,
    add_settings,
)


def deck_bytes(briefing: Briefing) -> bytes:
    deck = Deck(briefing.headline, briefing.footer)
    for add_section in SECTIONS:
        add_section(deck, briefing)
    return deck.to_bytes()
