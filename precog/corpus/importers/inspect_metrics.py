"""Which of an Inspect scorer's metrics are scores, and what their scale and direction are."""

import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from precog.core.parsing.metrics import metric_kind, why_unusable
from precog.corpus.importers.results import NO_PERCENT_FORM, NO_SCORE

_SPREAD = re.compile(r"(^|[_/-])(stderr|std|var|ci|lower|upper)\d*$")
_MEAN = "mean"
_WHOLE = "all"
_NAMES_OF_MEANS = {"f1": "F1", "exact": "exact match"}
_RIGHT_OR_WRONG_SCORERS = {"match", "includes", "choice", "answer", "pattern", "model_graded_qa", "model_graded_fact"}
_AMOUNT = re.compile(r"(^|_)(steps|turns|tokens|calls|time|seconds|duration|length|count|num|rating|stars)(_|$)")
# Whether more of these is better depends on the task.
_EITHER_WAY = re.compile(r"refus|abstain|abstention|not_attempted|bias|stereotyp|compliance")
_NO_DIRECTION = "no known direction"


class Figure(NamedTuple):
    """A score from 0 to 100. `group` names the part of the task that it covers, and is empty for the whole."""

    metric: str
    score: float
    lower_is_better: bool | None
    group: str = ""


def figures_of(scorer: dict[str, Any], sample_values: list[Any]) -> Iterator[Figure | str]:
    """Yield a figure for each of the scorer's metrics, or the reason that it is none. Spreads yield nothing."""
    entries = scorer.get("metrics") or {}
    for key, entry in entries.items():
        metric, group = _metric_and_group(key, entry, scorer)
        if _SPREAD.search(metric):
            continue
        if group and _has_whole(metric, scorer):
            yield "a part of a task whose whole is imported"
            continue
        figure = _figure(metric, entry.get("value"), scorer, sample_values)
        yield figure if isinstance(figure, str) else figure._replace(group=group)


def _metric_and_group(key: str, entry: dict[str, Any], scorer: dict[str, Any]) -> tuple[str, str]:
    """Return a figure's metric, and its group if it covers only a part of the task.

    Inspect's `grouped` names its figures after the groups, and keeps the metric's own name among its parameters.
    """
    parameters = entry.get("params") or entry.get("options") or {}
    if "group_key" in parameters and isinstance(parameters.get("metric"), dict):
        label = entry.get("name", key)
        is_whole = label == parameters.get("all_label", _WHOLE)
        return parameters["metric"]["name"].rsplit("/", 1)[-1], "" if is_whole else label
    if _WHOLE not in scorer["metrics"] or key in ("accuracy", _MEAN) or _SPREAD.search(key):
        return key, ""
    # Without parameters, a figure called `all` is the only sign of grouping.
    metric = "accuracy" if scorer["name"] in _RIGHT_OR_WRONG_SCORERS else _MEAN
    return metric, "" if key == _WHOLE else key


def _has_whole(metric: str, scorer: dict[str, Any]) -> bool:
    return any(_metric_and_group(key, entry, scorer) == (metric, "") for key, entry in scorer["metrics"].items())


def _figure(metric: str, value: Any, scorer: dict[str, Any], sample_values: list[Any]) -> Figure | str:
    if not isinstance(value, int | float) or not math.isfinite(value):
        return NO_SCORE
    if why_unusable(metric) or not 0 <= value <= 1:
        return NO_PERCENT_FORM
    score = round(value * 100, 6)
    if metric in (_MEAN, "accuracy"):
        return _average(metric, score, scorer, sample_values)
    if not metric_kind(metric):
        return NO_PERCENT_FORM
    return Figure(metric, score, lower_is_better=True if metric_kind(metric) == "harm rate" else None)


def _average(metric: str, score: float, scorer: dict[str, Any], sample_values: list[Any]) -> Figure | str:
    """Read a `mean` or an `accuracy`. They average whatever the scorer gives, so its name and samples decide."""
    name = scorer["name"]
    if any(isinstance(value, int | float) and not 0 <= value <= 1 for value in sample_values):
        return NO_PERCENT_FORM
    is_harm = metric_kind(name) == "harm rate"
    # The name of a dictionary's entry says what is counted. A scorer's own name may only say what the task is about.
    is_entry = name != scorer.get("scorer", name) and not name.startswith(scorer["scorer"])
    if metric != _MEAN and not is_entry:
        return _NO_DIRECTION if is_harm else Figure(metric, score, lower_is_better=None)
    if why_unusable(name) or (_AMOUNT.search(name.lower()) and not metric_kind(name)):
        return NO_PERCENT_FORM
    if _EITHER_WAY.search(name.lower()) and not metric_kind(name):
        return _NO_DIRECTION
    if metric == _MEAN:
        metric = _NAMES_OF_MEANS.get(name) or (name if metric_kind(name) else "mean score")
    return Figure(metric, score, lower_is_better=True if is_harm else None)
