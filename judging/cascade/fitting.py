"""Fit a cascade on some labelled items, and measure it on the others."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from precog.core import statistics
from precog.core.errors import InputError
from precog.core.io.pages import write_page
from precog.core.statistics import Floats, Ints
from precog.engines.calls.usage import Usage
from precog.judging.cascade.trials import Performance, Thresholds, TierVerdicts
from precog.judging.cells.cell import Panelist
from precog.judging.cells.confidence import item_verdicts
from precog.judging.cells.results import points
from precog.judging.cells.runner import Outcome
from precog.judging.cells.tally import credit
from precog.judging.correction.label_coverage import coverage_of
from precog.judging.correction.verdict_tables import unjudged
from precog.judging.datasets.item_sets import ItemSet
from precog.judging.strategies.cascade_file import Cascade, Promise, Tier, files_hash, hashed
from precog.judging.sweep.studies import Study

_FEWEST_LABELS = 10
_USUAL_FIT = 100
_MOST_CONFIDENCES = 500
_CURVE_POINTS = 40
_ACCURACY_TICK = 5
_COST_TICK = 25
_MOST_STOCK_QUESTIONS = 5  # so few are the task itself, and no sample of questions
_MOST_UNKNOWN = 0.1


class CascadeReport(BaseModel):
    """A fitted cascade, and how it did on the held-out items. The figures run from 0 to 100."""

    cascade: Cascade
    held_out: int
    performance: Performance
    interval: tuple[float, float] | None
    """A 95% interval of the gain on the last judge or, under a promise of error, of the accuracy."""
    alone: list[Performance]
    """The performance of each judge if it decides every item."""
    curve: list[Performance]
    """The performance as one threshold, shared by every tier, rises."""
    cost_in: str
    new_calls: int
    warnings: list[str]

    def write(self, path: Path) -> None:
        """Write an HTML page with the curve of accuracy against cost."""
        plotted = [*self.curve, *self.alone]
        accuracies = [point.accuracy for point in [*plotted, self.performance] if point.accuracy is not None]
        low = max(0, _ACCURACY_TICK * ((min(accuracies) - 1) // _ACCURACY_TICK))
        high = min(100, _ACCURACY_TICK * (max(accuracies) // _ACCURACY_TICK + 1))
        most = _COST_TICK * (max(point.cost for point in plotted) // _COST_TICK + 1)
        template = Path(__file__).parent / "templates" / "cascade.html"
        write_page(path, template, report=self, low=low, high=high, most=most)


def fit_tiers(study: Study, agents: Sequence[Panelist], promise: Promise, held_out: int | None) -> CascadeReport | None:
    """Fit a cascade of these judges that keeps the promise, and measure it on `held_out` other labelled items.

    Every tier judges every labelled item. A dry run returns `None`.
    """
    items = study.items
    _check(study, agents, held_out)
    trials, left_out, cost_in = _trials(study, agents, promise)
    if study.caller.is_dry_run:
        return None
    absence = f"{len(left_out):,} labelled items, such as {', '.join(left_out[:3])}, are missing from a log"
    if len(trials.clusters) < max(_FEWEST_LABELS, (held_out or 0) + 1):
        raise InputError(f"{items.name}: {absence}, which leaves too few; check the ids")
    fitting, held = _split(trials.clusters, held_out, study.sweep.seed)
    fitted = trials.on(fitting)
    unseen = trials.on(held)
    tiers = _fitted_tiers(study, agents, fitted, promise)
    thresholds = [tier.threshold for tier in tiers]
    performance = unseen.performance(thresholds)
    warnings = [*items.warnings, *study.warnings]
    if left_out:
        warnings.append(f"{absence}; they were left out")
    return CascadeReport(
        cascade=Cascade(promise=promise, mode=items.mode.name, dataset=items.name, fitted_on=len(fitting), tiers=tiers),
        held_out=len(held),
        performance=performance,
        interval=_interval(unseen, thresholds, promise),
        alone=[_alone(unseen, seat) for seat in range(len(tiers))],
        curve=_curve(unseen, promise),
        cost_in=cost_in,
        new_calls=study.caller.allowance.used,
        warnings=warnings + _doubts(tiers, promise, performance),
    )


def _fitted_tiers(study: Study, agents: Sequence[Panelist], trials: TierVerdicts, promise: Promise) -> list[Tier]:
    fits = trials.fit(promise)
    deciders = trials.deciders([fit.threshold for fit in fits])
    tiers = []
    for seat, (agent, fit) in enumerate(zip(agents, fits, strict=True)):
        reached = np.sort(trials.confidence[seat, deciders >= seat])
        selection = reached[:: 1 + len(reached) // _MOST_CONFIDENCES]
        tier = Tier(
            judge=agent.judge.label,
            budget=agent.budget,
            threshold=fit.threshold,
            reason=fit.reason,
            settings=hashed(agent.judge.identity()),
            files=files_hash(agent.judge, study.caller),
            prompt=study.items.prompts.digest(agent.budget.is_quick),
            confidences=[None if np.isnan(confidence) else confidence for confidence in selection],
        )
        tiers.append(tier)
    return tiers


def _alone(trials: TierVerdicts, seat: int) -> Performance:
    """Return the performance of one tier that keeps all of its verdicts, even those without a confidence."""
    thresholds = [0 if other == seat else None for other in range(len(trials.cost))]
    return replace(trials, confidence=np.nan_to_num(trials.confidence)).performance(thresholds)


def _check(study: Study, agents: Sequence[Panelist], held_out: int | None) -> None:
    items = study.items
    if len(agents) < 2:
        raise InputError(f"{study.path}: a cascade needs two or more judges; list them, the cheapest first")
    if items.mode.rubric:
        raise InputError(f"{items.name}: scores have no confidence to escalate by; use verdicts or pairs")
    if len(items.labelled) < _FEWEST_LABELS:
        raise InputError(
            f"{items.name}: {len(items.labelled):,} rows have a label, and a cascade needs about 200;"
            " `precog judge correct --draw 200` draws a sample to label"
        )
    if held_out is not None and held_out >= len(items.labelled):
        raise InputError(f"--held-out {held_out:,} leaves none of the {len(items.labelled):,} labelled items; lower it")


def _sampled_places(items: ItemSet) -> list[int]:
    """Return the labelled items that are a random sample of the data set. A promise can rest on no others."""
    places = range(len(items))
    can_judge = np.array([items.can_judge(items.item(place)) for place in places])
    if len(items.labelled) == can_judge.sum():
        return list(items.labelled)
    rows = unjudged(items.source, map(items.item, places), items.mode, items.joined)
    # A judge is asked about the answers that were cut off too.
    coverage = coverage_of(replace(rows, cut_off=np.zeros_like(can_judge)), can_judge)
    usable = coverage.sampled & ~np.isnan(rows.labels)
    known = coverage.covered.sum() / can_judge.sum() * usable.sum() / max(coverage.sampled.sum(), 1)
    if 1 - known > _MOST_UNKNOWN:
        raise InputError(
            f"{items.name}: the labels are no random sample, and say nothing of {1 - known:.0%} of the rows;"
            " label a sample from `precog judge correct --draw 200`, or fit on a data set of the labelled rows alone"
        )
    return [int(place) for place in np.flatnonzero(usable)]


def _trials(study: Study, agents: Sequence[Panelist], promise: Promise) -> tuple[TierVerdicts, list[str], str]:
    """Return every tier's verdicts, the ids of the items that a log lacks, and the unit of the costs."""
    places = _sampled_places(study.items)
    mode = study.items.mode
    items = [study.items.item(place) for place in places]
    parts = [mode.parts(item) for item in items]
    confidence, earned = np.zeros((2, len(agents), len(places)))
    usages = []
    usable = np.ones(len(places), dtype=bool)
    for seat, agent in enumerate(agents):
        study.caller.progress.announce(f"{agent.judge.label} judges {len(places):,} labelled items")
        judgments, usage = study.judged(agent, list(itertools.chain.from_iterable(parts)))
        usages.append(usage)
        for column, verdict in enumerate(item_verdicts(parts, judgments)):
            sure = verdict.confidence
            if seat == len(agents) - 1:
                sure = 1.0 if promise.kind == "loss" else verdict.last_confidence
            confidence[seat, column] = np.nan if sure is None else sure
            earned[seat, column] = credit(Outcome(column, items[column], parts[column], verdict.judgments), mode) or 0
            usable[column] &= any(judgment.status != "not recorded" for judgment in verdict.judgments)
    if untaken := sum(judgment.status in ("too long", "failed") for judgment in judgments):
        study.warnings.append(
            f"{untaken:,} prompts were too long for {agents[-1].judge.label} or refused by it; the promise covers"
            " their items too, and they get no verdict unless an earlier judge is sure"
        )
    cost_in, cost = _costs(usages)
    kept = np.flatnonzero(usable)
    _, clusters = np.unique([hash(items[row].cluster) for row in kept], return_inverse=True)
    if clusters.max(initial=0) < _MOST_STOCK_QUESTIONS:
        clusters = np.arange(len(kept))
    left_out = [items[row].id for row in np.flatnonzero(~usable)]
    return TierVerdicts(confidence[:, kept], earned[:, kept], cost, clusters), left_out, cost_in


def _costs(usages: Sequence[Usage]) -> tuple[str, Floats]:
    if all(usage.price is not None for usage in usages) and usages[-1].price:
        return "price", np.array([usage.price for usage in usages], dtype=float)
    if all(usage.wall_seconds for usage in usages):
        return "seconds", np.array([usage.wall_seconds for usage in usages])
    return "calls to the last judge", np.eye(len(usages))[-1]


def _split(clusters: Ints, held_out: int | None, seed: int) -> tuple[Ints, Ints]:
    """Return the items to fit on, and those that are held out. A question stays whole where it can.

    Half are held out, or as few as a fifth where that keeps 100 to fit on.
    """
    count = len(clusters)
    random = np.random.default_rng(seed)
    wanted = held_out or min(count // 2, max(count // 5, count - _USUAL_FIT))
    groups = statistics.positions_by_group(clusters.tolist())
    if max(map(len, groups)) > min(wanted, count - wanted) / 2:
        groups = list(np.arange(count)[:, None])
    shuffled = [groups[place] for place in random.permutation(len(groups))]
    cut = int(np.searchsorted(np.cumsum([len(group) for group in shuffled]), wanted)) + 1
    return np.concatenate(shuffled[cut:]), np.concatenate(shuffled[:cut])


def _interval(trials: TierVerdicts, thresholds: Thresholds, promise: Promise) -> tuple[float, float] | None:
    earned = trials.credits(thresholds)
    clusters = trials.clusters
    decided = ~np.isnan(earned)
    if not decided.any():
        return None
    if promise.kind == "loss":
        low, high = statistics.paired_interval(earned - trials.credit[-1], clusters)
    else:
        count = statistics.effective_count(earned[decided] > 0.5, clusters[decided])
        low, high = statistics.wilson_interval(float(earned[decided].mean()), count)
    return points(low), points(high)


def _curve(trials: TierVerdicts, promise: Promise) -> list[Performance]:
    cheap = trials.confidence[:-1][~np.isnan(trials.confidence[:-1])]
    if not len(cheap):
        return []
    curve = []
    for level in np.unique(np.quantile(cheap, np.linspace(0, 1, _CURVE_POINTS), method="lower")).tolist():
        thresholds = [level] * len(trials.cost)
        if promise.kind == "loss":
            thresholds[-1] = 0
        curve.append(trials.performance(thresholds))
    return curve


def _doubts(tiers: Sequence[Tier], promise: Promise, performance: Performance) -> list[str]:
    doubts = []
    if all(tier.threshold is None for tier in tiers):
        doubts.append("no threshold is safe for any judge, so the cascade abstains on everything")
    elif all(tier.threshold is None for tier in tiers[:-1]):
        doubts.append(f"no threshold is safe, so everything escalates to {tiers[-1].judge}")
    elif performance.cost >= 100:
        doubts.append(f"the cascade costs more than asking {tiers[-1].judge} about everything; put the cheapest first")
    if promise.kind == "error" and 100 - (performance.accuracy or 100) > 100 * promise.most:
        doubts.append("the held-out error rate is above the promised one; see whether its interval allows for that")
    return doubts
