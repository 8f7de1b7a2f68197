"""Former addresses, until the pages import from the new ones."""

from .wording.names import Names as Names
