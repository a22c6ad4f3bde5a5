"""A language model as the reader: it rates a description on the rubric, and the default forecaster does the rest.

Start at `rater.Rater`. `dialogue` asks for the ratings of one description, and `replies` reads them. `trust` says how
far a forecast follows one model's ratings, and `trust_store` keeps what was measured.
"""
