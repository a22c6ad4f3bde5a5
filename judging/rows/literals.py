"""A table's cells as text, and the lists and mappings that JSON, pandas and numpy write into them."""

import ast
import json
import math
import re
import warnings
from contextlib import suppress
from typing import Any

_LONGEST_LITERAL = 5_000_000
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_VALUE_THEN_GAP = re.compile(rf"""({_QUOTED}|[\d.\]}})])(\s+(?=['"\[{{\d-]|array\())?""")
_NUMPY_WRAPPER = re.compile(r"array|list|str_|int\d+|float\d+")
_UNREADABLE = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError)


def verbatim(value: Any) -> str:
    """Give a cell as text. `None` and `N/A` stay as they are, because they are real references and responses."""
    if isinstance(value, str) and value.isascii():
        return value.strip()
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, list) and all(isinstance(part, str) for part in value):
        value = "\n".join(value)
    text = json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, list | dict) else str(value)
    return text.strip() if text.isascii() else text.strip().encode("utf-8", "replace").decode()


def structured(value: Any) -> Any:
    """Give the list or the mapping that a cell spells out, or else the cell as it is."""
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


def passages(value: Any) -> str:
    """Give a text, or a list of texts, as one text. An empty list gives an empty text."""
    parsed = structured(value)
    if isinstance(parsed, list) and all(isinstance(part, str) for part in parsed):
        return verbatim(parsed)
    return verbatim(value)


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
