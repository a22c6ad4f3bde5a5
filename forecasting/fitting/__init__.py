"""Make, store and find a fit, which is everything that is learned from a corpus.

Start at `fit`. `store` says which fit answers a question, and `archive` is the format of `forecaster.npz`.
"""
