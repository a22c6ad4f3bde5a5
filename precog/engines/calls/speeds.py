"""How fast local models have run on this machine, going by their cached replies."""

import json
from collections import defaultdict
from contextlib import closing
from typing import NamedTuple

import numpy as np

from precog.core.settings import home
from precog.core.storage.store import connect, plain_errors
from precog.engines.calls.cache import MIGRATIONS

_RECENT_REPLIES = 5000
_FEWEST_REPLIES = 5
_LOCAL_FINGERPRINTS = ("transformers-", "vllm-")
# How many of a prompt's tokens take as long as one of a reply's. Quick verdicts alone can't tell, and get the first.
_RATIOS = np.array([10, 1, 2, 5, 20, 50, 100])


class Speed(NamedTuple):
    """The seconds that a model takes for each token of a prompt, and for each token of a reply."""

    prompt: float
    completion: float


def measured_speeds() -> dict[str, Speed]:
    """Return the speed of each local model that has run here, by the model's name in its engine."""
    path = home() / "replies.sqlite"
    runs = defaultdict(list)
    if not path.exists():
        return {}
    with plain_errors(path), closing(connect(path, MIGRATIONS)) as database:
        for (stored,) in database.execute("SELECT reply FROM replies ORDER BY rowid DESC LIMIT ?", (_RECENT_REPLIES,)):
            reply = json.loads(stored)
            figures = [reply.get(name) for name in ("prompt_tokens", "completion_tokens", "seconds")]
            if reply.get("model") and str(reply.get("fingerprint")).startswith(_LOCAL_FINGERPRINTS) and all(figures):
                runs[reply["model"]].append(figures)
    return {
        model: _fitted(*np.array(rows, dtype=float).T) for model, rows in runs.items() if len(rows) >= _FEWEST_REPLIES
    }


def _fitted(prompt: np.ndarray, completion: np.ndarray, seconds: np.ndarray) -> Speed:
    """Each ratio is scaled to give the total time. The first stands unless another fits clearly better."""
    work = completion + prompt / _RATIOS[:, None]
    rates = seconds.sum() / work.sum(axis=1)
    errors = ((work * rates[:, None] - seconds) ** 2).sum(axis=1)
    best = int(np.argmin(errors)) if errors.min() < errors[0] / 2 else 0
    return Speed(float(rates[best] / _RATIOS[best]), float(rates[best]))
