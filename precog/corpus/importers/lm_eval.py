"""Results from lm-evaluation-harness's `results_*.json`."""

import math
import re
from datetime import UTC, date, datetime
from typing import Any

from precog.core.dates import parse_date
from precog.core.errors import InputError
from precog.core.metrics import metric_kind, why_unusable
from precog.corpus.importers.results import Found, Result

# These come from sacrebleu, which reports percentages. The harness's own metrics are fractions.
_PERCENTAGES = re.compile(r"(bleu|chrf\w*|ter)|(bleu|rouge\w+)_max")
_SQUAD = re.compile(r"(best_|hasans_|noans_)?(exact|f1)")


def is_log(document: Any) -> bool:
    return (
        isinstance(document, dict)
        and isinstance(document.get("results"), dict)
        and not {"config", "configs", "versions", "n-shot", "model_name"}.isdisjoint(document)
    )


def read_log(log: dict[str, Any], name: str) -> Found:
    found = Found()
    groups = {group: members for group, members in (log.get("group_subtasks") or {}).items() if members}
    parents = {member: group for group, members in groups.items() for member in members}
    model = _model(log, name)
    for task, figures in log["results"].items():
        if task in groups or task in (log.get("groups") or {}):
            found.left_out["a group whose members are imported"] += 1
            continue
        samples = (log.get("n-samples") or {}).get(task) or {}
        if found.is_trial_run(task, samples.get("effective"), samples.get("original")):
            continue
        config = (log.get("configs") or {}).get(task) or {}
        for key, value in figures.items():
            metric, _, answer_filter = key.partition(",")
            if metric in ("alias", "name", "sample_len", "samples", " ") or metric.endswith("_stderr"):
                continue
            score = _score(metric.lower(), value, squad="exact,none" in figures)
            if isinstance(score, str):
                found.left_out[score] += 1
                continue
            higher = ((log.get("higher_is_better") or {}).get(task) or {}).get(metric)
            found.results.append(
                Result(
                    task=task,
                    family=_top_group(task, parents),
                    model=model,
                    metric=metric,
                    score=score,
                    shots=(log.get("n-shot") or {}).get(task, config.get("num_fewshot")),
                    setup="; ".join(
                        ["cot"] * ("cot" in task.split("_"))
                        + [f"filter={answer_filter}"] * (answer_filter not in ("", "none"))
                    ),
                    date=_date(log.get("date")),
                    lower_is_better=None if higher is None else not higher,
                )
            )
    return found


def _score(metric: str, value: Any, squad: bool) -> float | str:
    """The score from 0 to 100, or the reason that there is none."""
    if reason := why_unusable(metric):
        return reason
    if isinstance(value, bool) or not isinstance(value, int | float) or not math.isfinite(value):
        return "no score"
    percentage = _PERCENTAGES.fullmatch(metric) or (squad and _SQUAD.fullmatch(metric))
    score = round(value if percentage else value * 100, 6)
    known = percentage or metric_kind(metric) or metric in ("mc1", "mc2", "contains", "math_verify")
    return score if known and 0 <= score <= 100 and not metric.endswith("_diff") else "no 0-100 form"


def _model(log: dict[str, Any], name: str) -> str:
    """`config.model` names the backend, not the model."""
    arguments = (log.get("config") or {}).get("model_args") or {}
    if isinstance(arguments, str):
        arguments = dict(pair.strip().partition("=")[::2] for pair in arguments.split(","))
    if model := log.get("model_name") or arguments.get("pretrained") or arguments.get("model"):
        adapter = arguments.get("peft") or arguments.get("delta")
        return str(model) if not adapter or adapter == model else f"{model}+{str(adapter).rsplit('/', 1)[-1]}"
    raise InputError(f'{name}: the log names no model; add "model_name" at its top level')


def _top_group(task: str, parents: dict[str, str]) -> str:
    for _ in parents:  # bounded, in case groups name each other
        task = parents.get(task, task)
    return task


def _date(value: Any) -> date | None:
    if isinstance(value, int | float):
        return datetime.fromtimestamp(value, UTC).date()
    return parse_date(value) if value else None
