"""What is installed, what is stored and what would run. It downloads nothing, calls nothing and changes nothing."""

import os
import platform
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from importlib import metadata, util
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from precog.core.errors import PrecogError, first_line
from precog.core.settings import home
from precog.core.storage import store
from precog.engines.calls import cache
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


class Diagnosis(BaseModel):
    area: Literal["installed", "stored", "would run"]
    subject: str
    state: Literal["ok", "absent", "broken"]
    detail: str


def checkup() -> list[Diagnosis]:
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


def _installed() -> Iterator[tuple[str, str, str]]:
    yield "precog", "ok", f"{_version('precog-eval')} on Python {platform.python_version()}, {platform.machine()}"
    for extra, (purpose, *packages) in _EXTRAS.items():
        versions = [*map(_version, packages)]
        if all(versions):
            yield f"[{extra}]", "ok", ", ".join(f"{name} {v}" for name, v in zip(packages, versions, strict=True))
        else:
            yield f"[{extra}]", "absent", f"for {purpose}; in precog's checkout, run: pip install '.[{extra}]'"


def _stored() -> Iterator[tuple[str, str, str]]:
    existing = next(folder for folder in (home().absolute(), *home().absolute().parents) if folder.exists())
    if existing.is_dir() and os.access(existing, os.W_OK):
        yield "home", "ok", str(home())
    else:
        yield "home", "broken", f"{home()} cannot be written; set PRECOG_HOME to a folder that can"
    for name, (migrations, tables) in _DATABASES.items():
        yield name, *_database(home() / name, migrations, tables)
    try:
        origin = fit_store.current().origin
        whose = "yours" if fit_store.own_path().exists() else "the shipped one"
        has_imports = origin.scope == "own" or (home() / "store.sqlite").exists()
        yield "fit", "ok", whose + (_staleness(origin.scope, origin.corpus_hash) if has_imports else "")
    except PrecogError as error:
        yield "fit", "broken", str(error)
    yield "embedder", *(("ok", "cached") if is_embedder_cached() else ("absent", "the first forecast downloads 90 MB"))
    models = _cached_models()
    yield "models", "ok" if models else "absent", ", ".join(models) or "none is in the Hugging Face cache"


def _database(path: Path, migrations: Sequence[object], tables: dict[str, str]) -> tuple[str, str]:
    if not path.exists():
        return "absent", "nothing has been stored yet"
    try:
        with closing(sqlite3.connect(path)) as database:
            database.execute("PRAGMA query_only = ON")
            if (version := database.execute("PRAGMA user_version").fetchone()[0]) > len(migrations):
                return "broken", "written by a newer precog; upgrade precog to open it"
            if (verdict := database.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(verdict.splitlines()[-1])
            present = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
            counts = [
                f"{database.execute(f'SELECT count(*) FROM {table}').fetchone()[0]:,} {rows}"
                for table, rows in tables.items()
                if table in present
            ]
    except sqlite3.Error as error:
        return "broken", f"damaged ({first_line(error)}); restore it, or move it away to start anew"
    return "ok", ", ".join([f"version {version}", *counts, f"{path.stat().st_size / 1e6:,.1f} MB"])


def _staleness(scope: str, digest: str) -> str:
    """An older store isn't read, because that would upgrade it."""
    with (
        suppress(PrecogError, sqlite3.Error),
        closing(sqlite3.connect(f"{store.store_path().absolute().as_uri()}?mode=rw", uri=True)) as database,
    ):
        is_current = database.execute("PRAGMA user_version").fetchone()[0] == len(store.MIGRATIONS)
        if is_current and fit_store.corpus_for("own" if scope == "own" else "all").digest() != digest:
            return "; it doesn't match your imports, which `precog fit` takes in"
    return ""


def _cached_models() -> list[str]:
    from huggingface_hub import scan_cache_dir

    with suppress(Exception):  # there may be no cache, and the hub's errors share no base class
        return sorted(repo.repo_id for repo in scan_cache_dir().repos if repo.repo_type == "model")
    return []


def _runnable() -> Iterator[tuple[str, str, str]]:
    device = None
    if util.find_spec("torch") and util.find_spec("transformers"):
        try:
            from precog.engines.local.hf import best_device, best_precision

            device = best_device()
            precision = best_precision(device)
            if device != "cuda" and precision != "float32":
                precision = f"float32, or {precision} for a model too large for that"
            yield "hf:", "ok", f"on {device}, in {precision}"
        except Exception as error:  # a mismatched build fails in its own way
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
