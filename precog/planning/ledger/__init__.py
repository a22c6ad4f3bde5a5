"""Write forecasts down before their results exist, settle them later, and learn from the results.

`commitments` makes and settles the entries of plans and pilots. `track_record` scores the whole ledger and adds its
results to the corpus, using `standing_results` so that no run counts twice. `kinds` scores plans, pilots, judges and
papers apart. The storage is `core.storage.ledger`.
"""
