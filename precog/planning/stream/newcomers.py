"""Learn, without a refit, how strong the models are that the fit has no scores of."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from scipy.special import expit, logit

from precog.core.storage.ledger import Entry

# A model's first paper moves it halfway to what that paper suggests.
_PAPERS_OF_THE_PRIOR = 1
# Scores are kept this far from 0 and 100, where their log odds have no end.
_MARGIN = 2


def _log_odds(score: float) -> float:
    return float(logit((score + _MARGIN) / (100 + 2 * _MARGIN)))


def shifted(score: float, shift: float) -> float:
    """Return a score from 0 to 100, moved by `shift` in log odds."""
    moved = float(expit(_log_odds(score) + shift)) * (100 + 2 * _MARGIN) - _MARGIN
    return round(min(max(moved, 0), 100), 1) if shift else score


def shifts_from(settled: Sequence[Entry]) -> dict[str, float]:
    """Return by how much each new model has beaten its forecasts, in log odds, by the name that `newcomer` gives it.

    A model is measured against the known models of the same task, so that a task's hardness is not put down to it.
    """
    by_task = defaultdict(list)
    for entry in settled:
        surprise = _log_odds(entry.measured or 0) - _log_odds(entry.score) + entry.details.get("shift", 0)
        task = (entry.details["paper"], entry.name, entry.metric, entry.setup)
        by_task[task].append((entry.details.get("newcomer"), surprise))
    leads: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for (paper, *_), surprises in by_task.items():
        of_known = [surprise for newcomer, surprise in surprises if not newcomer]
        for newcomer, surprise in surprises:
            if newcomer and of_known:
                leads[newcomer][paper].append(surprise - fmean(of_known))
    return {
        newcomer: sum(map(fmean, by_paper.values())) / (len(by_paper) + _PAPERS_OF_THE_PRIOR)
        for newcomer, by_paper in leads.items()
    }
