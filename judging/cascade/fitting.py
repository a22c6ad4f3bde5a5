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
from precog.judging.cascade.file import Cascade, Promise, Tier, files_hash, hashed
from precog.judging.cascade.trials import Performance, Thresholds, TierVerdicts
from precog.judging.cells.cell import Panelist
from precog.judging.cells.confidence import in_row_order, verdict_of
from precog.judging.cells.runner import Outcome
from precog.judging.cells.tally import credit
from precog.judging.cells.usage import Usage
from precog.judging.correction.label_coverage import coverage_of
from precog.judging.correction.verdict_tables import unjudged
from precog.judging.datasets.item_sets import ItemSet
from precog.judging.strategies.cascade import last_confidence
from precog.judging.sweep.studies import Study

_FEWEST_LABELS, _USUAL_FIT, _MOST_CONFIDENCES, _POINTS = 10, 100, 500, 40
_MOST_STOCK_QUESTIONS = 5  # so few are the task itself, and no sample of questions
_MOST_UNKNOWN = 0.1


class CascadeReport(BaseModel):
    """The figures are of the held-out items, and run from 0 to 100."""

    cascade: Cascade
    held_out: int
    performance: Performance
    interval: tuple[float, float] | None
    """95%: of the gain on the last judge or, under a promise of error, of the accuracy."""
    alone: list[Performance]
    """Each judge on everything."""
    curve: list[Performance]
    """As one threshold, for every tier, rises."""
    cost_in: str
    new_calls: int
    warnings: list[str]

    def write(self, path: Path) -> None:
        shown = [p.accuracy for p in [*self.curve, *self.alone, self.performance] if p.accuracy is not None]
        low, high = 5 * ((min(shown) - 1) // 5), min(100, 5 * (max(shown) // 5 + 1))
        most = 25 * (max(p.cost for p in [*self.curve, *self.alone]) // 25 + 1)
        write_page(
            path,
            Path(__file__).parent / "templates" / "cascade.html",
            report=self,
            low=max(low, 0),
            high=high,
            most=most,
        )


def fit_tiers(study: Study, agents: Sequence[Panelist], promise: Promise, held_out: int | None) -> CascadeReport | None:
    """`None` after a dry run. Every tier judges every labelled item."""
    items = study.items
    _check(study, agents, held_out)
    trials, left_out, cost_in = _trials(study, agents, promise)
    if study.caller.offline:
        return None
    absence = f"{len(left_out):,} labelled items, such as {', '.join(left_out[:3])}, are missing from a log"
    if len(trials.clusters) < max(_FEWEST_LABELS, (held_out or 0) + 1):
        raise InputError(f"{items.name}: {absence}, which leaves too few; check the ids")
    fitting, held = _split(trials.clusters, held_out, study.sweep.seed)
    fitted, unseen = trials.on(fitting), trials.on(held)
    fits = fitted.fit(promise)
    thresholds = [fit.threshold for fit in fits]
    seats, tiers = fitted.deciders(thresholds), []
    for seat, (agent, fit) in enumerate(zip(agents, fits, strict=True)):
        reached = np.sort(fitted.confidence[seat, seats >= seat])
        tiers.append(
            Tier(
                judge=agent.judge.label,
                budget=agent.budget,
                threshold=fit.threshold,
                reason=fit.reason,
                settings=hashed(agent.judge.identity()),
                files=files_hash(agent.judge, study.caller),
                prompt=items.prompts.digest(agent.budget.is_quick),
                confidences=[None if np.isnan(c) else c for c in reached[:: 1 + len(reached) // _MOST_CONFIDENCES]],
            )
        )
    performance = unseen.performance(thresholds)
    anyhow = replace(unseen, confidence=np.nan_to_num(unseen.confidence))
    return CascadeReport(
        cascade=Cascade(promise=promise, mode=items.mode.name, dataset=items.name, fitted_on=len(fitting), tiers=tiers),
        held_out=len(held),
        performance=performance,
        interval=_interval(unseen, thresholds, promise),
        alone=[
            anyhow.performance([0 if seat == one else None for seat in range(len(fits))]) for one in range(len(fits))
        ],
        curve=_curve(unseen, promise),
        cost_in=cost_in,
        new_calls=study.caller.allowance.used,
        warnings=[
            *items.warnings,
            *study.warnings,
            *[f"{absence}; they were left out"] * bool(left_out),
            *_doubts(tiers, promise, performance),
        ],
    )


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
    """Give the labelled items that are a random sample of the data set. A promise can rest on no others."""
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
    """With the ids of the items that are left out, and what the costs are in."""
    places, mode = _sampled_places(study.items), study.items.mode
    items = [*map(study.items.item, places)]
    parts = [*map(mode.parts, items)]
    confidence, earned = np.zeros((2, len(agents), len(places)))
    usages, usable = [], np.ones(len(places), dtype=bool)
    for seat, agent in enumerate(agents):
        study.progress.announce(f"{agent.judge.label} judges {len(places):,} labelled items")
        judgments, usage = study.judged(agent, [*itertools.chain(*parts)])
        usages.append(usage)
        remaining = iter(judgments)
        for column, (item, own) in enumerate(zip(items, parts, strict=True)):
            verdict = verdict_of(in_row_order(own, [next(remaining) for _ in own]))
            sure = verdict.confidence
            if seat == len(agents) - 1:
                sure = 1.0 if promise.kind == "loss" else last_confidence(verdict)
            confidence[seat, column] = np.nan if sure is None else sure
            earned[seat, column] = credit(Outcome(0, item, own, verdict.judgments), mode) or 0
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
    """Half are held out, or down to a fifth where that keeps 100 to fit on. A question stays whole where it can."""
    count, random = len(clusters), np.random.default_rng(seed)
    wanted = held_out or min(count // 2, max(count // 5, count - _USUAL_FIT))
    groups = statistics.positions_by_group(clusters.tolist())
    if max(map(len, groups)) > min(wanted, count - wanted) / 2:
        groups = list(np.arange(count)[:, None])
    shuffled = [groups[place] for place in random.permutation(len(groups))]
    cut = int(np.searchsorted(np.cumsum([*map(len, shuffled)]), wanted)) + 1
    return np.concatenate(shuffled[cut:]), np.concatenate(shuffled[:cut])


def _interval(trials: TierVerdicts, thresholds: Thresholds, promise: Promise) -> tuple[float, float] | None:
    earned, clusters = trials.credits(thresholds), trials.clusters
    if not (decided := ~np.isnan(earned)).any():
        return None
    if promise.kind == "loss":
        low, high = statistics.paired_interval(earned - trials.credit[-1], clusters)
    else:
        count = statistics.effective_count(earned[decided] > 0.5, clusters[decided])
        low, high = statistics.wilson_interval(float(earned[decided].mean()), count)
    return round(100 * low, 2), round(100 * high, 2)


def _curve(trials: TierVerdicts, promise: Promise) -> list[Performance]:
    cheap = trials.confidence[:-1][~np.isnan(trials.confidence[:-1])]
    levels = np.unique(np.quantile(cheap, np.linspace(0, 1, _POINTS), method="lower")).tolist() if len(cheap) else []
    tiers = len(trials.cost)
    return [trials.performance([*[level] * (tiers - 1), 0 if promise.kind == "loss" else level]) for level in levels]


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
