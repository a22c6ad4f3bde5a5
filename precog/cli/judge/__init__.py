"""The `precog judge` commands, one file for each. Start at `run.py`, which also holds `report`.

`view` prints a sweep's tables, and `study_options` holds the flags that `cascade`, `audit` and `bias` share.
"""
