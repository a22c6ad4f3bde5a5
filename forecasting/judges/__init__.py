"""Forecast the accuracy of LLM judges.

`cells` says what a cell of a sweep is. `model` is the fitted model of judges, which `fitting` learns from the table
in `known_results`. `forecaster` corrects the model's forecasts by the cells that a user has measured, and `effects`
holds the published effects of personas, votes and debates.
"""
