"""Turn a table's cells into the texts that a prompt shows."""

import json
import math
from typing import Any

from precog.core.tables.nested_cells import structured


def verbatim(value: Any) -> str:
    """Return a cell as text. `None` and `N/A` stay as they are, because they are real references and responses."""
    if isinstance(value, str) and value.isascii():
        return value.strip()
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, list) and all(isinstance(part, str) for part in value):
        value = "\n".join(value)
    text = json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, list | dict) else str(value)
    # JSON can hold half of a surrogate pair, which could be neither sent nor stored.
    return text.strip().encode("utf-8", "replace").decode()


def passages(value: Any) -> str:
    """Return a text, or a list of texts, as one text. An empty list gives an empty text."""
    parsed = structured(value)
    if isinstance(parsed, list) and all(isinstance(part, str) for part in parsed):
        return verbatim(parsed)
    return verbatim(value)
