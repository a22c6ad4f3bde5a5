"""The ways in which judges reach a verdict: alone, with a persona, by vote, by debate, or in a cascade.

Each is one subclass of `cells.strategy.Strategy` in one file, with one line in `registry.py`, which says how to add
another. `vote.py` is a short one to start from.
"""
