"""Join forecasting to judging and to the corpus.

`plans` advises on experiments before they run, and `pilots` runs a small sample of one. `sweeps` forecasts each cell of
a judge sweep before running it, and `stream` tests the forecaster on new papers. All of them write their forecasts into
the `ledger`, and `scoring` compares those with the results.
"""
