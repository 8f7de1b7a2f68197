"""report.pptx: a short deck with native charts."""

from ..briefing import Briefing
from ..explore.slides import add_sections
from .answer_slide import add_answer
from .appendix_slides import add_families, add_heatmap, add_settings, add_train_against_test
from .effect_slides import add_effects, add_priorities, add_weak_effects
from .slides import Deck
from .tier_slides import add_tiers
from .trust_slides import add_trust

SECTIONS = (
    add_answer,
    add_tiers,
    add_priorities,
    add_effects,
    add_sections,
    add_trust,
    add_weak_effects,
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
