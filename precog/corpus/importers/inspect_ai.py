"""Results from Inspect's `.json` and `.eval` logs."""

import io
import json
import re
import struct
import zipfile
from pathlib import Path
from typing import Any

from precog.core.errors import InputError, first_line
from precog.core.parsing.dates import parse_date
from precog.corpus.importers.inspect_metrics import figures_of
from precog.corpus.importers.results import FoundResults, ImportedResult
from precog.corpus.models.names import checkpoint_name

# These two come from the ZIP format: the number of a compression method, and a place in a member's header.
_ZSTD = 93
_OFFSET_OF_NAME_LENGTH = 26
_MAX_MEMBER_BYTES = 256 << 20
_PARTS = ("subjects", "subject", "subset", "subsets", "levels", "languages")
# The samples that fail are seldom a random part, so the score of the rest may be off by as much as their share.
_MOST_MISSING = 0.05


def is_log(document: Any) -> bool:
    """Say whether a JSON document is a log of Inspect."""
    return isinstance(document, dict) and isinstance(document.get("eval"), dict) and "status" in document


def read_archive(path: Path) -> dict[str, Any]:
    """Read the header of a `.eval` file and its samples' scores, but not the samples themselves."""
    try:
        with zipfile.ZipFile(path) as archive:
            if "header.json" not in archive.namelist():
                if any(member.startswith("_journal/") for member in archive.namelist()):
                    return {"status": "started", "eval": {}}
                raise InputError(f"{path}: no header.json in it, so it is no Inspect log; check the file")
            log = dict(read_member(path, archive, "header.json"))
            if "reductions.json" in archive.namelist() and _fits(archive.getinfo("reductions.json")):
                log["reductions"] = read_member(path, archive, "reductions.json")
            return log
    except InputError:
        raise
    except Exception as error:  # zipfile, zlib, Arrow and json each have errors of their own
        raise InputError(
            f"{path}: cannot be read ({first_line(error)}); try `inspect log convert --to json` on it"
        ) from None


def _fits(member: zipfile.ZipInfo) -> bool:
    return member.file_size <= _MAX_MEMBER_BYTES


def read_member(path: Path, archive: zipfile.ZipFile, name: str) -> Any:
    """Return the JSON in one member of the `.eval` archive at `path`."""
    member = archive.getinfo(name)
    with _open_zstd(path, member) if member.compress_type == _ZSTD else archive.open(member) as file:
        return json.loads(file.read(min(member.file_size, _MAX_MEMBER_BYTES)))


def _open_zstd(path: Path, member: zipfile.ZipInfo) -> Any:
    """Open a member with Arrow's codec, because `zipfile` reads zstd only from Python 3.14."""
    import pyarrow

    with path.open("rb") as file:
        file.seek(member.header_offset + _OFFSET_OF_NAME_LENGTH)
        file.seek(sum(struct.unpack("<HH", file.read(4))), io.SEEK_CUR)  # past the name and the extra field
        packed = file.read(member.compress_size)
    return pyarrow.CompressedInputStream(pyarrow.BufferReader(packed), "zstd")


def read_log(log: dict[str, Any], name: str) -> FoundResults:
    """Make a result of each metric of each scorer. `name` names the log in messages."""
    found = FoundResults()
    run = log["eval"]
    results = log.get("results") or {}
    if log["status"] != "success" or log.get("invalidated") or not results.get("scores"):
        found.left_out["an unfinished or invalidated run"] += 1
        return found
    family = run["task"].rsplit("/", 1)[-1]
    task = _with_subset(family, run)
    planned = (results.get("total_samples") or 0) // ((run.get("config") or {}).get("epochs") or 1)
    if found.is_trial_run(task, planned, (run.get("dataset") or {}).get("samples")):
        return found
    for scorer in results["scores"]:
        missing, total = _samples_without_score(run, results, scorer, planned)
        if total and missing > _MOST_MISSING * total:
            found.leave_out(
                "too many failed or unscored samples",
                f"{name}: only {total - missing} of {total} samples have a score from {scorer['name']}, so it was left"
                " out; run the failed samples again, and import the new log",
            )
            continue
        if missing:
            among = f" of {total}" if total else ""
            found.notes.append(f"{name}: {scorer['name']} could not score {missing}{among} samples and left them out")
        for figure in figures_of(scorer, _sample_values(log, scorer)):
            if isinstance(figure, str):
                found.left_out[figure] += 1
                continue
            found.results.append(
                ImportedResult(
                    task=f"{task}_{figure.group}" if figure.group else task,
                    family=family,
                    model=_model(run),
                    metric=figure.metric,
                    score=figure.score,
                    shots=_shots(family, run),
                    setup=_setup(run, scorer, has_other_scorers=len(results["scores"]) > 1),
                    date=parse_date(run["created"]) if run.get("created") else None,
                    lower_is_better=figure.lower_is_better,
                )
            )
    return found


def _samples_without_score(
    run: dict[str, Any], results: dict[str, Any], scorer: dict[str, Any], planned: int
) -> tuple[int, int]:
    """Return how many samples a score leaves out, and of how many. The second is 0 if the log doesn't say.

    A run's status is `success` however many samples failed, and `unscored_samples` doesn't count those that did.
    """
    unscored = scorer.get("unscored_samples") or 0
    scored = scorer.get("scored_samples")
    if scored is not None:
        planned = max(planned, scored + unscored)
        unscored = planned - scored
    # With several epochs, a sample counts as scored if any one of its attempts was.
    attempts = results.get("total_samples") or 0
    failed = attempts - results.get("completed_samples", attempts)
    failures_count = not (run.get("config") or {}).get("score_on_error") and not results.get("early_stopping")
    if failures_count and attempts and failed * planned > unscored * attempts:
        return failed, attempts
    return unscored, planned


def _sample_values(log: dict[str, Any], scorer: dict[str, Any]) -> list[Any]:
    """Return the score of each sample, where the log has them."""
    values = [
        sample.get("value")
        for reduction in log.get("reductions") or []
        if reduction.get("scorer") == scorer.get("scorer", scorer["name"])
        for sample in reduction.get("samples") or []
    ]
    return [value.get(scorer["name"]) if isinstance(value, dict) else value for value in values]


def _model(run: dict[str, Any]) -> str:
    arguments = run.get("model_args") or {}
    # Every model that is loaded from a folder is called `hf/local` or `vllm/local`.
    is_local = run["model"].endswith("/local") and arguments.get("model_path")
    return checkpoint_name(arguments["model_path"] if is_local else run["model"], arguments.get("revision"))


def _with_subset(task: str, run: dict[str, Any]) -> str:
    arguments = run.get("task_args") or {}
    part = next((arguments[key] for key in _PARTS if arguments.get(key)), None)
    if isinstance(part, list):
        part = "+".join(map(str, part))
    return f"{task}_{part}" if part else task


def _shots(task: str, run: dict[str, Any]) -> int | None:
    arguments = run.get("task_args") or {}
    shots = next((arguments[key] for key in ("fewshot", "few_shot", "shots") if key in arguments), None)
    if shots is None and (named := re.search(r"_(\d+)_shot", task)):
        return int(named[1])
    return shots if type(shots) is int else None


def _setup(run: dict[str, Any], scorer: dict[str, Any], has_other_scorers: bool) -> str:
    parts = []
    if (run.get("task_args") or {}).get("cot"):
        parts.append("cot")
    if effort := (run.get("model_generate_config") or {}).get("reasoning_effort"):
        parts.append(f"thinking={effort}")
    if has_other_scorers:
        parts.append(f"scorer={scorer['name']}")
    reducer = scorer.get("reducer") or "mean"
    if reducer != "mean":
        parts.append(reducer.replace("pass_at_", "pass@"))
    return "; ".join(parts)
