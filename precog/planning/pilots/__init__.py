"""Run a pilot: one model answers a small sample of the questions, and its score narrows every model's forecast.

Start at `service.py`. `setup` checks the input before anything is called, `counts` adds up the grades, and `results`
holds what the command returns.
"""
