"""Checks for the claims of the answer, the effects and what to fix first."""
