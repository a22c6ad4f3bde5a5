"""What one judge said of every row of a data set, as numbers and as the columns that an export adds."""

from array import array
from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np

from precog.core.statistics import Flags, Floats
from precog.engines.calls.caller import Caller
from precog.judging.cells.cell import Cell
from precog.judging.cells.judgments import ANSWERED, PENDING, Judgment
from precog.judging.cells.runner import CellRunner, Outcome
from precog.judging.cells.tally import as_verdicts
from precog.judging.prompting.modes import Mode
from precog.judging.rows.disk_list import DiskList

_REFUSED = "refused"


@dataclass(frozen=True)
class JudgeVerdicts:
    """One judge's verdict on each row. 1 accepts, rates good or prefers A, and NaN is no verdict."""

    name: str
    values: Floats
    """The mean over those of a row's parts that were read."""
    is_whole: Flags
    """Whether every part of a row was read."""
    pending: Flags
    by_criterion: dict[str, Floats]
    """By each criterion that was asked on its own, or by each of a rubric's dimensions."""
    columns_of: Callable[[int], dict[str, Any]]
    """It gives the `verdict`, `status`, `reason` and other columns of the row at a place."""
    cell: Cell | None = None
    """`None` where the verdicts were read from a table."""

    @property
    def whole_values(self) -> Floats:
        """The verdicts, without those that rest on only some of a row's parts."""
        return np.where(self.is_whole, self.values, np.nan)


def judge_name(judge: str, budget: str, strategy: str, has_budgets: bool) -> str:
    """Return a cell's name among those of one data set, with no more than tells it from the others."""
    parts = [judge]
    if has_budgets:
        parts.append(f"{budget} tokens")
    if strategy != "single":
        parts.append(strategy.removeprefix("single, "))
    return ", ".join(parts)


def mean_verdict(values: list[float | None], mode: Mode) -> float:
    """Return an item's verdict or label as the mean over its parts, or NaN if no part has one."""
    known = [value for value in values if value is not None]
    if not known:
        return np.nan
    return fmean(as_verdicts(np.array(known), mode) if mode.rubric else known)


class VerdictCollector:
    """It is shown a cell's outcomes in the order of the rows. Their reasons go to disk, if it `keeps_columns`.

    In a job that `is_table`, a row that the server refuses could not be scored, and the job doesn't wait for it.
    """

    def __init__(self, cell: Cell, keeps_columns: bool, *, is_table: bool = False) -> None:
        self._is_table = is_table
        self._has_answers = False
        self._refusals: list[str] = []
        self._cell = cell
        self._mode = cell.items.mode
        self._keeps_columns = keeps_columns
        self._values = array("d")
        self._is_whole = array("b")
        self._pending = array("b")
        dimensions = self._mode.dimensions if len(self._mode.dimensions) > 1 else []
        self._by_criterion = {name: array("d") for name in self._mode.criterion_names or dimensions}
        self._columns = DiskList()

    def add(self, outcome: Outcome) -> None:
        """Keep the verdict on the next row."""
        _, judgments = outcome.recorded()
        self._values.append(mean_verdict([judgment.value for judgment in judgments], self._mode))
        self._is_whole.append(all(judgment.value is not None for judgment in judgments))
        calls = [call for judgment in judgments for call in judgment.by_criterion or [judgment]]
        missing = [call for call in calls if call.status in PENDING]
        is_refused = self._is_table and bool(missing) and all(call.refused for call in missing)
        self._has_answers |= any(call.status in ANSWERED for call in calls)
        self._pending.append(bool(missing) and not is_refused)
        if is_refused:
            self._refusals.append(missing[0].reason)
        if self._by_criterion:
            own = _by_criterion(outcome, self._mode)
            for name, values in self._by_criterion.items():
                values.append(mean_verdict([own[name].value] if name in own else [], self._mode))
        if self._keeps_columns:
            extra = self._cell.strategy.extra_columns(self._cell, outcome.judgments)
            refusal = {"status": _REFUSED} if is_refused else {}
            self._columns.append(_verdict_columns(outcome, self._mode) | refusal | extra)

    @property
    def final_refusals(self) -> list[str]:
        """The server's cause for each row that it refused, if nothing else is missing.

        A server that has answered nothing is at fault itself, so its refusals are not final.
        """
        return self._refusals if self._has_answers and not any(self._pending) else []

    def replay(self, caller: Caller) -> None:
        """Keep the verdict on every row, from the stored replies. `caller` must make a dry run."""
        for outcome in CellRunner(self._cell, caller).outcomes(range(len(self._cell.items))):
            self.add(outcome)

    def verdicts(self, has_budgets: bool) -> JudgeVerdicts:
        """Return what was kept. `has_budgets` says that the cell's budget is needed to tell it from the others."""
        cell = self._cell
        return JudgeVerdicts(
            name=judge_name(cell.judge, cell.budget_label, cell.strategy_label, has_budgets),
            values=np.array(self._values),
            is_whole=np.array(self._is_whole, dtype=bool),
            pending=np.array(self._pending, dtype=bool),
            by_criterion={name: np.array(values) for name, values in self._by_criterion.items()},
            columns_of=self._columns.__getitem__,
            cell=cell,
        )


def _by_criterion(outcome: Outcome, mode: Mode) -> dict[str, Judgment]:
    """A row that wasn't judged has no judgment of any criterion."""
    if mode.rubric:
        return {part.name: judgment for part, judgment in zip(outcome.parts, outcome.judgments, strict=True)}
    return dict(zip(mode.criterion_names, outcome.judgments[0].by_criterion, strict=False))


def _verdict_columns(outcome: Outcome, mode: Mode) -> dict[str, Any]:
    """A pair's verdict is a tie if its two orders disagree, and its probability is their mean."""
    parts, judgments = outcome.recorded()
    by_part = {part.name: judgment for part, judgment in zip(parts, judgments, strict=True)}
    status = next((judgment.status for judgment in judgments if judgment.status != "read"), "read")
    reason = judgments[0].reason or None
    if len(parts) > 1 and any(judgment.reason for judgment in judgments):
        reason = "\n\n".join(f"{name}: {judgment.reason}" for name, judgment in by_part.items())
    ending = {"status": status, "reason": reason}
    if mode.rubric:
        scores = {f"score {name.replace(',', '')}": judgment.value for name, judgment in by_part.items()}
        for name, judgment in by_part.items():
            if judgment.weighted is not None:
                scores[f"weighted {name.replace(',', '')}"] = judgment.weighted
        return scores | ending
    verdict = None
    if status == "read":
        values = {judgment.value for judgment in judgments}
        verdict = mode.word(values.pop() or 0) if len(values) == 1 else "tie"
        verdict = verdict if mode.name == "pairwise" else verdict.lower()
    shares = [judgment.probability for judgment in judgments if judgment.probability is not None]
    probability = round(fmean(shares), 4) if len(shares) == len(judgments) else None
    return {"verdict": verdict, "probability": probability} | ending | _criterion_columns(outcome, mode)


def _criterion_columns(outcome: Outcome, mode: Mode) -> dict[str, str | None]:
    judgments = _by_criterion(outcome, mode)
    columns = {}
    for name in mode.criterion_names:
        judgment = judgments.get(name, Judgment("not run"))
        columns[f"verdict: {name}"] = None if judgment.value is None else mode.word(judgment.value).lower()
        columns[f"reason: {name}"] = judgment.reason or None
    return columns
