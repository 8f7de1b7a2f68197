"""The questions that follow a ranking: segments, pairs, the short list, what changed, who, and what if."""
