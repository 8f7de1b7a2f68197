"""Three ways to measure a column: impurity, permutation and drop-column."""
