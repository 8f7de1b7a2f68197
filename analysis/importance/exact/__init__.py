"""Exact Shapley values for rows."""
