"""Results from Inspect's `.json` and `.eval` logs."""

import io
import json
import math
import re
import struct
import zipfile
from pathlib import Path
from typing import Any

from precog.core.dates import parse_date
from precog.core.errors import InputError, first_line
from precog.core.metrics import metric_kind, why_unusable
from precog.corpus.importers.results import Found, Result

_ZSTD = 93
_MAX_HEADER_BYTES = 256 << 20
_PARTS = ("subjects", "subject", "subset", "subsets", "levels", "languages")
_SPREADS = ("stderr", "std", "var", "bootstrap_stderr", "bootstrap_std")
# The `mean` of these scorers is a fraction; another scorer's mean may be on any scale.
_FRACTION_SCORERS = {"f1": "F1", "exact": "exact match"}


def is_log(document: Any) -> bool:
    return isinstance(document, dict) and isinstance(document.get("eval"), dict) and "status" in document


def read_archive(path: Path) -> dict[str, Any]:
    """The header of a `.eval` file, which holds everything but the samples."""
    try:
        with zipfile.ZipFile(path) as archive:
            if "header.json" not in archive.namelist():
                if any(member.startswith("_journal/") for member in archive.namelist()):
                    return {"status": "started", "eval": {}}
                raise InputError(f"{path}: no header.json in it, so it is no Inspect log; check the file")
            member = archive.getinfo("header.json")
            with _open_zstd(path, member) if member.compress_type == _ZSTD else archive.open(member) as file:
                return dict(json.loads(file.read(min(member.file_size, _MAX_HEADER_BYTES))))
    except InputError:
        raise
    except Exception as error:  # zipfile, zlib, Arrow and json each have errors of their own
        raise InputError(
            f"{path}: cannot be read ({first_line(error)}); try `inspect log convert --to json` on it"
        ) from None


def _open_zstd(path: Path, member: zipfile.ZipInfo) -> Any:
    """`zipfile` reads zstd only from Python 3.14, but Arrow has the codec."""
    import pyarrow

    with path.open("rb") as file:
        file.seek(member.header_offset + 26)
        file.seek(sum(struct.unpack("<HH", file.read(4))), io.SEEK_CUR)  # past the name and the extra field
        packed = file.read(member.compress_size)
    return pyarrow.CompressedInputStream(pyarrow.BufferReader(packed), "zstd")


def read_log(log: dict[str, Any], name: str) -> Found:
    found = Found()
    run, results = log["eval"], log.get("results") or {}
    if log["status"] != "success" or log.get("invalidated") or not results.get("scores"):
        found.left_out["an unfinished or invalidated run"] += 1
        return found
    arguments, generation = run.get("task_args") or {}, run.get("model_generate_config") or {}
    shots = next((arguments[key] for key in ("fewshot", "few_shot", "shots") if key in arguments), None)
    task = family = run["task"].rsplit("/", 1)[-1]
    if shots is None and (named := re.search(r"_(\d+)_shot", task)):
        shots = int(named[1])
    if part := next((arguments[key] for key in _PARTS if arguments.get(key)), None):
        task += "_" + ("+".join(map(str, part)) if isinstance(part, list) else str(part))
    epochs = (run.get("config") or {}).get("epochs") or 1
    if found.is_trial_run(
        task, (results.get("total_samples") or 0) // epochs, (run.get("dataset") or {}).get("samples")
    ):
        return found
    setup = ["cot"] * bool(arguments.get("cot"))
    if effort := generation.get("reasoning_effort"):
        setup.append(f"thinking={effort}")
    for scorer in results["scores"]:
        if unscored := scorer.get("unscored_samples"):
            found.notes.append(f"{name}: {scorer['name']} could not score {unscored} samples and left them out")
        reducer = scorer.get("reducer") or "mean"
        details = [f"scorer={scorer['name']}"] * (len(results["scores"]) > 1)
        details += [reducer.replace("pass_at_", "pass@")] * (reducer != "mean")
        for metric, figure in (scorer.get("metrics") or {}).items():
            if metric in _SPREADS:
                continue
            if metric == "mean":
                metric = _FRACTION_SCORERS.get(scorer["name"], metric)
            value = figure.get("value")
            if not isinstance(value, int | float) or not math.isfinite(value):
                found.left_out["no score"] += 1
            elif why_unusable(metric) or not metric_kind(metric) or not 0 <= value <= 1:
                found.left_out["no 0-100 form"] += 1
            else:
                found.results.append(
                    Result(
                        task=task,
                        family=family,
                        model=run["model"],
                        metric=metric,
                        score=round(value * 100, 6),
                        shots=shots if type(shots) is int else None,
                        setup="; ".join(setup + details),
                        date=parse_date(run["created"]) if run.get("created") else None,
                    )
                )
    return found
