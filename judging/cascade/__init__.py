"""Fit a cascade: find how sure a cheap judge must be to keep its verdict, and not pass it to a stronger one.

Start at `fitting.py`. `thresholds` holds the two statistical rules, and `trials` plays a cascade out on labelled items.
A sweep runs the fitted cascade through `precog.judging.strategies.cascade`.
"""
