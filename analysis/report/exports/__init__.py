"""The report as files. None needs a browser or a network to be made or opened."""
