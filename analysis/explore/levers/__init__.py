"""What changing a column would do."""
