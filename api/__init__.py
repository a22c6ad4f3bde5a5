"""The layer for the HTTP API."""
