"""Turn an audit's repeats into its agreements, its noise and the results of its gates."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

import numpy as np

from precog.core.statistics import Flags, wilson_interval
from precog.judging.config.gates import Gates
from precog.judging.reliability.agreement import (
    AGGREGATES,
    RANKING_MEASURES,
    SEPARATION,
    STATED,
    AgreementMeasures,
    Pairs,
    Repeat,
)
from precog.judging.reliability.identity import Identity
from precog.judging.reliability.results import Agreement, GateResult, Noise
from precog.judging.reliability.rounds import IDLE, LATER, LOAD, AuditRound

_USUAL_GAP = 1.0
_OFTEN_ENOUGH = 0.9


@dataclass(frozen=True)
class Readings:
    """What a judge said in each round of an audit, and the figures that follow from it."""

    measures: AgreementMeasures
    repeats: Mapping[AuditRound, Repeat]
    questions: int
    """In the whole data set."""

    @classmethod
    def of(
        cls, measures: AgreementMeasures, repeats: Mapping[AuditRound, Repeat], kept: Flags, questions: int
    ) -> "Readings":
        """Return the readings of the `kept` questions alone. A group that is left with one candidate is dropped."""
        new_columns = np.where(kept, np.cumsum(kept) - 1, -1)
        groups = np.where(measures.groups >= 0, new_columns[measures.groups], -1)
        measures = replace(measures, groups=groups[(groups >= 0).sum(axis=1) > 1])
        return cls(measures, {round_: repeat[:, kept] for round_, repeat in repeats.items()}, questions)

    def _under(self, condition: str) -> list[Repeat]:
        return [repeat for round_, repeat in self.repeats.items() if round_.condition == condition]

    @cached_property
    def _pairs(self) -> dict[str, Pairs]:
        """The pairs of repeats that are compared under each condition.

        Load is also compared with idle, and the last replay only with idle, so that a steady shift shows.
        """
        idle = self._under(IDLE)
        load = self._under(LOAD)
        pairs = {
            "recorded": [*itertools.combinations(self._under("recorded"), 2)],
            IDLE: [*itertools.combinations(idle, 2)],
            LOAD: [*itertools.combinations(load, 2), *itertools.product(idle, load)],
            LATER: [*itertools.product(idle, self._under(LATER)[-1:])],
        }
        return {condition: own for condition, own in pairs.items() if own}

    @cached_property
    def agreements(self) -> list[Agreement]:
        """Each measure of agreement under each condition, with its interval."""
        found = []
        for measure, (condition, pairs) in itertools.product(self.measures.names, self._pairs.items()):
            units = self.measures.agreement(measure, pairs)
            value = float(units.mean())
            floor = -1 if measure == "rank_correlation" else 0
            # Wilson's interval is the widest that a mean of shares can need.
            ends = floor + (1 - floor) * np.array(wilson_interval((value - floor) / (1 - floor), len(units)))
            interval = tuple(np.round(ends, 4).tolist())
            value = round(value, 4)
            found.append(Agreement(measure=measure, condition=condition, value=value, interval=interval, n=len(units)))
        return found

    @property
    def readable(self) -> float:
        """The share of the replies that have a verdict."""
        return round(float(np.mean([~np.isnan(repeat[STATED]) for repeat in self.repeats.values()])), 4)

    def noise(self, wanted_gap: float | None) -> Noise:
        """Return the noise of one reading, and the gaps between items and between scores that stand clear of it."""
        repeats = list(self.repeats.values())
        wanted = wanted_gap or _USUAL_GAP
        floor = self.measures.noise(repeats)
        finest = self.measures.noise(repeats, finest=True)
        score_gap = None if floor is None else SEPARATION * floor / math.sqrt(self.questions)
        item_gap = None if finest is None else SEPARATION * finest
        gaps = self.measures.true_gaps(repeats) if len(self.measures.groups) else np.array([])
        return Noise(
            floor=_rounded(floor),
            item_gap=_rounded(item_gap),
            score_gap=_rounded(score_gap),
            wanted_gap=wanted,
            repeats_needed=None if score_gap is None else max(1, math.ceil((score_gap / wanted) ** 2)),
            median_gap=_rounded(np.median(gaps)) if len(gaps) else None,
            tied=_rounded(np.mean(gaps == 0)) if len(gaps) else None,
            below_resolution=_rounded(np.mean(gaps <= (item_gap or 0))) if len(gaps) else None,
        )

    def gate_results(self, gates: Gates, identity: Identity) -> list[GateResult]:
        """Return the result of each gate that is set. A gate whose figure is unmeasured fails."""
        measures = ("verdict_agreement", "score_agreement", *RANKING_MEASURES)
        results = [self._agreement_gate(name, least) for name in measures if (least := getattr(gates, name))]
        if gates.resolves:
            noise = self.noise(gates.resolves)
            passed = noise.score_gap is not None and noise.score_gap <= gates.resolves
            result = _fixed("resolves", gates.resolves, noise.score_gap, passed)
            result.repeats_needed = noise.repeats_needed
            result.reachable = noise.repeats_needed is not None
            results.append(result)
        if gates.readable:
            results.append(_fixed("readable", gates.readable, self.readable, self.readable >= gates.readable))
        if gates.identity:
            results.append(_fixed("identity", gates.identity, identity.level, identity.level >= gates.identity))
        for name in gates.honours:
            found = identity.parameters[name]
            results.append(_fixed(name, "honoured", found, found == "honoured"))
        return results

    def _agreement_gate(self, measure: str, least: float) -> GateResult:
        own = [agreement for agreement in self.agreements if agreement.measure == measure]
        if not own:
            return _fixed(measure, least, None, False)
        worst = min(own, key=lambda agreement: agreement.value)
        repeats = list({id(repeat): repeat for pair in self._pairs[worst.condition] for repeat in pair}.values())
        rate = cache(partial(self.measures.pass_rate, measure, least, repeats))
        passed = worst.value >= least
        needed = next((calls for calls in AGGREGATES if rate(calls) >= _OFTEN_ENOUGH), None)
        return GateResult(
            gate=measure,
            wanted=least,
            found=worst.value,
            condition=worst.condition,
            passed=passed,
            reachable=passed or needed is not None,
            repeats_needed=needed,
            pass_rate=rate(1),
            degraded_pass_rate=rate(degraded=True),
        )


def _fixed(gate: str, wanted: float | str, found: float | str | None, passed: bool) -> GateResult:
    """Return the result of a gate that no number of repeats would change."""
    return GateResult(gate=gate, wanted=wanted, found=found, passed=passed, reachable=passed)


def _rounded(figure: float | np.floating | None) -> float | None:
    return None if figure is None else round(float(figure), 4)
