"""Checks for the claims of the further questions."""
