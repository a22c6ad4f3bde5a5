"""The layer for language-model engines. Forecasting needs none."""
