"""Results from lm-evaluation-harness's `results_*.json`."""

from datetime import UTC, date, datetime
from typing import Any

from precog.core.errors import InputError
from precog.core.parsing.dates import parse_date
from precog.corpus.importers.lm_eval_metrics import TaskFigures
from precog.corpus.importers.results import FoundResults, ImportedResult
from precog.corpus.models.names import checkpoint_name


def is_log(document: Any) -> bool:
    """Say whether a JSON document is a log of lm-evaluation-harness."""
    return (
        isinstance(document, dict)
        and isinstance(document.get("results"), dict)
        and not {"config", "configs", "versions", "n-shot", "model_name"}.isdisjoint(document)
    )


def read_log(log: dict[str, Any], name: str) -> FoundResults:
    """Make a result of each metric and filter of each task. `name` names the log in messages."""
    found = FoundResults()
    groups = {group: members for group, members in (log.get("group_subtasks") or {}).items() if members}
    parents = {member: group for group, members in groups.items() for member in members}
    model = _model(log, name)
    for task, values in log["results"].items():
        if task in groups or task in (log.get("groups") or {}):
            found.left_out["a group whose members are imported"] += 1
            continue
        if _is_trial_run(log, task, found):
            continue
        figures = TaskFigures(task, values, _of_task(log, "configs", task), _of_task(log, "higher_is_better", task))
        for metric, answer_filter, value in figures.each():
            score = figures.score(metric, value)
            if isinstance(score, str):
                found.left_out[score] += 1
                continue
            found.results.append(
                ImportedResult(
                    task=task,
                    family=_top_group(task, parents),
                    model=model,
                    metric=figures.name_of(metric),
                    score=score,
                    shots=_shots(log, task),
                    setup=_setup(task, answer_filter),
                    date=_date(log.get("date")),
                    lower_is_better=figures.is_lower_better(metric),
                )
            )
    return found


def _of_task(log: dict[str, Any], section: str, task: str) -> dict[str, Any]:
    return (log.get(section) or {}).get(task) or {}


def _is_trial_run(log: dict[str, Any], task: str, found: FoundResults) -> bool:
    if samples := _of_task(log, "n-samples", task):
        return found.is_trial_run(task, samples.get("effective"), samples.get("original"))
    # Older logs give only the limit. One below 1 is a share of the items, and says nothing of their number.
    limit = (log.get("config") or {}).get("limit")
    return isinstance(limit, int | float) and found.is_limited_to_a_trial(int(limit))


def _shots(log: dict[str, Any], task: str) -> Any:
    """Return the number of shots. Logs before version 0.4 give it once, for the whole run."""
    stated = [
        (log.get("n-shot") or {}).get(task),
        _of_task(log, "configs", task).get("num_fewshot"),
        (log.get("config") or {}).get("num_fewshot"),
    ]
    return next((shots for shots in stated if shots is not None), None)


def _setup(task: str, answer_filter: str) -> str:
    parts = []
    if "cot" in task.split("_"):
        parts.append("cot")
    if answer_filter not in ("", "none"):
        parts.append(f"filter={answer_filter}")
    return "; ".join(parts)


def _model(log: dict[str, Any], name: str) -> str:
    """Return the model's name, with its adapter and revision.

    `config.model` names the backend, not the model, and `model_name` leaves out the revision.
    """
    config = log.get("config") or {}
    arguments = config.get("model_args") or {}
    if isinstance(arguments, str):
        arguments = dict(pair.strip().partition("=")[::2] for pair in arguments.split(","))
    model = log.get("model_name") or arguments.get("pretrained") or arguments.get("model")
    if not model:
        raise InputError(f'{name}: the log names no model; add "model_name" at its top level')
    adapter = arguments.get("peft") or arguments.get("delta")
    if adapter and adapter != model:
        model = f"{model}+{str(adapter).rsplit('/', 1)[-1]}"
    model = checkpoint_name(str(model), arguments.get("revision") or config.get("model_revision"))
    return checkpoint_name(model, arguments.get("subfolder"))


def _top_group(task: str, parents: dict[str, str]) -> str:
    if task.startswith("hendrycksTest-"):  # MMLU's subjects, in logs from before there were groups
        return "mmlu"
    for _ in parents:  # bounded, in case groups name each other
        task = parents.get(task, task)
    return task


def _date(value: Any) -> date | None:
    if isinstance(value, int | float):
        return datetime.fromtimestamp(value, UTC).date()
    return parse_date(value) if value else None
