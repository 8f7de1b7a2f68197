"""A user's model: one to refit, or one to explain as it is."""
