"""The scale and the direction of lm-evaluation-harness's metrics, which its logs don't state or state wrongly."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from precog.core.parsing.metrics import metric_kind, why_unusable
from precog.corpus.importers.results import NO_PERCENT_FORM, NO_SCORE

_NOT_METRICS = ("alias", "name", "sample_len", "samples", " ")
# These come from sacrebleu, or are scaled to match it. The harness's own metrics are fractions.
_PERCENTAGES = re.compile(r"chrf[\w+]*|ter|smoothed_bleu_4|(bleu|rouge\w+)_(max|avg)")
# Each task computes these in its own way, some as percentages and some as fractions.
_ON_EITHER_SCALE = re.compile(r"(best_|hasans_|noans_)?(exact|f1)|em|rouge(\d|l|lsum)")
_PERCENTAGE_TASKS = re.compile(r"squad_?v?2$|scrolls_")
# These tasks take BLEU from the `evaluate` library, which gives a fraction.
_FRACTION_BLEU_TASKS = re.compile(
    r"wmt2016|wmt-ro-en-t5|meqsum|mediqa_qa2019|mimic_repsum|mts_dialog|olaph|meddialog|medtext|careqa"
)
_OTHER_FRACTIONS = re.compile(
    r"mc[12]|contains|math_verify|r@\d+|(retrieval(_zh)?|classification|count|code_sim)_score"
)
# RULER names each of its metrics after a context's length.
_LENGTH = re.compile(r"\d{4,}")
_LENGTH_NOT_RUN = -1


@dataclass(frozen=True)
class TaskFigures:
    """One task's part of a log: its figures, its configuration and its `higher_is_better` flags."""

    task: str
    values: dict[str, Any]
    config: dict[str, Any]
    higher_is_better: dict[str, bool | None]

    def each(self) -> Iterator[tuple[str, str, Any]]:
        """Yield the metric, the answer filter and the value of each figure that is no label and no standard error."""
        for key, value in self.values.items():
            metric, _, answer_filter = key.partition(",")
            if metric not in _NOT_METRICS and not metric.endswith("_stderr"):
                yield metric, answer_filter, value

    def name_of(self, metric: str) -> str:
        """Return the name under which a metric is stored."""
        return f"accuracy at {metric} tokens" if _LENGTH.fullmatch(metric) else metric

    def is_lower_better(self, metric: str) -> bool | None:
        """Say whether lower is better, or return `None` if the log doesn't tell.

        An error rate's name outranks its flag, because the harness long flagged TER as higher-is-better.
        """
        if metric_kind(metric) == "harm rate":
            return True
        higher = self.higher_is_better.get(metric)
        return None if higher is None else not higher

    def score(self, metric: str, value: Any) -> float | str:
        """Return the score from 0 to 100, or the reason that there is none."""
        if reason := why_unusable(metric):
            return reason
        if not _is_number(value) or (_LENGTH.fullmatch(metric) and value == _LENGTH_NOT_RUN):
            return NO_SCORE
        if metric == "score" and any(name.endswith("_score") and other == value for name, _, other in self.each()):
            return "a repeat within this import"  # LongBench gives each figure under two names
        factor = self._factor(metric.lower(), value)
        if isinstance(factor, str):
            return factor
        score = round(float(value) * factor, 6)
        return score if 0 <= score <= 100 else NO_PERCENT_FORM

    def _factor(self, metric: str, value: float) -> int | str:
        """Return what the value is multiplied by, or the reason that it can't be known."""
        if metric.endswith("_diff"):
            return NO_PERCENT_FORM
        if _PERCENTAGES.fullmatch(metric):
            return 1
        if metric == "bleu":
            return self._bleu_factor(value)
        if _ON_EITHER_SCALE.fullmatch(metric):
            return 1 if self._reports_percentages() else 100
        is_mean_score = metric == "score" and self.higher_is_better.get(metric) is not None
        if metric_kind(metric) or _OTHER_FRACTIONS.fullmatch(metric) or _LENGTH.fullmatch(metric) or is_mean_score:
            return 100
        return NO_PERCENT_FORM

    def _reports_percentages(self) -> bool:
        """Say whether the task's F1, exact match and ROUGE are percentages. One figure above 1 shows it for all."""
        figures = [(name.lower(), value) for name, _, value in self.each() if _ON_EITHER_SCALE.fullmatch(name.lower())]
        shows_it = any(name.startswith("best_") or (_is_number(value) and value > 1) for name, value in figures)
        return shows_it or bool(_PERCENTAGE_TASKS.match(self.task))

    def _bleu_factor(self, value: float) -> int | str:
        """Return BLEU's factor. The log holds the task's own functions, which often show the library in use."""
        if value > 1 or value == 0:
            return 1
        entries = [entry for entry in self.config.get("metric_list") or [] if "bleu" in str(entry.get("metric"))]
        aggregation = entries[0].get("aggregation") if entries else None
        source = json.dumps([entries, self.config.get("process_results")])
        if aggregation == "bleu" or "sacrebleu" in source:
            return 1
        if _FRACTION_BLEU_TASKS.match(self.task) or re.search(r"load\(\W+bleu\W|nltk", source):
            return 100
        if aggregation is None:
            return 1
        return 100 if aggregation in ("mean", "nanmean") else "a BLEU that may be a fraction or a percentage"


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)
