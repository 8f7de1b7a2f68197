"""The groups with the highest and the lowest outcome."""
