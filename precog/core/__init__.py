"""What every other package builds on.

`errors` has the one-line errors, `records` the things that the corpus is made of, and `statistics` the figures that
score forecasts and judges. `io` reads and writes files, `tables` reads and writes rows, `parsing` reads small values
such as dates, and `storage` keeps the user's store.
"""
