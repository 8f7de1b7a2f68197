"""Each row's prediction and its reasons."""
