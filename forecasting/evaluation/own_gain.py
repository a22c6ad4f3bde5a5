"""Whether a user's imports improve the forecasts of their own families."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from pydantic import BaseModel

from precog.core.statistics import Floats, cluster_interval
from precog.corpus.corpus import Corpus, shipped_corpus
from precog.forecasting.description.texts import Report
from precog.forecasting.evaluation.splits import Fold
from precog.forecasting.evaluation.trials import Trial, answered, request_for, trial_of
from precog.forecasting.fitting import store as fit_store
from precog.forecasting.fitting.fit import Fit
from precog.retrieval.embedders import get_embedder

SHIPPED_ALONE = "from the shipped corpus alone"
# With fewer families than this, the gain gets no interval.
_FEWEST_FAMILIES = 5
# Two descriptions are variants of one task if they have more than this share of their words in common.
_SHARED_WORDS = 0.7


class Gain(BaseModel):
    """The fall in MAE, on the user's held-out families, that their other imports bring."""

    points: float
    interval: tuple[float, float] | None
    """The 95% bootstrap interval over families, or `None` where they are too few."""
    families: int

    def __str__(self) -> str:
        change = f"Your imports {'lower' if self.points >= 0 else 'raise'} the error by {abs(self.points):.1f} points"
        if self.interval is None:
            return f"{change}, but {self.families} families are too few to tell that from chance."
        low, high = self.interval
        doubt = ", which may be chance" if low <= 0 <= high else ""
        return f"{change} (95% interval of the gain: {low:.1f} to {high:.1f}){doubt}."


def with_variants_joined(corpus: Corpus) -> Corpus:
    """Put imported tasks whose descriptions are nearly the same in one family, so that they are held out together."""
    shipped = shipped_corpus().tasks
    shipped_families = {task.family for task in shipped.values()}
    cards = {(task.family, task.card) for key, task in corpus.tasks.items() if task.card and key not in shipped}
    words = [(family, set(re.findall(r"[^\W\d]+", card.casefold()))) for family, card in sorted(cards)]
    joined = {family: family for family, _ in cards}
    for (one, its_words), (other, other_words) in itertools.combinations(words, 2):
        if joined[one] == joined[other] or len(its_words & other_words) <= _SHARED_WORDS * len(its_words | other_words):
            continue
        # A shipped family keeps its name, by which its shipped records are held out too.
        kept, dropped = sorted((joined[one], joined[other]), key=lambda family: family not in shipped_families)
        if dropped not in shipped_families:
            joined = {family: kept if group == dropped else group for family, group in joined.items()}
    tasks = {key: replace(task, family=joined.get(task.family, task.family)) for key, task in corpus.tasks.items()}
    return replace(corpus, tasks=tasks)


def without_imports(corpus: Corpus, rounds: Sequence[Fold], report: Report) -> list[Trial]:
    """Return trials of the held-out records of these folds, in order, forecast as they were before any import."""
    records = [record for held in rounds for record in held.scored]
    fit = fit_store.load(fit_store.shipped_path())
    shipped = shipped_corpus()
    seen = {corpus.family_of(record) for record in records} & {task.family for task in shipped.tasks.values()}
    if seen:
        fit = Fit.on(shipped.without_families(seen), get_embedder(fit.origin.embedder), "shipped", report)
    requests = [request_for(record, corpus.tasks[record.task].card or "") for record in records]
    sessions = answered(fit, "default", requests, report)
    return [
        trial_of(SHIPPED_ALONE, record, corpus, session, session.predictions[0])
        for record, session in zip(records, sessions, strict=True)
    ]


def gain_in(trials: Sequence[Trial]) -> Gain | None:
    """Return how much the default forecaster gains over `without_imports`, or `None` if either was not tried."""
    before = [trial for trial in trials if trial.variant == SHIPPED_ALONE]
    after = [trial for trial in trials if trial.variant == "default"]
    if not before or not after:
        return None
    gains = _errors(before) - _errors(after)
    families = [trial.family for trial in after]
    enough = len(set(families)) >= _FEWEST_FAMILIES
    interval = cluster_interval(lambda rows: float(gains[rows].mean()), families) if enough else None
    return Gain(points=float(gains.mean()), interval=interval, families=len(set(families)))


def _errors(trials: Sequence[Trial]) -> Floats:
    return np.array([abs(trial.prediction.score - trial.measured) for trial in trials])
