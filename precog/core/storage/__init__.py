"""Keep what precog remembers between runs, in SQLite under `PRECOG_HOME`.

Start with `store`, which has the schema and opens a transaction. `ledger` stores forecasts and the results that settle
them, and `audit_ledger` stores the audits of judges. Both only ever append.
"""
