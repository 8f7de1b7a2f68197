"""Plotly figures. Each stands alone when cropped: a finding as its title, a named axis and a footer."""
