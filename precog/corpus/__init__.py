"""The corpus of published and imported scores, and the model catalogue."""
