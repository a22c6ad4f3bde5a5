"""Forecasts by a language model, and how far to trust them."""
