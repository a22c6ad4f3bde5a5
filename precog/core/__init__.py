"""Records, metrics, statistics, input readers, the store, settings and errors."""
