"""Former addresses, until the pages import from the new ones."""

from ..sections.further import QUESTIONS as QUESTIONS
