"""Fit a cascade on some labelled items, and measure it on the others."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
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
from precog.judging.cells.cutoffs import Cutoffs, centred_on, fit_cutoffs
from precog.judging.cells.judgments import Judgment
from precog.judging.cells.results import points
from precog.judging.cells.runner import Outcome
from precog.judging.cells.tally import credit
from precog.judging.correction.label_coverage import coverage_of
from precog.judging.correction.verdict_tables import unjudged
from precog.judging.datasets.item_sets import ItemSet
from precog.judging.prompting.modes import Mode
from precog.judging.rows.items import Item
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
    judged = _judged(study, agents)
    left_out = judged.left_out
    if study.caller.is_dry_run:
        return None
    absence = f"{len(left_out):,} labelled items, such as {', '.join(left_out[:3])}, are missing from a log"
    if len(judged.items) < max(_FEWEST_LABELS, (held_out or 0) + 1):
        raise InputError(f"{items.name}: {absence}, which leaves too few; check the ids")
    fitting, held = _split(judged.clusters(), held_out, study.sweep.seed)
    cutoffs = judged.cutoffs(fitting, items.mode)
    trials = _trials(judged, cutoffs, items.mode, promise)
    fitted = trials.on(fitting)
    unseen = trials.on(held)
    tiers = _fitted_tiers(study, agents, fitted, cutoffs, promise)
    cost_in, _ = _costs(judged.usages)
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


def _fitted_tiers(
    study: Study, agents: Sequence[Panelist], trials: TierVerdicts, cutoffs: Sequence[Cutoffs | None], promise: Promise
) -> list[Tier]:
    fits = trials.fit(promise)
    deciders = trials.deciders([fit.threshold for fit in fits])
    tiers = []
    for seat, (agent, fit, own) in enumerate(zip(agents, fits, cutoffs, strict=True)):
        reached = np.sort(trials.confidence[seat, deciders >= seat])
        selection = reached[:: 1 + len(reached) // _MOST_CONFIDENCES]
        tier = Tier(
            judge=agent.judge.label,
            budget=agent.budget,
            threshold=fit.threshold,
            reason=fit.reason,
            cutoff=own.overall if own else None,
            settings=hashed(agent.judge.identity()),
            files=files_hash(agent.judge, study.caller),
            prompt=study.cell(agent).prompts_of(agent).digest(agent.budget.is_quick),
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


@dataclass(frozen=True)
class _Judged:
    """The labelled items that every tier has judged."""

    items: list[Item]
    judgments: list[list[list[Judgment]]]
    """For each tier and each item, the judgments of the item's parts as they were shown."""
    usages: list[Usage]
    left_out: list[str]
    """The ids of the other items, which a log lacks."""

    def clusters(self) -> Ints:
        """Return a number for each item, which those share that may be right or wrong together."""
        _, clusters = np.unique([hash(item.cluster) for item in self.items], return_inverse=True)
        return np.arange(len(clusters)) if clusters.max(initial=0) < _MOST_STOCK_QUESTIONS else clusters

    def cutoffs(self, fitting: Ints, mode: Mode) -> list[Cutoffs | None]:
        """Return each tier's cutoffs, fitted on these of the items alone."""
        items = [self.items[row] for row in fitting]
        return [fit_cutoffs(items, mode, [tier[row] for row in fitting]) for tier in self.judgments]


def _judged(study: Study, agents: Sequence[Panelist]) -> _Judged:
    items = [study.items.item(place) for place in _sampled_places(study.items)]
    parts = [study.items.mode.parts(item) for item in items]
    tiers = []
    usages = []
    for agent in agents:
        study.caller.progress.announce(f"{agent.judge.label} judges {len(items):,} labelled items")
        judgments, usage = study.judged(agent, list(itertools.chain.from_iterable(parts)))
        remaining = iter(judgments)
        tiers.append([[next(remaining) for _ in own] for own in parts])
        usages.append(usage)
    if untaken := sum(judgment.status in ("too long", "failed") for judgment in judgments):
        study.warnings.append(
            f"{untaken:,} prompts were too long for {agents[-1].judge.label} or refused by it; the promise covers"
            " their items too, and they get no verdict unless an earlier judge is sure"
        )
    usable = [
        all(any(judgment.status != "not recorded" for judgment in tier[row]) for tier in tiers)
        for row in range(len(items))
    ]
    return _Judged(
        items=list(itertools.compress(items, usable)),
        judgments=[list(itertools.compress(tier, usable)) for tier in tiers],
        usages=usages,
        left_out=[item.id for item, is_usable in zip(items, usable, strict=True) if not is_usable],
    )


def _trials(judged: _Judged, cutoffs: Sequence[Cutoffs | None], mode: Mode, promise: Promise) -> TierVerdicts:
    """Return every tier's confidence and credit for each item, under its cutoffs."""
    confidence, earned = np.zeros((2, len(cutoffs), len(judged.items)))
    for column, item in enumerate(judged.items):
        parts = mode.parts(item)
        for seat, own in enumerate(cutoffs):
            cutoff = own.of(item) if own else None
            shown = [centred_on(cutoff, judgment, mode) for judgment in judged.judgments[seat][column]]
            (verdict,) = item_verdicts([parts], shown)
            sure = verdict.confidence
            if seat == len(cutoffs) - 1:
                sure = 1.0 if promise.kind == "loss" else verdict.last_confidence
            confidence[seat, column] = np.nan if sure is None else sure
            earned[seat, column] = credit(Outcome(column, item, parts, verdict.judgments), mode) or 0
    _, cost = _costs(judged.usages)
    return TierVerdicts(confidence, earned, cost, judged.clusters())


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
