"""A client of arXiv that keeps its rules."""
