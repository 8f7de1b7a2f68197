"""Former addresses, until the pages import from the new ones."""
