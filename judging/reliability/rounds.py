"""The calls of a reliability audit. They bypass the cache, and each is counted and logged in the ledger."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from precog.core.errors import InputError, PrecogError
from precog.core.storage import audit_ledger, ledger
from precog.core.storage.audit_ledger import FrozenAudit, LoggedCall
from precog.engines.calls.cache import reply_from, stated
from precog.engines.protocol import CallLimit, Reply, Request
from precog.judging.cascade.file import hashed
from precog.judging.cells.cell import Panelist
from precog.judging.cells.runner import CellRunner
from precog.judging.config.gates import AuditPlan
from precog.judging.prompting.modes import Part
from precog.judging.reliability.identity import PROBES
from precog.judging.sweep.studies import Study

IDLE, LOAD, LATER, PARAMETERS = "idle", "under load", "later day", "parameters"
_MOST_FAILURES = 10


class AuditRound(NamedTuple):
    """Every request, asked once."""

    condition: str
    which: str
    """A number, or a replay's day."""

    @property
    def name(self) -> str:
        return f"{self.condition}: {self.which}"


class _CountedAllowance(CallLimit):
    """Within both this run's --max-calls and the audit's own cap."""

    def __init__(self, of_run: CallLimit, audit_id: str, most_a_day: int) -> None:
        super().__init__(most_a_day)
        self._of_run, self._audit_id, self._most_a_day = of_run, audit_id, most_a_day

    def take(self, wanted: int = 1) -> int:
        allowed = self._of_run.take(wanted)
        granted = allowed and audit_ledger.count_attempts(self._audit_id, allowed, self._most_a_day)
        self.exhausted |= granted < allowed
        return granted


class AuditRounds:
    """One judge's audit. With `fresh`, a new attempt begins; otherwise the last one goes on."""

    def __init__(self, study: Study, agent: Panelist, parts: Sequence[Part], plan: AuditPlan, fresh: bool) -> None:
        self._study, self._judge, self._plan = study, agent.judge, plan
        bench, thinks = CellRunner(study.cell(agent), study.caller), study.caller.thinks(agent.judge)
        self.requests = [bench.cell.request(agent, bench.first_messages(agent, p), thinks, p) for p in parts]
        planned = 2 * plan.repeats * len(parts) + len(PROBES)
        self.cap = plan.max_calls or math.ceil(1.25 * planned)
        if self.cap < planned and not agent.judge.is_recorded:
            raise InputError(f"max_calls is {self.cap:,}, and the audit needs {planned:,}; raise it, or lower `items`")
        subject = hashed([agent.judge.identity(), agent.budget.label, study.items.digest])
        # These requests name the seeds too, so an attempt whose rounds all had one seed is never carried on.
        requests = [*map(stated, self.requests_of(AuditRound(LOAD, "1")))]
        question = hashed([study.caller.identity(agent.judge), requests, plan.digest])
        self.others = [audit for audit in audit_ledger.audits() if audit.subject == subject]
        attempts = sum(audit.id.startswith(question) for audit in self.others)
        self.audit = FrozenAudit(
            id=f"{question}-{max(attempts + fresh, 1)}",
            judge=agent.judge.label,
            dataset=study.items.name,
            subject=subject,
            gates_hash=plan.digest,
            gates=plan.stated,
        )
        self.others = [audit for audit in self.others if audit.id != self.audit.id]
        self.log = audit_ledger.calls(self.audit.id)

    def answered(self) -> dict[AuditRound, list[Reply]]:
        """The rounds that are whole, in the order of the plan and then by day."""
        if self._judge.is_recorded:
            return self._recorded()
        replies = self._replies()
        return {
            round_: [replies[round_.name][place] for place in range(size)]
            for round_ in self._rounds()
            if len(replies[round_.name]) == (size := len(self.requests_of(round_)))
        }

    def requests_of(self, round_: AuditRound) -> Sequence[Request]:
        """A sampled judge gets other seeds in each round, or a server that honours them would hide its noise."""
        if round_.condition == PARAMETERS:
            return PROBES
        if round_.condition not in (IDLE, LOAD):
            return self.requests
        earlier_rounds = 2 * (int(round_.which) - 1) + (round_.condition == LOAD)
        return [r if r.seed is None else replace(r, seed=r.seed ^ earlier_rounds) for r in self.requests]

    def estimate(self) -> None:
        for round_, places in self._missing():
            for request in map(self.requests_of(round_).__getitem__, places):
                self._study.expect(1, request.characters, request.max_tokens)

    def run(self) -> None:
        self.audit = audit_ledger.freeze(self.audit)
        allowance, missing = _CountedAllowance(self._study.caller.allowance, self.audit.id, self.cap), self._missing()
        self._study.progress.expect(sum(len(places) for _, places in missing))
        for round_, places in missing:
            self._study.progress.announce(f"{self._judge.label}, {round_.name}")
            requests = self.requests_of(round_)
            failures = []
            for place, reply in self._ask(round_, places, allowance):
                call = LoggedCall(round_.name, place, ledger.now(), stated(requests[place]), stated(reply))
                audit_ledger.log_call(self.audit.id, call)
                self._study.progress.advance(1)
                failures += [reply.error] * (reply.finish == "failed" and not reply.refused)
                if len(failures) == _MOST_FAILURES:
                    break
            self.log = audit_ledger.calls(self.audit.id)
            if len(self._replies()[round_.name]) < len(self.requests_of(round_)):
                raise PrecogError(f"{self._judge.label}: {self._why_stopped(allowance, failures)}")

    def _ask(self, round_: AuditRound, places: list[int], allowance: CallLimit) -> Iterator[tuple[int, Reply]]:
        """Under load all go at once, in another order each time, so that each has other neighbours in its batch."""
        batches = [[place] for place in places]
        if round_.condition == LOAD:
            batches = [np.random.default_rng(int(round_.which)).permutation(places).tolist()]
        of_round = self.requests_of(round_)
        for batch in itertools.takewhile(lambda _: not allowance.exhausted, batches):
            requests = [of_round[place] for place in batch]
            yield from (
                (batch[row], reply) for row, reply in self._study.caller.afresh(self._judge, requests, allowance)
            )

    def _why_stopped(self, allowance: CallLimit, failures: Sequence[str | None]) -> str:
        if allowance.exhausted:
            return f"its cap of {self.cap:,} calls a day is spent; the same command goes on tomorrow"
        cause = f"calls failed, the first with {failures[0]}" if failures else "--max-calls was reached"
        cause = self._study.caller.down.get(self._judge.label, cause)
        return f"{cause}. The audit's calls so far are kept; the same command goes on from here"

    def _replies(self) -> dict[str, dict[int, Reply]]:
        """A call's first answer stands. Only a call that got none is made again."""
        replies: dict[str, dict[int, Reply]] = defaultdict(dict)
        for call in self.log:
            if (reply := reply_from(call.reply)).finish != "failed" or reply.refused:
                replies[call.round].setdefault(call.position, reply)
        return replies

    def _rounds(self) -> list[AuditRound]:
        """A replay is due on each day after the one on which the first rounds ended."""
        numbers = map(str, range(1, self._plan.repeats + 1))
        first = [
            *(AuditRound(condition, n) for n in numbers for condition in (IDLE, LOAD)),
            AuditRound(PARAMETERS, "1"),
        ]
        days = {call.round.partition(": ")[2] for call in self.log if call.round.startswith(LATER)}
        ended = max((call.made[:10] for call in self.log if not call.round.startswith(LATER)), default="9999")
        replies, today = self._replies(), ledger.now()[:10]
        if today > ended and all(len(replies[r.name]) == len(self.requests_of(r)) for r in first):
            days.add(today)
        return [*first, *(AuditRound(LATER, day) for day in sorted(days))]

    def _missing(self) -> list[tuple[AuditRound, list[int]]]:
        replies, today = self._replies(), ledger.now()[:10]
        due = [r for r in self._rounds() if not self._judge.is_recorded and (r.condition != LATER or r.which == today)]
        missing = [(r, [p for p in range(len(self.requests_of(r))) if p not in replies[r.name]]) for r in due]
        return [(round_, places) for round_, places in missing if places]

    def _recorded(self) -> dict[AuditRound, list[Reply]]:
        """A log's rows about the same item are its repeats."""
        rounds = {}
        for repeat in range(self._plan.repeats):
            asked = self._study.caller.ask(self._judge, [replace(request, repeat=repeat) for request in self.requests])
            replies = [reply for reply in asked if reply]
            if any(reply.finish != "not recorded" for reply in replies):
                rounds[AuditRound("recorded", str(repeat + 1))] = replies
        if len(rounds) < 2:
            raise InputError(f"{self._judge.label}: its log has no repeats; give each item two or more rows")
        return rounds
