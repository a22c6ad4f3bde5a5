"""Put a forecast into words.

`explain` lists what raised and lowered a score, `departures` says why it differs from its precedents, `cautions` warns
of what had to be guessed, and `readability` notices a text that can't be forecast from.
"""
