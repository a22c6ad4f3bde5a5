"""Forecasts from the scores that known benchmarks already have.

`factors` gives each model a few latent factors, which `factor_fit` learns from all the records. `covariance` says how
the scores within one family go together, and `process` conditions that on one benchmark's records: start there.
`known` holds all of this for a fit. `variants` moves from a benchmark to a task that is built on it, and
`placement` finds the factors of a new model from a few of its scores.
"""
