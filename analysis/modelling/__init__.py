"""Fitting: the forest, the other models, the leaf size and previews."""
