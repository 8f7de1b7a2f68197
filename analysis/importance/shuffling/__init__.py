"""The two ways to score a model on shuffled columns: the general path and the forest kernel."""
