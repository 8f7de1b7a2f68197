"""The four questions that follow a ranking: segments, pairs, the short list, and what changed."""
