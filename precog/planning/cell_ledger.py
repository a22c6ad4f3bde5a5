"""Each cell's forecast goes into the ledger before it runs, and its result settles it."""

from functools import cached_property
from typing import TypeVar

from precog.core import ledger
from precog.core.errors import PrecogError
from precog.core.ledger import Entry
from precog.engines.caller import Caller
from precog.forecasting import cautions, fit_store
from precog.forecasting.judge_cells import CellForecaster, JudgeCell
from precog.judging.cells import Cell
from precog.judging.judgments import PENDING
from precog.judging.results import CellName, CellResult
from precog.planning.cell_cards import card_of, judge_cell, setup_of

KIND = "judge cell"
Named = TypeVar("Named", bound=CellName)
_MOST_PENDING = 0.01  # a few calls that always fail mustn't keep a large cell open for ever


class CellLedger:
    def __init__(self, caller: Caller) -> None:
        self._caller, self._cards = caller, dict[str, str]()
        self._entries = {entry.id: entry for entry in ledger.entries() if entry.kind == KIND}
        self.warnings: list[str] = []
        self._can_forecast = True

    @cached_property
    def _forecaster(self) -> CellForecaster:
        return CellForecaster(fit_store.current())

    def standing(self, cell: Cell) -> Entry | None:
        return self._entries.get(cell.id(self._caller))

    def forecast(self, cell: Cell) -> Entry | None:
        """The one in the ledger, or else a new one that is not yet written. Judging goes on if none can be made."""
        if (entry := self.standing(cell)) or not self._can_forecast:
            return entry
        if cell.items.name not in self._cards:
            self._cards[cell.items.name] = card_of(cell.items)
        asked = judge_cell(cell, self._cards[cell.items.name], self._caller)
        settled = [(JudgeCell(**e.details), e.measured) for e in self._entries.values() if e.measured is not None]
        try:
            prediction, fit = self._forecaster.predict(asked, settled), fit_store.current()
        except PrecogError as error:
            self.warnings.append(f"no forecasts were made: {error}")
            self._can_forecast = False
            return None
        for model in (seat.model for seat in asked.seats):
            doubts = cautions.about_model(model, fit.catalogue.resolve(model), fit)
            self.warnings += [f"{doubt}; `forecast_as` names it for the forecast" for doubt in doubts]
        return Entry(
            id=cell.id(self._caller),
            kind=KIND,
            name=cell.items.name,
            model=" + ".join(dict.fromkeys(seat.model for seat in asked.seats)),
            description=asked.card,
            setup=setup_of(cell, asked),
            score=round(prediction.score, 2),
            low=round(prediction.low, 2),
            high=round(prediction.high, 2),
            confidence=round(prediction.confidence, 3),
            details=asked.model_dump(mode="json"),
        )

    def commit(self, cell: Cell) -> None:
        """A cell that can't run now is forecast when it can, and more will be known."""
        can_run = all(self._caller.can_call(agent.judge) for agent in cell.agents)
        if can_run and not self.standing(cell) and (entry := self.forecast(cell)):
            self._entries[entry.id] = ledger.commit(entry)

    def settle(self, cell: Cell, result: CellResult) -> None:
        entry, pending = self.standing(cell), sum(result.statuses.get(status, 0) for status in PENDING)
        whole = result.n >= len(cell.items.labelled) and pending <= _MOST_PENDING * cell.items.parts
        if entry and whole and result.accuracy is not None:
            self._entries[entry.id] = ledger.settle(entry.id, result.accuracy, result.scored)


def with_forecast(cell: Named, entry: Entry | None) -> Named:
    if entry is None:
        return cell
    return cell.model_copy(update={"forecast": entry.score, "forecast_low": entry.low, "forecast_high": entry.high})
