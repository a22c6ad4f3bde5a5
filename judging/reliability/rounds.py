"""Make the calls of a reliability audit. They bypass the cache, and each is counted and logged in the ledger."""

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
from precog.judging.cells.cell import Panelist
from precog.judging.config.gates import AuditPlan
from precog.judging.prompting.modes import Part
from precog.judging.reliability.identity import PROBES
from precog.judging.strategies.cascade_file import hashed
from precog.judging.sweep.studies import Study

IDLE = "idle"
LOAD = "under load"
LATER = "later day"
PARAMETERS = "parameters"
_MOST_FAILURES = 10
_ROOM_FOR_RETRIES = 1.25


class AuditRound(NamedTuple):
    """One pass over all the requests, under one condition."""

    condition: str
    which: str
    """A number, or a replay's day."""

    @property
    def name(self) -> str:
        """What the ledger calls the round."""
        return f"{self.condition}: {self.which}"


class _CountedAllowance(CallLimit):
    """Grants a call only within both this run's --max-calls and the audit's own cap."""

    def __init__(self, of_run: CallLimit, audit_id: str, most_a_day: int) -> None:
        super().__init__(most_a_day)
        self._of_run = of_run
        self._audit_id = audit_id
        self._most_a_day = most_a_day

    def take(self, wanted: int = 1) -> int:
        allowed = self._of_run.take(wanted)
        granted = allowed and audit_ledger.count_attempts(self._audit_id, allowed, self._most_a_day)
        self.exhausted |= granted < allowed
        return granted


class AuditRounds:
    """The rounds of one judge's audit. With `fresh`, a new attempt begins; otherwise the last one goes on."""

    def __init__(self, study: Study, agent: Panelist, parts: Sequence[Part], plan: AuditPlan, fresh: bool) -> None:
        self._study = study
        self._judge = agent.judge
        self._plan = plan
        cell = study.cell(agent)
        thinks = study.caller.thinks(agent.judge)
        self.requests = [cell.request(agent, cell.first_messages(agent, part), thinks, part) for part in parts]
        planned = 2 * plan.repeats * len(parts) + len(PROBES)
        self.cap = plan.max_calls or math.ceil(_ROOM_FOR_RETRIES * planned)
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
        """Return the replies of each round that is whole, in the order of the plan and then by day."""
        if self._judge.is_recorded:
            return self._recorded()
        replies = self._replies()
        whole = [round_ for round_ in self._rounds() if not self._unanswered(round_, replies)]
        return {round_: [reply for _, reply in sorted(replies[round_.name].items())] for round_ in whole}

    def requests_of(self, round_: AuditRound) -> Sequence[Request]:
        """Return the requests of a round.

        A sampled judge gets other seeds in each round, or a server that honours them would hide its noise.
        """
        if round_.condition == PARAMETERS:
            return PROBES
        if round_.condition not in (IDLE, LOAD):
            return self.requests
        earlier_rounds = 2 * (int(round_.which) - 1) + (round_.condition == LOAD)
        return [
            request if request.seed is None else replace(request, seed=request.seed ^ earlier_rounds)
            for request in self.requests
        ]

    def estimate(self) -> None:
        """Add the calls that are still missing to the estimate of a dry run."""
        for round_, places in self._missing():
            for request in map(self.requests_of(round_).__getitem__, places):
                self._study.caller.estimate.add([request])

    def run(self) -> None:
        """Freeze the gates in the ledger, and then make and log the calls that are missing."""
        self.audit = audit_ledger.freeze(self.audit)
        allowance = _CountedAllowance(self._study.caller.allowance, self.audit.id, self.cap)
        missing = self._missing()
        self._study.caller.progress.expect(sum(len(places) for _, places in missing))
        for round_, places in missing:
            self._study.caller.progress.announce(f"{self._judge.label}, {round_.name}")
            requests = self.requests_of(round_)
            failures = []
            for place, reply in self._ask(round_, places, allowance):
                call = LoggedCall(round_.name, place, ledger.now(), stated(requests[place]), stated(reply))
                audit_ledger.log_call(self.audit.id, call)
                self._study.caller.progress.advance(1)
                if _has_failed(reply):
                    failures.append(reply.error)
                if len(failures) == _MOST_FAILURES:
                    break
            self.log = audit_ledger.calls(self.audit.id)
            if self._unanswered(round_, self._replies()):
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
            reply = reply_from(call.reply)
            if not _has_failed(reply):
                replies[call.round].setdefault(call.position, reply)
        return replies

    def _unanswered(self, round_: AuditRound, replies: dict[str, dict[int, Reply]]) -> list[int]:
        return [place for place in range(len(self.requests_of(round_))) if place not in replies[round_.name]]

    def _rounds(self) -> list[AuditRound]:
        """Return the planned rounds and the replays. One is due on each day after the planned rounds have ended."""
        numbers = map(str, range(1, self._plan.repeats + 1))
        planned = [AuditRound(condition, number) for number in numbers for condition in (IDLE, LOAD)]
        planned.append(AuditRound(PARAMETERS, "1"))
        days = {call.round.partition(": ")[2] for call in self.log if call.round.startswith(LATER)}
        replies = self._replies()
        if not any(self._unanswered(round_, replies) for round_ in planned):
            ended = max(call.made for call in self.log if not call.round.startswith(LATER))
            if _day(ledger.now()) > _day(ended):
                days.add(_day(ledger.now()))
        return [*planned, *(AuditRound(LATER, day) for day in sorted(days))]

    def _missing(self) -> list[tuple[AuditRound, list[int]]]:
        """Return the rounds that are due, each with the places of the calls that it still needs."""
        if self._judge.is_recorded:
            return []
        replies = self._replies()
        due = [round_ for round_ in self._rounds() if round_.condition != LATER or round_.which == _day(ledger.now())]
        return [(round_, places) for round_ in due if (places := self._unanswered(round_, replies))]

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


def _has_failed(reply: Reply) -> bool:
    """Say whether a call is worth making again. A refusal is an answer, and is not."""
    return reply.finish == "failed" and not reply.refused


def _day(moment: str) -> str:
    return moment.partition("T")[0]
