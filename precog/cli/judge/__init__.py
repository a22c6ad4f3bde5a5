"""The `precog judge` commands, one file for each. Start at `run.py`, which also holds `report`.

`job_options` has the flags with which they take a table, `running` those of `run` and `compare`, and `study_options`
those of `cascade`, `audit` and `bias`. `view` prints a job's tables.
"""
