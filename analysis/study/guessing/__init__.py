"""What a column's name and values say that it is."""
