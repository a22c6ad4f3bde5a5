"""The commands `precog plan`, `precog pilot`, `precog stream` and `precog ledger`, each in a module of that name."""
