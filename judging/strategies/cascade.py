"""Each judge keeps the verdicts that it is sure of, and passes the rest up. `precog.judging.cascade` fits one."""

import math
from array import array
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from precog.core.errors import InputError
from precog.core.statistics import Floats
from precog.engines.calls.usage import Usage
from precog.judging.cells.cell import Cell, Panelist
from precog.judging.cells.confidence import ItemVerdict, in_row_order, item_verdicts
from precog.judging.cells.cutoffs import centred_on
from precog.judging.cells.judgments import ANSWERED, PENDING, Judgment
from precog.judging.cells.panel import Panel
from precog.judging.cells.results import TierFigures
from precog.judging.cells.strategy import ExtraFigures, Strategy, StrategyScope
from precog.judging.config.sweep_file import located
from precog.judging.prompting.modes import Part
from precog.judging.prompting.prompts import Prompts
from precog.judging.strategies.cascade_file import Cascade, Tier, files_hash, hashed, read_cascade

_REFIT = "fit it again with `precog judge cascade`"
_NO_CONFIDENCE = -1.0
_CRITICAL_GAP = 1.63  # Kolmogorov and Smirnov's critical value, at a level of one in a hundred
_SMALLEST_DRIFT = 0.1


class CascadeStrategy(Strategy):
    """The tiers of a frozen cascade are asked in turn, until one is sure enough."""

    name = "cascade"

    cascade: str
    _frozen: Cascade
    """It is read when the cell is made."""

    @classmethod
    def expanded(cls, value: Any) -> Any:
        if isinstance(value, dict) and not value.get("cascade"):
            raise ValueError("a cascade needs its file; write {cascade: FILE}")
        return value

    def cells(self, scope: StrategyScope) -> Iterator[Cell]:
        items = scope.items
        path = located(self.cascade, scope.folder)
        self._frozen = read_cascade(path)
        tiers = self._frozen.tiers
        if self.judges or self.budgets:
            raise InputError(f"{path} names its own judges and budgets; remove them from its entry")
        if not all(_was_fitted_with(items.prompts, tier) or _is_tuned(items.prompts, tier) for tier in tiers):
            cause = "prompt, criteria or examples" if items.mode.name == self._frozen.mode else "mode"
            raise InputError(
                f"{path} was fitted with another {cause} than {items.name} has; {_REFIT}, or narrow its `datasets`"
            )
        agents = tuple(_panelist(tier, scope, path) for tier in tiers)
        signature: tuple[object, ...] = (self._frozen.promise.kind, [tier.threshold for tier in tiers])
        if any(tier.cutoff for tier in tiers):
            signature += ([tier.cutoff for tier in tiers],)
        yield Cell(items, agents, self, scope.sweep.seed, variant=self.cascade, signature=signature)

    def judge_items(self, panel: Panel, items: Sequence[Sequence[Part]]) -> list[Judgment]:
        decided: dict[int, list[Judgment]] = {}
        trails: list[list[float | None]] = [[] for _ in items]
        for seat, (tier, agent) in enumerate(zip(self._frozen.tiers, panel.cell.agents, strict=True)):
            rows = [row for row in range(len(items)) if row not in decided]
            waiting = [items[row] for row in rows]
            verdicts = []
            if waiting and tier.threshold is not None:
                judgments = panel.ask_alone(agent, list(chain.from_iterable(waiting)))
                mode = panel.cell.items.mode
                verdicts = item_verdicts(waiting, [centred_on(tier.cutoff, judgment, mode) for judgment in judgments])
            for row, verdict in zip_longest(rows, verdicts):
                trails[row].append(verdict.confidence if verdict else None)
                if verdict and self._ends_at(seat, verdict):
                    decided[row] = in_row_order(items[row], verdict.judgments)
                elif verdict:
                    panel.usage.excuse(verdict.refusals)
        unsure = Judgment("abstained", reason="No judge was sure enough.")
        return [
            judgment._replace(trail=tuple(trails[row]))
            for row, parts in enumerate(items)
            for judgment in decided.get(row) or [unsure] * len(parts)
        ]

    def _ends_at(self, seat: int, verdict: ItemVerdict) -> bool:
        tier = self._frozen.tiers[seat]
        is_last = seat == len(self._frozen.tiers) - 1
        # A call that is still to be made holds its item back, or a stop would send the rest to the dearest judge.
        if verdict.is_pending:
            return is_last or not verdict.is_only_refused
        if not is_last:
            return tier.keeps(verdict.confidence)
        return self._frozen.promise.kind == "loss" or tier.keeps(verdict.last_confidence)

    def planned_calls(self, cell: Cell) -> tuple[Sequence[Panelist], int]:
        seats = zip(cell.agents, self._frozen.tiers, strict=True)
        asked = [agent for agent, tier in seats if tier.threshold is not None]
        return asked[:1], len(asked[1:])

    def forecast_agents(self, cell: Cell) -> Sequence[Panelist]:
        return cell.agents[-1:]  # a cascade is fitted to do about as well as its last judge

    def extra_figures(self, cell: Cell) -> ExtraFigures:
        return _TierTally(cell, self._frozen.tiers)

    def extra_columns(self, cell: Cell, judgments: list[Judgment]) -> dict[str, Any]:
        last_asked = cell.agents[len(judgments[0].trail) - 1]
        return {"decided_by": last_asked.judge.label if ItemVerdict(judgments, None).is_read else None}

    def files(self) -> list[str]:
        return [self.cascade]


def _panelist(tier: Tier, scope: StrategyScope, path: Path) -> Panelist:
    """Find the sweep's judge for a tier. A judge is known by its settings, so it may have another name here."""
    alike = [judge for judge in scope.sweep.judges if hashed(judge.identity()) == tier.settings]
    if not alike:
        fix = "; list it under `judges`"
        if any(judge.label == tier.judge for judge in scope.sweep.judges):
            fix = ", whose model, address or settings differ here; restore them"
        raise InputError(f"{path} was fitted with the judge {tier.judge}{fix}, or {_REFIT}")
    judge = next((judge for judge in alike if judge.label == tier.judge), alike[0])
    if tier.files and files_hash(judge, scope.caller) not in ("", tier.files):
        raise InputError(f"{path} was fitted with another version of the files of {judge.label}; {_REFIT}")
    return Panelist(judge, tier.budget, untuned=not _is_tuned(scope.items.prompts, tier))


def _was_fitted_with(prompts: Prompts, tier: Tier) -> bool:
    return tier.prompt == prompts.digest(tier.budget.is_quick)


def _is_tuned(prompts: Prompts, tier: Tier) -> bool:
    return prompts.tuned is not None and _was_fitted_with(prompts.tuned, tier)


class _TierTally(ExtraFigures):
    """It counts what each tier decides, and checks that the tier is as sure as it was when it was fitted."""

    def __init__(self, cell: Cell, tiers: list[Tier]) -> None:
        self._cell = cell
        self._tiers = tiers
        self._confidences = [array("d") for _ in tiers]
        self._decided = [0] * len(tiers)

    def add(self, judgments: list[Judgment]) -> None:
        trail = judgments[0].trail
        statuses = {judgment.status for judgment in judgments}
        if statuses.intersection(PENDING):
            trail = trail[:-1]
        elif trail and statuses.intersection(ANSWERED):
            self._decided[len(trail) - 1] += 1
        for seat, confidence in enumerate(trail):
            if self._tiers[seat].threshold is not None:
                self._confidences[seat].append(_NO_CONFIDENCE if confidence is None else confidence)

    def figures(self, usage: Usage) -> dict[str, Any]:
        dataset = self._cell.items.name
        figures = []
        warnings = []
        if usage.excused:
            warnings.append(
                f"{dataset}: {usage.excused:,} calls were refused, and their items escalated ({usage.first_refusal})"
            )
        for seat, tier in enumerate(self._tiers):
            judge = self._cell.agents[seat].judge.label
            fitted = np.array([_NO_CONFIDENCE if confidence is None else confidence for confidence in tier.confidences])
            seen = np.array(self._confidences[seat])
            # A tier that keeps everything makes no use of its confidence.
            drifted = bool(tier.threshold) and _has_drifted(fitted, seen)
            decided = self._decided[seat]
            figures.append(
                TierFigures(judge=judge, threshold=tier.threshold, asked=len(seen), decided=decided, drifted=drifted)
            )
            if drifted:
                warnings.append(
                    f"{dataset}: the confidences of {judge} have drifted, from {_described(fitted, tier)} when fitted"
                    f" to {_described(seen, tier)}; the cascade's promise may not hold, so label some of these items"
                    " and fit it again"
                )
        return {"tiers": figures, "warnings": warnings}


def _has_drifted(fitted: Floats, seen: Floats) -> bool:
    """Say whether the largest gap between the two distributions is both significant and large."""
    from scipy.stats import ks_2samp

    if not len(fitted) or not len(seen):
        return False
    by_chance = _CRITICAL_GAP * math.sqrt(1 / len(fitted) + 1 / len(seen))
    return float(ks_2samp(fitted, seen, method="asymp").statistic) > max(by_chance, _SMALLEST_DRIFT)


def _described(confidences: Floats, tier: Tier) -> str:
    known = confidences[confidences != _NO_CONFIDENCE]
    if not len(known):
        return "none given"
    return f"a median of {np.median(known):.3g} ({np.mean(confidences >= (tier.threshold or 0)):.0%} sure enough)"
