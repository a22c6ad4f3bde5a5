"""What measured scores add to a forecast.

Start at `joint`, which updates forecasts by known scores and pilots; `count_ranges` helps it with unfinished pilots.
`outlook` draws chances for several models at once, and `precedents` finds the most similar measured results.
"""
