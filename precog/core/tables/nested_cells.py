"""Read the lists and mappings that JSON, pandas and numpy write into cells, and find a cell by its name."""

import ast
import json
import re
import warnings
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from precog.core.tables.reading import column_key

ABSENT = object()
"""What `cell_named` returns where a row has no such cell, which differs from an empty cell."""
_LONGEST_LITERAL = 5_000_000
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_VALUE_THEN_GAP = re.compile(rf"""({_QUOTED}|[\d.\]}})])(\s+(?=['"\[{{\d-]|array\())?""")
_NUMPY_WRAPPER = re.compile(r"array|list|str_|int\d+|float\d+")
_UNREADABLE = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError)


def cell_named(values: Mapping[str, Any], name: str) -> Any:
    """Return a row's cell, or `ABSENT`. A dotted name, such as `doc.question` or `turns.0`, reaches inside a cell."""
    if column_key(name) in values:
        return values[column_key(name)]
    value: Any = values
    for step in name.split("."):
        value = structured(value)
        if isinstance(value, list):
            value = {str(place): part for place, part in enumerate(value)}
        if not isinstance(value, Mapping):
            return ABSENT
        value = next((part for own, part in value.items() if column_key(own) == column_key(step)), ABSENT)
    return value


def mapped_cell(values: Mapping[str, Any], column: str | None) -> Any:
    """Return the cell that an entry of the user's `columns` names, or `None` if it names none that the row has."""
    value = cell_named(values, column) if column else None
    return None if value is ABSENT else value


def structured(value: Any) -> Any:
    """Return the list or the mapping that a cell spells out, or else the cell as it is."""
    if not isinstance(value, str) or len(value) > _LONGEST_LITERAL:
        return value
    text = value.strip()
    if text[:1] + text[-1:] not in ("[]", "{}"):
        return value
    for parse in (json.loads, _python_literal):
        with suppress(*_UNREADABLE):
            if isinstance(parsed := parse(text), list | dict):
                return parsed
    return value


def _python_literal(text: str) -> Any:
    # numpy leaves out the commas, and Python would then join the texts of a list into one.
    with_commas = _VALUE_THEN_GAP.sub(lambda found: found[1] + (", " if found[2] else ""), text)
    with warnings.catch_warnings(action="ignore"):  # a stray backslash is the user's text, not our code
        tree = ast.parse(with_commas, mode="eval")
    return ast.literal_eval(_WithoutNumpy().visit(tree))


class _WithoutNumpy(ast.NodeTransformer):
    """Turn `array(['a'], dtype=object)` into `['a']`, and `np.int64(3)` into `3`."""

    def visit_Call(self, node: ast.Call) -> Any:
        name = ast.unparse(node.func).rpartition(".")[2]
        return self.visit(node.args[0]) if node.args and _NUMPY_WRAPPER.fullmatch(name) else node
