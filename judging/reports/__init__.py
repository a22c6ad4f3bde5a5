"""Show a job that has run.

`page` writes its HTML page, with the items that `listings` chooses. `exports` adds its verdicts to the user's own rows.
"""
