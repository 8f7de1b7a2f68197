"""Results as words, figures and files."""
