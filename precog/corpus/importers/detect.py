"""Tell what kind of results a path holds, and read them."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from precog.core import files
from precog.core.errors import InputError, first_line, unknown_choice
from precog.corpus.importers import inspect_ai, lm_eval, tabular
from precog.corpus.importers.results import Found


def read_source(source: str, mapping: Mapping[str, str], scale: str, split: str | None) -> Found:
    """`source` is a table, a log, a folder of logs, a saved data set, or `hf:OWNER/NAME`."""
    if scale not in tabular.SCALES:
        raise unknown_choice("scale", scale, tabular.SCALES)
    path = Path(source)
    if source.startswith("hf:") or tabular.is_saved_dataset(path):
        return tabular.read_dataset(source.removeprefix("hf:"), split, mapping, scale)
    if not path.is_dir():
        return _read_log(path) or tabular.read_results(source, mapping, scale)
    logs = [log for file in sorted([*path.rglob("*.json"), *path.rglob("*.eval")]) if (log := _read_log(file))]
    if not logs:
        raise InputError(f"{source}: no lm-evaluation-harness or Inspect log in it; name a table's file itself")
    found = Found()
    for log in logs:
        found.extend(log)
    return found


def _read_log(path: Path) -> Found | None:
    if path.suffix not in (".json", ".eval"):
        return None
    if path.suffix == ".eval" and path.is_file():
        document: Any = inspect_ai.read_archive(path)
    else:
        text = files.read_text(path)
        try:
            document = json.loads(text)
        except (ValueError, RecursionError) as error:
            if '"results"' in text or '"eval"' in text:
                raise InputError(f"{path}: not valid JSON ({first_line(error)}); restore the whole log") from None
            return None
    for importer in (inspect_ai, lm_eval):
        if importer.is_log(document):
            try:
                return importer.read_log(document, str(path))  # type: ignore[no-any-return]
            except (KeyError, TypeError, AttributeError, ValueError, OverflowError) as error:
                if isinstance(error, InputError) and str(path) in str(error):
                    raise
                cause = f"no {error}" if isinstance(error, KeyError) else first_line(error)
                raise InputError(f"{path}: not a log as its tool writes it ({cause}); restore it") from None
    return None
