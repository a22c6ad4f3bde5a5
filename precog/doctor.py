"""Say what is installed, what is stored and what would run, without downloading, calling or changing anything."""

import os
import platform
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from importlib import metadata, util
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from precog.core.errors import PrecogError, first_line
from precog.core.settings import home
from precog.core.storage import store
from precog.engines.calls import cache
from precog.forecasting.fitting import archive
from precog.forecasting.fitting import store as fit_store
from precog.retrieval import index
from precog.retrieval.embedders import is_embedder_cached

_EXTRAS = {
    "local": ("hf: engines and other embedders", "torch", "transformers", "sentence-transformers"),
    "gpu": ("vllm: engines", "vllm"),
    "agent": ("--retrieve", "langchain"),
    "judge": ("hub data and symbolic maths", "datasets", "math-verify"),
    "papers": ("papers and the stream", "lxml", "pylatexenc", "pypdfium2"),
    "ray": ("--ray", "ray"),
}
_DATABASES = {
    "store.sqlite": (store.MIGRATIONS, {"forecasts": "forecasts", "imported_records": "imported records"}),
    "replies.sqlite": (cache.MIGRATIONS, {"replies": "replies"}),
    "index.sqlite": (index.MIGRATIONS, {"documents": "documents"}),
}


State = Literal["ok", "absent", "broken"]
_Finding = tuple[str, State, str]
"""A subject, its state and the detail."""


class Diagnosis(BaseModel):
    """The state of one thing that precog needs. `detail` has the fix for one that is absent or broken."""

    area: Literal["installed", "stored", "would run"]
    subject: str
    state: State
    detail: str


def checkup() -> list[Diagnosis]:
    """Return the state of the packages, the stored files and the engines, in that order."""
    findings = {"installed": _installed(), "stored": _stored(), "would run": _runnable()}
    return [
        Diagnosis.model_validate({"area": area, "subject": subject, "state": state, "detail": detail})
        for area, found in findings.items()
        for subject, state, detail in found
    ]


def _version(package: str) -> str | None:
    with suppress(metadata.PackageNotFoundError):
        return metadata.version(package)
    return None


def _installed() -> Iterator[_Finding]:
    yield "precog", "ok", f"{_version('precog-eval')} on Python {platform.python_version()}, {platform.machine()}"
    for extra, (purpose, *packages) in _EXTRAS.items():
        if all(map(_version, packages)):
            yield f"[{extra}]", "ok", ", ".join(f"{package} {_version(package)}" for package in packages)
        else:
            yield f"[{extra}]", "absent", f"for {purpose}; in precog's checkout, run: pip install '.[{extra}]'"


def _stored() -> Iterator[_Finding]:
    existing = next(folder for folder in (home().absolute(), *home().absolute().parents) if folder.exists())
    if existing.is_dir() and os.access(existing, os.W_OK):
        yield "home", "ok", str(home())
    else:
        yield "home", "broken", f"{home()} cannot be written; set PRECOG_HOME to a folder that can"
    for name, (migrations, tables) in _DATABASES.items():
        yield _database(home() / name, len(migrations), tables)
    yield _fit()
    if is_embedder_cached():
        yield "embedder", "ok", "cached"
    else:
        yield "embedder", "absent", "the first forecast downloads 90 MB"
    models = _cached_models()
    yield "models", "ok" if models else "absent", ", ".join(models) or "none is in the Hugging Face cache"


def _database(path: Path, newest_version: int, tables: dict[str, str]) -> _Finding:
    """`tables` names those whose rows are counted, each with the words for its rows."""
    if not path.exists():
        return path.name, "absent", "nothing has been stored yet"
    try:
        with closing(sqlite3.connect(path)) as database:
            database.execute("PRAGMA query_only = ON")
            version = store.version_of(database)
            if version > newest_version:
                return path.name, "broken", "written by a newer precog; upgrade precog to open it"
            (verdict,) = database.execute("PRAGMA quick_check(1)").fetchone()
            if verdict != "ok":
                raise sqlite3.DatabaseError(verdict.splitlines()[-1])
            facts = [f"version {version}"]
            if version:  # A run that was killed while it created the file leaves no tables.
                for table, rows in tables.items():
                    (count,) = database.execute(f"SELECT count(*) FROM {table}").fetchone()
                    facts.append(f"{count:,} {rows}")
    except sqlite3.Error as error:
        return path.name, "broken", f"damaged ({first_line(error)}); restore it, or move it away to start anew"
    return path.name, "ok", ", ".join([*facts, f"{path.stat().st_size / 1e6:,.1f} MB"])


def _fit() -> _Finding:
    is_own = fit_store.own_path().exists()
    try:
        # Unlike `fit_store.current`, this changes nothing.
        origin = fit_store.load(fit_store.own_path() if is_own else fit_store.shipped_path()).origin
    except archive.OlderFormat:
        return "fit", "ok", "yours, from an earlier precog; the next forecast makes it again from your imports"
    except PrecogError as error:
        return "fit", "broken", str(error)
    detail = "yours" if is_own else "the shipped one"
    scope = "own" if origin.scope == "own" else "all"
    with suppress(PrecogError, sqlite3.Error):  # A damaged store has a finding of its own.
        # Reading the imports would upgrade a store of an earlier release, and a checkup changes nothing.
        if store.is_up_to_date() and fit_store.corpus_for(scope).digest() != origin.corpus_hash:
            detail += "; it doesn't match your imports, which `precog fit` takes in"
    return "fit", "ok", detail


def _cached_models() -> list[str]:
    from huggingface_hub import scan_cache_dir

    with suppress(Exception):  # There may be no cache, and the hub's errors share no base class.
        return sorted(repo.repo_id for repo in scan_cache_dir().repos if repo.repo_type == "model")
    return []


def _runnable() -> Iterator[_Finding]:
    device = None
    if util.find_spec("torch") and util.find_spec("transformers"):
        try:
            from precog.engines.local.hf import best_device, best_precision

            device = best_device()
            precision = best_precision(device)
            if device != "cuda" and precision != "float32":
                precision = f"float32, or {precision} for a model too large for that"
            yield "hf:", "ok", f"on {device}, in {precision}"
        except Exception as error:  # A mismatched build fails in its own way.
            yield "hf:", "broken", f"cannot be loaded ({first_line(error)}); reinstall the [local] extra"
    else:
        yield "hf:", "absent", "it needs the [local] extra"
    if _version("vllm"):
        yield "vllm:", "ok", "on cuda" if device == "cuda" else "no GPU was found, so it needs vLLM's CPU build"
    else:
        yield "vllm:", "absent", "it needs the [gpu] extra"
    variables = [
        f"{name} is {'set' if os.environ.get(name) else 'not set'}" for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL")
    ]
    yield "openai:", "ok", "; ".join(["any server that you name", *variables])
