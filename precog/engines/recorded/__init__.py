"""The `recorded:` engine, which answers from a log of a judge's earlier replies and calls no model.

`log.py` reads the log, and `replay.py` is the engine.
"""
