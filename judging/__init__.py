"""The layer for judging model answers."""
