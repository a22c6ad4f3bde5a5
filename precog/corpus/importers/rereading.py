"""Recognise a stored record as an earlier reading of a figure that is being imported again.

A record's fingerprint holds its model, metric, shots and score. Where a second import reads one of those differently,
the figure would otherwise count twice, once wrongly.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from precog.corpus.importers.results import ImportedResult

READER_VERSION = 3
_FIRST_TO_KEEP_CHECKPOINTS_AND_SCALES = 2
_UNNAMED_METRIC = "score"


class StoredResult(NamedTuple):
    """A row of the store."""

    import_name: str
    fingerprint: str
    result: ImportedResult


def earlier_readings(
    stored: Iterable[StoredResult], incoming: Mapping[str, ImportedResult], import_name: str
) -> list[tuple[StoredResult, str]]:
    """Pair each stored record that `incoming` corrects with the fingerprint of the result that corrects it."""
    by_figure: dict[object, list[str]] = defaultdict(list)
    for fingerprint, result in incoming.items():
        by_figure[_figure(result)].append(fingerprint)
    pairs = []
    for old in stored:
        if old.fingerprint in incoming:
            continue
        for fingerprint in by_figure.get(_figure(old.result), []):
            if _corrects(incoming[fingerprint], old.result, in_same_import=old.import_name == import_name):
                pairs.append((old, fingerprint))
                break
    return pairs


def _figure(result: ImportedResult) -> object:
    """Return what every reading of one figure agrees on."""
    return result.task, result.model.partition("@")[0], result.setup, result.date


def _corrects(new: ImportedResult, old: ImportedResult, in_same_import: bool) -> bool:
    if new.description not in (None, old.description):
        return False
    is_from_an_earlier_reader = old.reader_version < READER_VERSION
    is_from_the_first_reader = old.reader_version < _FIRST_TO_KEEP_CHECKPOINTS_AND_SCALES
    if new.metric != old.metric and not (is_from_an_earlier_reader and old.metric == _UNNAMED_METRIC):
        return False
    lower, higher = sorted([old.score, new.score])
    is_rescaled = lower > 0 and math.isclose(lower * 100, higher, abs_tol=1e-4)
    is_same_run = new.model == old.model and new.shots == old.shots and new.metric == old.metric
    if is_same_run:
        return is_rescaled and (in_same_import or is_from_the_first_reader)
    is_checkpoint = is_from_the_first_reader and new.model.startswith(f"{old.model}@")
    is_same_model = new.model == old.model or is_checkpoint
    is_same_figure = is_rescaled or new.score == old.score
    return is_from_an_earlier_reader and is_same_model and old.shots in (None, new.shots) and is_same_figure
