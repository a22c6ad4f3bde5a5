"""The corpus of published and imported scores, from which the forecasters learn.

Start with `corpus.py`, which holds tasks, records and models together. `shipped.py` reads the files that come with
precog, and `building` makes them. `models` finds the model that a name means, `importers` stores a user's own
results, `papers` reads scores out of papers, and `arxiv` fetches those papers.
"""
