"""Adding the columns of a second table: its key, its match, and summaries of its rows."""
