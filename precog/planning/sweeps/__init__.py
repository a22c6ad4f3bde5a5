"""Run judge sweeps with a forecast for each cell. This is where judging meets forecasting and the ledger.

Start at `service.py`. `cell_cards` describes a cell to the forecaster, `cell_ledger` commits and settles its forecast,
and `reports` writes the page and the exports of a sweep that has run.
"""
