"""Readers for a user's own results."""
