"""Turn verdicts into pass rates, compare versions on the items that they share, and hold both to a gate.

Start at `pass_rates` and `versions`. `groups` splits the rows by a column, `pairing` finds which of them are about one
item, and `differences` has the statistics. `wording` shows the `results`.
"""
