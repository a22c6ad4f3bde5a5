"""Estimate a model's real score from a judge's verdicts on many rows and true labels on a few.

Start at `scores.corrected_scores`. `verdict_tables` reads its input, through `judge_verdicts` for a job and
`exported_verdicts` for a table. `sampling` and `label_coverage` find which rows the labels can speak for, and
`estimators` has the statistics. `label_samples` draws the rows to label.
"""
