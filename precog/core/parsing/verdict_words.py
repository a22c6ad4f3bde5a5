"""How labels and verdicts are written in a user's table, in lower case."""

from precog.core.tables.rows import FALSE, TRUE

YES = TRUE | {"correct", "right", "pass", "passed", "supported"}
NO = FALSE | {"incorrect", "wrong", "fail", "failed", "unsupported", "not supported"}
SIDES = {"a": 1.0, "a>b": 1.0, "b": 0.0, "b>a": 0.0, "tie": 0.5, "a=b": 0.5}
