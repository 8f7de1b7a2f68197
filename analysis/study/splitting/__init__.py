"""Which rows each refit learns from, and which it is tested on."""
