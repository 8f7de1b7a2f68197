"""Conclusions that hold across refits: intervals, tiers, comparisons and effects."""
