"""Do a judging job from start to finish: the verdicts, their pass rates, a comparison, the gates and the files.

Start at `service.py`, which the commands call. `frames` is `precog.judge`, and `results` has what both return.
"""
