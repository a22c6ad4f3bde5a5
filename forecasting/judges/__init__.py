"""Forecast the accuracy of LLM judges.

Start at `cells`, which forecasts one cell of a sweep and learns from the cells that have been measured. `effects`
holds the published effects of personas, votes and debates.
"""
