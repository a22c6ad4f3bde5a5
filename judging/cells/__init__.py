"""Run one cell of a sweep: a judge or a panel, on one data set, at one budget and with one strategy.

Start at `cell.py`, and at `strategy.py`, which says what a strategy can decide. Calls run one way: `runs` drives the
`runner`, which hands items to the cell's strategy, which asks its judges through a `panel`. `judgments` reads the
replies, `tally` turns them into the figures of `results`, and `race` finds the best cell with few calls.
"""
