"""How work is run: progress, cores, clusters, the cache and background jobs."""
