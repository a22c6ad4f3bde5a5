"""The commands that show the corpus and add to it.

`records.py` holds `precog corpus`, with the commands that read papers in `papers.py`. `index.py` holds `precog
index`, and `models.py` holds `precog models`.
"""
