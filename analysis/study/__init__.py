"""A table plus settings: which rows and columns are used, how they are encoded and how they are split."""
