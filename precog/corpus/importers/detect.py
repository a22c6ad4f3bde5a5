"""Tell what kind of results a path holds, and read them."""

import json
from pathlib import Path
from typing import Any

from precog.core.errors import InputError, first_line, unknown_choice
from precog.core.io import files
from precog.corpus.importers import inspect_ai, lm_eval, tabular
from precog.corpus.importers.results import FoundResults
from precog.corpus.importers.table_scales import SCALES


def read_source(source: str, options: tabular.TableOptions) -> FoundResults:
    """Read the results in a table, a log, a folder of logs, a saved data set, or `hf:OWNER/NAME`."""
    if options.scale not in SCALES:
        raise unknown_choice("scale", options.scale, SCALES)
    path = Path(source)
    if source.startswith("hf:") or tabular.is_saved_dataset(path):
        return tabular.read_dataset(source.removeprefix("hf:"), options)
    if path.is_dir():
        return _read_folder(path)
    return _read_log(path) or tabular.read_results(source, options)


def _read_folder(folder: Path) -> FoundResults:
    """Read every log in a folder. One that can't be read is counted and named, and doesn't stop the others."""
    found = FoundResults()
    for file in sorted([*folder.rglob("*.json"), *folder.rglob("*.eval")]):
        try:
            found.extend(_read_log(file) or FoundResults())
        except InputError as error:
            found.leave_out("a log that can't be read", str(error))
    if not found.results and not found.left_out:
        raise InputError(f"{folder}: no lm-evaluation-harness or Inspect log in it; name a table's file itself")
    return found


def _read_log(path: Path) -> FoundResults | None:
    """Read a harness's log, or return `None` if the file is none."""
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
