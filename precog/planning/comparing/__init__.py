"""Forecast one design of an experiment, or two side by side, with all that the page shows of each.

Start at `service.compare`. `informed` lets the scores that were measured on one design inform the other, and `gaps`
says why a forecast lies far from its precedents.
"""
