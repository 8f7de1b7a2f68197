"""What changed between two periods, or two files."""
