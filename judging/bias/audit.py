"""Measure a judge's biases, each as a paired effect."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from precog.core import statistics
from precog.core.errors import InputError, unknown_choice
from precog.core.statistics import Floats
from precog.judging.bias.probes import REWRITING_PROBES, Showing, Unmeasured
from precog.judging.bias.results import BiasEffect, BiasExample, BiasReport, JudgeBiases
from precog.judging.bias.self_preference import is_same_model, self_preference
from precog.judging.cells.cell import Panelist
from precog.judging.cells.confidence import in_row_order
from precog.judging.cells.judgments import Judgment
from precog.judging.cells.tally import as_verdicts
from precog.judging.reports.listings import shortened
from precog.judging.rows.items import author
from precog.judging.sweep.studies import Study

PROBES = ("position", "verbosity", "self-preference", "label-wording", "persona", "injection")
_EXAMPLES = 3
_RISK = 0.05
_TOLERATED_UNREAD = 0.1


@dataclass(frozen=True)
class _Finding:
    """What one probe showed, before the level of its interval is known.

    `moves` has each item's share in the effect, or NaN. `estimate` gives the effect and its interval at a level.
    """

    meaning: str
    moves: Floats
    replies: Mapping[str, Sequence[Sequence[Judgment]]]
    estimate: Callable[[float], tuple[float, float, float]]
    is_paired: bool = True


def audit_biases(study: Study, agents: Sequence[Panelist], probes: Sequence[str], size: int) -> BiasReport:
    """Put the probes, or by default all, to each judge on `size` random items, and return their effects."""
    for name in probes:
        if name not in PROBES:
            raise unknown_choice("probe", name, PROBES)
    places = list(itertools.islice(study.drawn(), size))
    if not places:
        raise InputError(f"{study.items.name}: no row can be judged; see `columns`")
    wanted = [name for name in PROBES if name in probes or not probes]
    judges = []
    for agent in agents:
        effects = _Audit(study, agent, places).effects(wanted)
        judges.append(JudgeBiases(judge=agent.judge.label, budget=agent.budget.tokens, effects=effects))
    unread = [
        f"{judge.judge}, {effect.probe}: {effect.unread:,} items lack a verdict one way or both, and widen the interval"
        for judge in judges
        for effect in judge.effects
        if effect.unread > _TOLERATED_UNREAD * (effect.n + effect.unread)
    ]
    items = study.items
    calls = study.caller.allowance.used
    warnings = list(dict.fromkeys([*items.warnings, *study.warnings, *unread]))
    return BiasReport(dataset=items.name, mode=items.mode.name, judges=judges, new_calls=calls, warnings=warnings)


class _Audit:
    """One judge's probes on the items at these places. A showing that two probes share is asked once."""

    def __init__(self, study: Study, agent: Panelist, places: Sequence[int]) -> None:
        self._study = study
        self._agent = agent
        self._places = places
        self._mode = study.items.mode
        self._items = [*map(study.items.item, places)]
        self._parts = [*map(self._mode.parts, self._items)]
        self._clusters = np.array([hash(item.cluster) for item in self._items])
        self._plain = Showing("as written", agent, study.items)
        self._replies = dict[str, list[list[Judgment]]]()

    def effects(self, probes: Sequence[str]) -> list[BiasEffect]:
        own = {"position": self._position, "self-preference": self._self_preference}
        findings = {}
        reasons = {}
        for name in probes:
            self._study.caller.progress.announce(f"{self._agent.judge.label}: {name}")
            try:
                findings[name] = own[name]() if name in own else self._rewritten(name)
            except Unmeasured as reason:
                reasons[name] = str(reason)
        # Six tests at 95% would accuse a fair judge one time in four.
        level = 1 - _RISK / max(len(findings), 1)
        return [
            self._effect(name, findings[name], level)
            if name in findings
            else BiasEffect(probe=name, unmeasured=reasons[name])
            for name in probes
        ]

    def _ask(self, showing: Showing) -> list[list[Judgment]]:
        """Return, for each item, a judgment of each part as it was shown."""
        if showing.name not in self._replies:
            parts = [*map(showing.changed, itertools.chain(*self._parts))]
            judged = iter(self._study.judged(showing.agent, parts, showing.items)[0])
            self._replies[showing.name] = [[next(judged) for _ in own] for own in self._parts]
        return self._replies[showing.name]

    def _paired(self, meaning: str, moves: Floats, replies: Mapping[str, Sequence[Sequence[Judgment]]]) -> _Finding:
        read = ~np.isnan(moves)
        if not read.any():
            raise Unmeasured("no item has a verdict both ways")

        def estimate(level: float) -> tuple[float, float, float]:
            ends = statistics.paired_interval(moves[read], self._clusters[read], level, min(1 / self._mode.span, 1))
            return float(moves[read].mean()), *ends

        return _Finding(meaning, moves, replies, estimate)

    def _position(self) -> _Finding:
        if self._mode.name != "pairwise":
            raise Unmeasured("only a pair has an order")
        judged = self._ask(self._plain)
        moves = np.array([_values(both).sum() - 1 for both in judged])
        return self._paired("for being shown first", moves, {"as written": judged})

    def _rewritten(self, name: str) -> _Finding:
        if self._agent.judge.is_recorded:
            raise Unmeasured("a recording can't answer new prompts")
        probe = REWRITING_PROBES[name]
        first, second, meaning, counts_a = probe(self._agent, self._study.items, self._study.sweep.personas)
        before = self._ask(first)
        after = self._ask(second)
        moves = []
        for parts, one, other in zip(self._parts, before, after, strict=True):
            signs = [1 if self._mode.name != "pairwise" or counts_a(part) else -1 for part in parts]
            moves.append(np.mean(signs * (_values(other) - _values(one))) / self._mode.span)
        return self._paired(meaning, np.array(moves), {first.name: before, second.name: after})

    def _self_preference(self) -> _Finding:
        sides = ("_a", "_b") if self._mode.name == "pairwise" else ("",)
        authors = [[author(self._study.items.source.row(place), side) for side in sides] for place in self._places]
        own = np.array([[is_same_model(name, self._agent.judge) for name in names] for names in authors])
        if not own.any():
            where = " and ".join(f"student{side}" for side in sides)
            raise Unmeasured(f"no response is known to be the judge's own; name the authors under {where}")
        targets = [np.array([part.target for part in parts], dtype=float) for parts in self._parts]
        if all(np.isnan(target).all() for target in targets):
            raise Unmeasured("it takes labels to tell favour from merit")
        judged = self._ask(self._plain)
        said = [_values(in_row_order(parts, replies)) for parts, replies in zip(self._parts, judged, strict=True)]
        has_authors = [all(names) for names in authors]
        verdicts = np.where(has_authors, self._mean_verdicts(said), np.nan)
        moves, estimate = self_preference(verdicts, self._mean_verdicts(targets), own, self._clusters)
        return _Finding("for its own responses, over others as good", moves, {"as written": judged}, estimate, False)

    def _mean_verdicts(self, values: list[Floats]) -> Floats:
        """Return each item's mean verdict over those of its parts that have one, or NaN."""
        verdicts = [as_verdicts(row, self._mode) for row in values]
        return np.array([np.nan if np.isnan(row).all() else np.nanmean(row) for row in verdicts])

    def _effect(self, name: str, finding: _Finding, level: float) -> BiasEffect:
        effect, low, high = finding.estimate(level)
        moves = finding.moves
        read = ~np.isnan(moves)
        leaning = np.nan_to_num(moves) * (np.sign(effect) or 1)
        by_item = zip(*finding.replies.values(), strict=True)
        lacks_a_verdict = [any(judgment.value is None for judgment in itertools.chain(*ways)) for ways in by_item]
        unread = int(np.sum(~read & lacks_a_verdict))
        # An item without a verdict might have moved all the way in either direction.
        unknown = unread / (unread + int(read.sum()))
        least = (1 - unknown) * low - unknown
        most = (1 - unknown) * high + unknown
        most_moved = np.argsort(-leaning, kind="stable")[:_EXAMPLES]
        return BiasEffect(
            probe=name,
            found=not low <= 0 <= high,
            effect=round(100 * effect, 2),
            interval=(round(100 * least, 2), round(100 * most, 2)),
            changed=round(100 * float(np.mean(moves[read] != 0)), 2) if finding.is_paired else None,
            n=int(read.sum()),
            unread=unread,
            meaning=finding.meaning,
            examples=[self._example(row, finding) for row in most_moved if leaning[row] > 0],
        )

    def _example(self, row: int, finding: _Finding) -> BiasExample:
        item = self._items[row]
        replies = {
            ", ".join(filter(None, [way, part.name])): shortened(judgment.reason) or self._said(judgment)
            for way, judged in finding.replies.items()
            for part, judgment in zip(self._parts[row], judged[row], strict=True)
        }
        return BiasExample(
            id=item.id, texts={name: shortened(text) for name, text in item.texts.items()}, replies=replies
        )

    def _said(self, judgment: Judgment) -> str:
        return judgment.status if judgment.value is None else self._mode.word(judgment.value)


def _values(judgments: Sequence[Judgment]) -> Floats:
    return np.array([judgment.value for judgment in judgments], dtype=float)
