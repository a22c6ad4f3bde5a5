"""Show results in Python and in notebooks: as text, as HTML, as DataFrames and as plots.

Every forecast imports this package, so pandas, matplotlib and Jinja load only inside the functions that use them.
"""
