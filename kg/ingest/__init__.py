"""Makes the next generation: takes sources in, reads, resolves and lifts what has changed."""
