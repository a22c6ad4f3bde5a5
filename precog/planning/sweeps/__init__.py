"""Run judge sweeps with a forecast for each cell. This is where judging meets forecasting and the ledger.

Start at `service.py`. `cell_cards` describes a cell to the forecaster, `cell_ledger` commits and settles its forecast,
and `stored_results` reads a cell's accuracy from the replies that are stored.
"""
