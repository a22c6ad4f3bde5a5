"""From an audit's repeats to its agreements, its noise and its gates."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from precog.core.statistics import Flags, wilson_interval
from precog.judging.config.gates import Gates
from precog.judging.reliability.agreement import (
    AGGREGATES,
    RANKING_MEASURES,
    SEPARATION,
    AgreementMeasures,
    Pairs,
    Repeat,
)
from precog.judging.reliability.identity import Identity
from precog.judging.reliability.results import Agreement, GateResult, Noise
from precog.judging.reliability.rounds import IDLE, LATER, LOAD, AuditRound

_USUAL_GAP, _OFTEN_ENOUGH = 1.0, 0.9


@dataclass(frozen=True)
class Readings:
    yardstick: AgreementMeasures
    repeats: Mapping[AuditRound, Repeat]
    questions: int
    """In the whole data set."""

    @classmethod
    def of(
        cls, yardstick: AgreementMeasures, repeats: Mapping[AuditRound, Repeat], kept: Flags, questions: int
    ) -> "Readings":
        """Of the `kept` columns alone."""
        groups = np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1)[yardstick.groups]
        yardstick = replace(yardstick, groups=groups[(groups >= 0).sum(axis=1) > 1])
        return cls(yardstick, {round_: repeat[:, kept] for round_, repeat in repeats.items()}, questions)

    def _under(self, *conditions: str) -> list[Repeat]:
        return [repeat for round_, repeat in self.repeats.items() if round_.condition in conditions]

    @cached_property
    def _pairs(self) -> dict[str, Pairs]:
        """Load is also compared with idle, and the last replay only with idle, so that a steady shift shows."""
        idle, load = self._under(IDLE), self._under(LOAD)
        pairs = {
            "recorded": [*itertools.combinations(self._under("recorded"), 2)],
            IDLE: [*itertools.combinations(idle, 2)],
            LOAD: [*itertools.combinations(load, 2), *itertools.product(idle, load)],
            LATER: [*itertools.product(idle, self._under(LATER)[-1:])],
        }
        return {condition: own for condition, own in pairs.items() if own}

    @cached_property
    def agreements(self) -> list[Agreement]:
        found = []
        for measure, (condition, pairs) in itertools.product(self.yardstick.measures, self._pairs.items()):
            units = self.yardstick.agreement(measure, pairs)
            value, floor = float(units.mean()), -1 if measure == "rank_correlation" else 0
            # Wilson's interval is the widest that a mean of shares can need.
            ends = floor + (1 - floor) * np.array(wilson_interval((value - floor) / (1 - floor), len(units)))
            low, high = np.round(ends, 4).tolist()
            found.append(
                Agreement(
                    measure=measure, condition=condition, value=round(value, 4), interval=(low, high), n=len(units)
                )
            )
        return found

    @property
    def readable(self) -> float:
        return round(float(np.mean([~np.isnan(repeat[0]) for repeat in self.repeats.values()])), 4)

    def noise(self, wanted_gap: float | None) -> Noise:
        repeats, wanted = list(self.repeats.values()), wanted_gap or _USUAL_GAP
        floor, finest = self.yardstick.noise(repeats), self.yardstick.noise(repeats, finest=True)
        score_gap = None if floor is None else SEPARATION * floor / math.sqrt(self.questions)
        item_gap = None if finest is None else SEPARATION * finest
        gaps = self.yardstick.true_gaps(repeats) if len(self.yardstick.groups) else np.array([])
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
        measures = ("verdict_agreement", "score_agreement", *RANKING_MEASURES)
        results = [self._agreement_gate(name, least) for name in measures if (least := getattr(gates, name))]
        if gates.resolves:
            noise = self.noise(gates.resolves)
            passed = noise.score_gap is not None and noise.score_gap <= gates.resolves
            result = _fixed("resolves", gates.resolves, noise.score_gap, passed)
            needed = noise.repeats_needed
            results.append(result.model_copy(update={"reachable": needed is not None, "repeats_needed": needed}))
        if gates.readable:
            results.append(_fixed("readable", gates.readable, self.readable, self.readable >= gates.readable))
        if gates.identity:
            results.append(_fixed("identity", gates.identity, identity.level, identity.level >= gates.identity))
        for name in gates.honours:
            results.append(_fixed(name, "honoured", found := identity.parameters[name], found == "honoured"))
        return results

    def _agreement_gate(self, measure: str, least: float) -> GateResult:
        if not (own := [agreement for agreement in self.agreements if agreement.measure == measure]):
            return _fixed(measure, least, None, False)
        worst = min(own, key=lambda agreement: agreement.value)
        repeats = list({id(repeat): repeat for pair in self._pairs[worst.condition] for repeat in pair}.values())

        def rate(calls: int = 1, degraded: bool = False) -> float:
            return self.yardstick.pass_rate(measure, least, repeats, calls, degraded)

        passed, needed = (
            worst.value >= least,
            next((calls for calls in AGGREGATES if rate(calls) >= _OFTEN_ENOUGH), None),
        )
        return GateResult(
            gate=measure,
            wanted=least,
            found=worst.value,
            condition=worst.condition,
            passed=passed,
            reachable=passed or needed is not None,
            repeats_needed=needed,
            pass_rate=rate(),
            degraded_pass_rate=rate(degraded=True),
        )


def _fixed(gate: str, wanted: float | str, found: float | str | None, passed: bool) -> GateResult:
    """No number of repeats changes it."""
    return GateResult(gate=gate, wanted=wanted, found=found, passed=passed, reachable=passed)


def _rounded(figure: float | np.floating | None) -> float | None:
    return None if figure is None else round(float(figure), 4)
