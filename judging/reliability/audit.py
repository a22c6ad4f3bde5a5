"""Measure whether a judge agrees with itself, and hold it to gates that were frozen beforehand."""

import hashlib
import itertools
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from precog.core.errors import InputError
from precog.core.statistics import Ints, positions_by_group
from precog.core.storage import audit_ledger
from precog.core.storage.store import kept_open
from precog.core.tables.writing import write_table
from precog.engines.calls.usage import Usage
from precog.engines.protocol import Reply, Request
from precog.judging.cells.cell import Panelist
from precog.judging.cells.judgments import Judgment, judgment_of
from precog.judging.config.gates import AuditPlan
from precog.judging.prompting.modes import Part
from precog.judging.reliability.agreement import RANKING_MEASURES, AgreementMeasures, Repeat
from precog.judging.reliability.checklist import checklist
from precog.judging.reliability.figures import Readings
from precog.judging.reliability.identity import identity_of
from precog.judging.reliability.results import AuditReport, JudgeAudit, RunHealth
from precog.judging.reliability.rounds import LATER, PARAMETERS, AuditRound, AuditRounds
from precog.judging.sweep.studies import Study

_MOST_CANDIDATES = 10
# With more questions than this share of the items, too few answers have a rival to be ranked against.
_MOST_QUESTIONS_AN_ITEM = 0.75
_TOLERATED_DEGRADED_PASS_RATE = 0.1
_MOST_MODELS_NAMED = 3
_LOG_COLUMNS = ("audit", "judge", "round", "position", "made", "request_sha256", "reply_sha256", "request", "reply")


def audit_judges(study: Study, agents: Sequence[Panelist], plan: AuditPlan, fresh: bool) -> AuditReport | None:
    """Run or resume each judge's audit, and return the report, or `None` after a dry run.

    Every judge's plan is checked before the first call to any. With `fresh`, a new attempt begins.
    """
    parts, groups, items = _sample(study, plan.items)
    measures = AgreementMeasures(study.items.mode, groups, plan.band)
    for gate in ("score_agreement", *RANKING_MEASURES):
        if getattr(plan.gates, gate) and gate not in measures.names:
            raise InputError(
                f"gates, {gate}: {study.items.name} is judged in {measures.mode.name} mode, which has none; remove it"
            )
    judges = []
    rounds_by_judge = [AuditRounds(study, agent, parts, plan, fresh) for agent in agents]
    for agent, rounds in zip(agents, rounds_by_judge, strict=True):
        if study.caller.is_dry_run:
            rounds.estimate()
        else:
            with kept_open():
                rounds.run()
            judges.append(_audit(study, agent, rounds, plan, measures, items))
    if study.caller.is_dry_run:
        return None
    return AuditReport(
        passed=all(judge.passed for judge in judges),
        judges=judges,
        new_calls=study.caller.allowance.used,
        warnings=[
            *study.items.warnings,
            *study.warnings,
            *study.caller.warnings,
            *itertools.chain(*map(_doubts, judges)),
        ],
    )


def _sample(study: Study, size: int) -> tuple[list[Part], Ints, int]:
    """Return the parts to ask, the groups of them that are ranked, and the number of items.

    Answers to one question are drawn together, and ranked. Where there are none, sets of ten items are.
    """
    mode = study.items.mode
    clusters: dict[int, list[int]] = defaultdict(list)
    for place in study.drawn():
        members = clusters[hash(study.items.item(place).cluster)]
        if len(members) < size:
            members.append(place)
    # One stock question may have all the answers, so each question gives ten in turn.
    batches = [
        members[start : start + _MOST_CANDIDATES]
        for start in range(0, size, _MOST_CANDIDATES)
        for members in clusters.values()
    ]
    drawn = [(batch, place) for batch, members in enumerate(batches) for place in members][:size]
    if len(drawn) < 2:
        raise InputError(f"{study.items.name}: fewer than two rows can be judged; see `columns`")
    has_rivals = len({batch for batch, _ in drawn}) <= _MOST_QUESTIONS_AN_ITEM * len(drawn)
    parts = []
    keys = []
    for row, (batch, place) in enumerate(drawn):
        for part in mode.parts(study.items.item(place)):
            parts.append(part)
            keys.append((batch if has_rivals else row // _MOST_CANDIDATES, part.name))
    ranked = [group for group in positions_by_group(keys) if len(group) > 1 and mode.name != "pairwise"]
    groups = np.full((len(ranked), max(map(len, ranked), default=0)), -1)
    for row, group in enumerate(ranked):
        groups[row, : len(group)] = group
    return parts, groups, len(drawn)


def _audit(
    study: Study, agent: Panelist, rounds: AuditRounds, plan: AuditPlan, measures: AgreementMeasures, items: int
) -> JudgeAudit:
    answered = rounds.answered()
    exchanges: list[tuple[Request, Reply]] = []
    for round_, replies in answered.items():
        exchanges += zip(rounds.requests_of(round_), replies, strict=True)
    identity = identity_of(agent.judge, exchanges, answered.pop(AuditRound(PARAMETERS, "1"), []))
    repeats = {round_: _repeat(replies, study, agent) for round_, replies in answered.items()}
    # What a log never asked is no disagreement. What the judge can't take has no verdict, and counts against it.
    finishes = np.array([[reply.finish for reply in replies] for replies in answered.values()])
    untaken = np.isin(finishes, ("too long", "failed")).all(axis=0)
    asked = (finishes != "not recorded").all(axis=0)
    cause = next((reply.error for replies in answered.values() for reply in replies if reply.error), None)
    if np.sum(asked & ~untaken) < 2:
        cause = cause or "its log has fewer repeats than `repeats`"
        raise InputError(f"{agent.judge.label}: fewer than two items were answered each time ({cause}); mend that")
    if untaken.any():
        study.warnings.append(
            f"{agent.judge.label}: {untaken.sum():,} prompts were too long or refused, and agree with nothing ({cause})"
        )
    readings = Readings.of(measures, repeats, asked, study.items.parts)
    gates = readings.gate_results(plan.gates, identity)
    usage = Usage()
    usage.add(agent.judge, exchanges)
    audit = JudgeAudit(
        audit=rounds.audit,
        passed=all(gate.passed for gate in gates),
        gates=gates,
        items=items,
        readable=readings.readable,
        identity=identity,
        agreements=readings.agreements,
        noise=readings.noise(plan.gates.resolves),
        health=RunHealth(
            attempts=audit_ledger.attempts(rounds.audit.id),
            replies=usage.calls,
            failures=sum(call.reply.get("finish") == "failed" for call in rounds.log),
            cap=rounds.cap,
            prompt_tokens=usage.prompt_tokens,
            completion_tokens=usage.completion_tokens,
            seconds=round(usage.seconds, 1),
            price=usage.price,
        ),
        earlier=rounds.others,
    )
    replays = [round_.which for round_ in answered if round_.condition == LATER]
    audit.checklist = checklist(audit, plan, measures, replays)
    return audit


def _repeat(replies: Sequence[Reply], study: Study, agent: Panelist) -> Repeat:
    judgments = [judgment_of(reply, study.items.mode, agent.budget.is_quick) for reply in replies]
    return np.array([[judgment.value for judgment in judgments], [*map(_finest, judgments)]], dtype=float)


def _finest(judgment: Judgment) -> float | None:
    readings = (judgment.weighted, judgment.probability, judgment.value)
    return next((reading for reading in readings if reading is not None), None)


def _doubts(judge: JudgeAudit) -> list[str]:
    name = judge.audit.judge
    doubts = []
    for gate in judge.gates:
        if gate.passed and (gate.degraded_pass_rate or 0) > _TOLERATED_DEGRADED_PASS_RATE:
            doubts.append(
                f"{name}: a degraded judge would pass {gate.gate} {gate.degraded_pass_rate:.0%} of the time;"
                " a stricter gate or more items would tell them apart"
            )
    if len(judge.identity.returned) > 1:
        doubts.append(f"{name}: its replies came from {' and '.join(judge.identity.returned[:_MOST_MODELS_NAMED])}")
    if judge.earlier:
        doubts.append(
            f"{name}: the ledger has {len(judge.earlier):,} other audits of it on these items; report them too"
        )
    return doubts


def write_log(report: AuditReport, path: Path) -> None:
    """Write every call of these audits as a table, with a hash of each request and each reply."""

    def digest(value: object) -> str:
        return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()

    def rows() -> Iterator[dict[str, object]]:
        for audit in (judge.audit for judge in report.judges):
            for call in audit_ledger.calls(audit.id):
                hashes = {"request_sha256": digest(call.request), "reply_sha256": digest(call.reply)}
                yield {"audit": audit.id, "judge": audit.judge, **call._asdict(), **hashes}

    write_table(path, _LOG_COLUMNS, rows())
