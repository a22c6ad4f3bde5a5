"""The forecasters: the default one, its parts, and the baselines that it has to beat.

Start at `protocol` for what goes in and out, and at `default` for the method. A module that ends in `_fit` learns
the arrays of its namesake, and is imported only to fit. The constants are in `precog.forecasting.hyperparameters`.
"""
