"""The layer for whatever joins forecasting to judging or to the corpus."""
