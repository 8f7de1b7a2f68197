"""A visitor's work, and how pages change it and wait for it."""
