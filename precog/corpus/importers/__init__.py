"""Import a user's own results from tables, lm-evaluation-harness logs and Inspect logs.

Start with `store.py`, which stores an import and joins it to the shipped corpus. `detect.py` picks the reader for a
file, every reader returns the `FoundResults` of `results.py`, and `cards.py` finds descriptions for tasks.
"""
