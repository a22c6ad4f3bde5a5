"""Which fit answers a question: the user's, the shipped one, or one cut off at a date."""

import dataclasses
import hashlib
import json
from contextlib import suppress
from datetime import date
from functools import lru_cache
from pathlib import Path

from precog.core.errors import InputError, PrecogError
from precog.core.settings import home, shipped_data
from precog.corpus.corpus import Corpus, shipped_corpus
from precog.forecasting.description.texts import Report, quietly
from precog.forecasting.fitting import archive
from precog.forecasting.fitting.fit import Fit, Origin
from precog.retrieval.embedders import get_embedder


class TooEarly(InputError):
    """Too few results are older than a date limit to fit on."""


def shipped_path() -> Path:
    """Return the path of the fit that comes with precog."""
    return shipped_data() / "forecaster.npz"


def own_path() -> Path:
    """Return the path of the user's own fit, which may not exist."""
    return home() / "forecaster.npz"


def corpus_for(scope: str) -> Corpus:
    """Return the `shipped` records, the user's `own` imports, or `all` of them."""
    if scope == "shipped":
        return shipped_corpus()
    from precog.corpus.importers.store import working_corpus

    return working_corpus(own_only=scope == "own")


def load(path: Path) -> Fit:
    """Return the fit in a file. It is kept in memory until the file changes."""
    try:
        status = path.stat()
    except OSError as error:
        raise PrecogError(f"{path}: cannot be read ({error.strerror}); reinstall precog, or run `precog fit`") from None
    return _load(path, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=4)
def _load(path: Path, modified: int, size: int) -> Fit:
    return Fit.load(path)


def current(report: Report = quietly) -> Fit:
    """Return the user's own fit if there is one, and otherwise the shipped fit.

    A fit that an earlier release made is first made again in the same way, from the stored imports.
    """
    if not own_path().exists():
        return load(shipped_path())
    try:
        return load(own_path())
    except archive.OlderFormat as older:
        origin = Origin(**older.content["origin"])
    try:
        corpus_for(origin.scope)
    except InputError:
        raise PrecogError(
            f"{own_path()}: was made by an earlier precog, from imports that are gone;"
            " import them again, or run `precog fit --reset`"
        ) from None
    report("your fit was made by an earlier precog, so it is being made again; this is done once")
    refit(origin.scope, origin.embedder, own_path(), report)
    return load(own_path())


def refit(scope: str, embedder: str, path: Path, report: Report) -> Corpus:
    """Fit on the corpus of this scope, save the fit at `path`, and return the corpus."""
    corpus = corpus_for(scope)
    Fit.on(corpus, get_embedder(embedder), scope, report).save(path)
    return corpus


def as_of(limit: date, report: Report, scope: str | None = None) -> Fit:
    """Return a fit like the current one, but made only from what was published before `limit`. It is cached on disk."""
    recipe = current(report).origin
    scope = scope or recipe.scope
    corpus = corpus_for(scope).before(limit)
    embedder = get_embedder(recipe.embedder)
    if not corpus.can_be_fitted:
        raise TooEarly(f"too few results were published before {limit} to forecast from; choose a later date")
    origin = json.dumps([archive.FORMAT, *dataclasses.astuple(Origin.of(corpus, embedder, scope))])
    path = home() / "cache" / f"as-of-{hashlib.sha256(origin.encode()).hexdigest()[:16]}.npz"
    with suppress(PrecogError):  # it is only a cache, so a missing or damaged file is made again
        return load(path)
    report(f"refitting on what was published before {limit}; this is done once")
    Fit.on(corpus, embedder, scope, report).save(path)
    return load(path)
