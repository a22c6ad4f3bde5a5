"""Score the forecasters on results that they were not fitted on.

Start at `service`. `splits` holds out families of the corpus, `own_rows` reads the rows of a file instead, `trials`
forecasts them, and `metrics` and `plot` report the errors. `own_gain` tells whether imported results help.
"""
