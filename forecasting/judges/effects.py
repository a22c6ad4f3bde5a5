"""What a persona, a vote or a debate does to a judge's accuracy, going by SLMJury's published scores."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np

from precog.core.settings import shipped_data
from precog.core.tables.reading import Row
from precog.forecasting.regression.logits import to_logit

FILE = "judge_effects.json"
_SHORT_NAMES = {"phi4": "phi4", "phi4r": "phi4reasoning", "phi4rp": "phi4reasoningplus", "phi4mi": "phi4miniinstruct"}


class StrategyEffect(NamedTuple):
    """In logits, over the mean of the judges that take part, each working alone."""

    mean: float
    deviation: float
    pairs: int


def measure_effects(scores: Iterable[Row]) -> dict[str, StrategyEffect]:
    """By persona's name, `persona` for any, `vote` and `debate`."""
    rows = [row for row in scores if row.text("metric") == "accuracy"]
    runs = [dict(pair.split("=", 1) for pair in row.required("prompting").split(";")) for row in rows]
    logits = to_logit([row.number("score") or 0.0 for row in rows])
    alone = {
        (row.required("task_id"), _key(row.required("model")), run["budget"]): logit
        for row, run, logit in zip(rows, runs, logits, strict=True)
        if run["strategy"] == "single"
    }
    changes = defaultdict(list)
    for row, run, logit in zip(rows, runs, logits, strict=True):
        if run["strategy"] == "single" or run["persona"].startswith("mean"):
            continue
        members, budgets = row.required("model").rpartition(":")[2].split("+"), run["budget"].split("+")
        bases = [
            alone[row.required("task_id"), _key(member), _own_budget(member) if len(budgets) > 1 else budgets[0]]
            for member in members
        ]
        names = [run["persona"], "persona"] if run["strategy"] == "persona" else [run["strategy"].split("_")[-1]]
        for name in names:
            changes[name].append(logit - np.mean(bases))
    return {
        name: StrategyEffect(round(float(np.mean(found)), 4), round(float(np.std(found, ddof=1)), 4), len(found))
        for name, found in sorted(changes.items())
    }


def _key(model: str) -> str:
    """Panels name their members in short: `phi4rp-14b-t8192`."""
    name = re.sub(r"-t[\d.]+$", "", model.rpartition("/")[2].lower())
    return _SHORT_NAMES.get(name.partition("-")[0]) or re.sub(r"(?<=b)-instruct|-", "", name)


def _own_budget(member: str) -> str:
    return member.rpartition("-t")[2]


@cache
def shipped_effects() -> dict[str, StrategyEffect]:
    return {name: StrategyEffect(**effect) for name, effect in json.loads((shipped_data() / FILE).read_bytes()).items()}
