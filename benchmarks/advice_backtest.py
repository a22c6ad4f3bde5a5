"""Backtest the planner on families that its fit never saw.

    python benchmarks/advice_backtest.py [--split folds|date|new] [--plot FILE] [--fits FOLDER]

Each held-out family gives one experiment: a task and a metric drawn at random, with one to four of the models that
have a score on it. The planner gets the card and the models' names, and its chances are scored against those scores.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import numpy as np

from precog.core.records import Record
from precog.core.statistics import cluster_interval
from precog.corpus.corpus import Corpus, shipped_corpus
from precog.forecasting.description.texts import quietly
from precog.forecasting.evaluation import splits
from precog.forecasting.evidence.outlook import SEPARATED, is_at_floor, is_saturated
from precog.forecasting.fitting import store as fit_store
from precog.forecasting.fitting.fit import Fit
from precog.forecasting.regression.logits import flipped
from precog.forecasting.session import ForecastSession
from precog.planning.plans.config import Experiment
from precog.planning.plans.costs import PriceList
from precog.planning.plans.designs import Design
from precog.planning.plans.power import items_to_separate_all
from precog.planning.plans.service import assess
from precog.retrieval.embedders import get_embedder

PLANNED_ITEMS = 500


def experiments(corpus: Corpus, held: splits.Fold, random: np.random.Generator) -> Iterator[list[Record]]:
    """Yield an experiment for each held-out family: one record a model, all run in one way, as a plan states."""
    families = {corpus.family_of(record) for record in held.scored}
    runs: dict[str, dict[object, dict[str, Record]]] = defaultdict(lambda: defaultdict(dict))
    for record in corpus.described:
        if (family := corpus.family_of(record)) in families:
            runs[family][record.task, record.metric, record.shots, record.setup].setdefault(record.model, record)
    for family in sorted(runs):
        columns = [list(column.values()) for column in runs[family].values()]
        columns = [column for column in columns if len(column) > 1] or columns
        column = columns[random.integers(len(columns))]
        yield [column[place] for place in random.permutation(len(column))[: random.integers(2, 5)]]


def fit_for(held: splits.Fold, kept: Path | None) -> Fit:
    """Return a fit on the fold's training records, which is kept in the file `kept` between runs."""
    if kept and kept.exists():
        return fit_store.load(kept)
    fit = Fit.on(held.fitted_on, get_embedder(fit_store.current().origin.embedder), "shipped", quietly)
    if kept:
        fit.save(kept)
    return fit


def backtest(split: str, fits: Path | None) -> tuple[dict[str, list], dict[str, list]]:
    """Return rows of a family, a chance and an outcome by event, and whether each task was informative by advice."""
    corpus = shipped_corpus()
    random = np.random.default_rng(0)
    events = defaultdict(list)
    advised = defaultdict(list)
    for number, held in enumerate(splits.rounds(corpus, split)):
        fit = fit_for(held, fits and fits / f"{split}-{number}.npz")
        if ForecastSession(fit).fitted_families & {corpus.family_of(record) for record in held.scored}:
            raise SystemExit(f"{fits}: these fits have seen held-out families, as the corpus has changed; delete them")
        prices = PriceList({}, fit.catalogue)
        for records in experiments(corpus, held, random):
            first = records[0]
            family = corpus.family_of(first)
            experiment = Experiment(
                name="held out",
                description=corpus.tasks[first.task].card,
                models=[record.model for record in records],
                items=PLANNED_ITEMS,
                metric=first.metric,
                shots=first.shots,
                setup=first.setup[:300] or None,
                overrides={"built": corpus.built[first.task].isoformat()} if first.task in corpus.built else {},
            )
            design = Design.of(experiment, ForecastSession(fit))
            plan = assess(design, prices)
            draws = design.prospect().scores
            # The true direction, which the planner may have misread.
            scores = flipped([[record.score] for record in records], corpus.tasks[first.task].lower_is_better)
            saturated = is_saturated(scores)[0]
            at_floor = is_at_floor(scores, design.session.reading.chance)[0]
            events["saturated"].append((family, plan.saturated, saturated))
            events["at the floor"].append((family, plan.at_floor, at_floor))
            for one, other in combinations(range(len(records)), 2):
                chance = np.mean(draws[one] - draws[other] >= SEPARATED)
                events["A beats B by 5 points"].append((family, chance, scores[one, 0] - scores[other, 0] >= SEPARATED))
            if plan.items:
                enough = items_to_separate_all(scores, experiment.correlation)[0] <= PLANNED_ITEMS
                events[f"{PLANNED_ITEMS} items are enough"].append((family, plan.items.enough, enough))
            advised[plan.advice].append(not saturated and not at_floor)
    return events, advised


def columns_of(rows: list) -> tuple[list[str], np.ndarray, np.ndarray]:
    """Return the families, the chances and the outcomes of an event's rows."""
    families, chances, outcomes = zip(*rows, strict=True)
    return list(families), np.array(chances, dtype=float), np.array(outcomes, dtype=float)


def figures(rows: list) -> dict:
    """Return an event's Brier score and skill. The base rate is the rows' own, the best that any constant could do."""
    families, chances, outcomes = columns_of(rows)

    def skill(some: np.ndarray) -> float | None:
        return 1 - np.mean((chances - outcomes)[some] ** 2) / outcomes[some].var() if outcomes[some].var() else None

    return {
        "n": len(rows),
        "base_rate": round(outcomes.mean(), 3),
        "mean_chance": round(chances.mean(), 3),
        "brier": round(np.mean((chances - outcomes) ** 2), 4),
        "brier_of_base_rate": round(outcomes.var(), 4),
        "skill": round(skill(np.arange(len(rows))), 3),
        "skill_interval": [round(end, 3) for end in cluster_interval(skill, families)],
    }


def plot(events: dict[str, list], path: Path) -> None:
    """Draw a reliability plot for each event."""
    from matplotlib.figure import Figure

    from precog.core.statistics import wilson_interval

    figure = Figure(figsize=(3.1 * len(events), 3.4), layout="constrained")
    for place, (event, rows) in enumerate(events.items(), 1):
        _, chances, outcomes = columns_of(rows)
        bins = np.digitize(chances, [0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95])
        axes = figure.add_subplot(1, len(events), place)
        for inside in (bins == number for number in np.unique(bins) if np.sum(bins == number) >= 5):
            x = chances[inside].mean()
            y = outcomes[inside].mean()
            axes.plot([x, x], wilson_interval(y, inside.sum()), color="#1f77b4", linewidth=1)
            axes.scatter(x, y, s=12 + 3 * inside.sum() ** 0.5, color="#1f77b4")
        axes.plot([0, 1], [0, 1], color="0.3", linewidth=0.8)
        axes.axhline(outcomes.mean(), color="0.6", linestyle=":", linewidth=0.8)
        axes.set(title=event, xlabel="forecast chance", aspect="equal")
    figure.axes[0].set_ylabel("how often it happened")
    figure.savefig(path, dpi=100)


def main() -> None:
    """Run the backtest, and print its figures as JSON."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--split", default="folds", choices=["folds", "date", *splits.NEW_SPLITS])
    parser.add_argument("--plot", type=Path, help="a reliability plot to write")
    parser.add_argument("--fits", type=Path, help="a folder that keeps the folds' fits between runs")
    arguments = parser.parse_args()
    events, advised = backtest(arguments.split, arguments.fits)
    if arguments.plot:
        plot(events, arguments.plot)
    informative = {advice: {"n": len(rows), "informative": round(np.mean(rows), 3)} for advice, rows in advised.items()}
    print(json.dumps({"events": {event: figures(rows) for event, rows in events.items()}, "advice": informative}))


if __name__ == "__main__":
    main()
