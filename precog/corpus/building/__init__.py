"""Build the shipped corpus from published scores, for `scripts/build_corpus.py`.

Start with `build.py`. `sources.py` reads the published files, and `build_catalogue.py` groups their spellings of
models into the catalogue. `offers.py` adds their windows, inputs and prices.
"""
