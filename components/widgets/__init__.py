"""Controls and frames that any page can use."""
