"""The words in which flags, labels and verdicts are written in a user's table, in lower case."""

# A spreadsheet saves true and false in its own language.
TRUE = frozenset("true t yes y 1 1.0 1,0 wahr vrai verdadero vero verdadeiro waar".split())
FALSE = frozenset("false f no n 0 0.0 0,0 falsch faux falso onwaar".split())
YES = TRUE | {"correct", "right", "pass", "passed", "supported"}
NO = FALSE | {"incorrect", "wrong", "fail", "failed", "unsupported", "not supported"}
SIDES = {"a": 1.0, "a>b": 1.0, "b": 0.0, "b>a": 0.0, "tie": 0.5, "a=b": 0.5}
"""The share of a pairwise comparison that each verdict gives to the first response."""
