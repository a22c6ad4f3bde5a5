"""A client of arXiv that keeps to its rules for programs.

Start with `client.py`, which lists, finds and fetches papers. `connection.py` paces and repeats the requests,
`feeds.py` reads the answers, and `harvest.py` fills the literature index with abstracts.
"""
