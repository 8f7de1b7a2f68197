"""Fitting: the learners, our forest builder, the refits, the leaf size and previews."""
