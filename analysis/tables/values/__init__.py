"""What the cells of a column hold."""
