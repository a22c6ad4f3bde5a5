"""The corpus, a benchmark's scores, the catalogue and the ledger as DataFrames."""

import warnings
from collections import Counter
from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING

from precog.core.display.frames import COLLECTION, COUNT, DAY, FLAG, FLAG_OR_UNKNOWN, MOMENT, NUMBER, TEXT, frame
from precog.core.errors import InputError, shown
from precog.core.storage import ledger
from precog.corpus.benchmarks.scores import scores_on
from precog.corpus.importers.store import working_corpus
from precog.corpus.summary import exported
from precog.forecasting.arguments import check_limit, check_models

if TYPE_CHECKING:
    import pandas as pd

_RECORD_COLUMNS = {
    "task": TEXT,
    "name": TEXT,
    "family": TEXT,
    "description": TEXT,
    "model": TEXT,
    "metric": TEXT,
    "score": NUMBER,
    "date": DAY,
    "source": TEXT,
    "address": TEXT,
    "shots": COUNT,
    "setup": TEXT,
    "modality": TEXT,
    "lower_is_better": FLAG,
}
_MODEL_COLUMNS = {
    "name": TEXT,
    "maker": TEXT,
    "line": TEXT,
    "kind": TEXT,
    "size_b": NUMBER,
    "active_b": NUMBER,
    "released": DAY,
    "vague": FLAG,
    "aliases": COLLECTION,
    "context_tokens": COUNT,
    "inputs": COLLECTION,
    "open_weights": FLAG_OR_UNKNOWN,
    "input_price": NUMBER,
    "output_price": NUMBER,
    "priced": DAY,
    "records": COUNT,
}
_ENTRY_COLUMNS = {
    "id": TEXT,
    "made": MOMENT,
    "kind": TEXT,
    "name": TEXT,
    "model": TEXT,
    "description": TEXT,
    "metric": TEXT,
    "setup": TEXT,
    "score": NUMBER,
    "low": NUMBER,
    "high": NUMBER,
    "confidence": NUMBER,
    "rerun": FLAG,
    "measured": NUMBER,
    "items": COUNT,
    "settled": MOMENT,
}


def load_corpus(*, own_only: bool = False, as_of: date | str | None = None) -> "pd.DataFrame":
    """Return every score, both shipped and imported, in the columns of `precog corpus export`.

    Args:
        own_only: Whether to return only the records that you imported.
        as_of: Return only the scores that were known before this date. An undated one counts from its collection.
    """
    corpus = working_corpus(own_only=own_only)
    if as_of is not None:
        corpus = corpus.before(check_limit(as_of))
    return frame(exported(corpus), _RECORD_COLUMNS)


def load_scores(
    benchmark: str, models: Sequence[str] | str | None = None, *, as_of: date | str | None = None
) -> "pd.DataFrame":
    """Return one benchmark's scores with the best first, as `precog scores` does, in the columns of `load_corpus`.

    Args:
        benchmark: Its name, such as `GPQA Diamond`. An unknown name raises `InputError`, with suggestions.
        models: Return only these models' scores. A model that has none causes a warning.
        as_of: Return only the scores that were known before this date. An undated one counts from its collection.
    """
    if not isinstance(benchmark, str):
        raise InputError(f"the benchmark is {shown(benchmark)}; give one name, such as 'GPQA Diamond'")
    limit = None if as_of is None else check_limit(as_of)
    names = [] if models is None else check_models(models)
    found = scores_on(working_corpus(), benchmark, names, limit)
    for warning in found.warnings:
        warnings.warn(warning, stacklevel=2)
    return frame(exported(found.corpus), _RECORD_COLUMNS)


def load_catalogue() -> "pd.DataFrame":
    """Return a row for each known model, in the columns of `precog models --json`.

    Sizes are in billions of parameters, and prices in US dollars for a million tokens. `name` matches the `model`
    column of `load_corpus`, and `records` counts the model's rows there.
    """
    corpus = working_corpus()
    records = Counter(record.model for record in corpus.records)
    rows = (model.model_dump() | {"records": records[model.name]} for model in corpus.models.values())
    return frame(rows, _MODEL_COLUMNS)


def load_ledger() -> "pd.DataFrame":
    """Return a row for each forecast in the ledger, with the oldest first. Times are in UTC.

    `measured` is missing until the forecast is settled. A `rerun` was forecast when most of its result was already
    stored, so leave it out when you score the forecasts, as `precog ledger` does.
    """
    return frame(map(dict, ledger.entries()), _ENTRY_COLUMNS)
