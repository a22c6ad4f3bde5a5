"""The model catalogue, which says which model a name means and what is known about it.

Start with `catalogue.py`. `names.py` takes the many spellings of a name apart, `printed.py` takes off what papers
print around a name, and `search.py` lists the models whose names contain a query.
"""
