"""Ordered scales and multi-select answers."""
