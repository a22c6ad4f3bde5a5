"""What a user asks of a forecast: the task, the models, how they are run, and the evidence in hand."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any, NamedTuple

from precog.core.errors import InputError, shown
from precog.core.io.descriptions import check_description
from precog.core.tables.reading import Row
from precog.forecasting.arguments import Pilot, check_models, check_name, read_like, read_scored
from precog.forecasting.description.given_ratings import Ratings, read_ratings
from precog.forecasting.description.overrides import as_asked
from precog.forecasting.description.reading import Reading

_MAX_ITEMS = 10**12


class MeasuredScore(NamedTuple):
    """A model's score on the task itself, from 0 to 100."""

    model: str
    score: float
    items: int | None = None
    """The size of a pilot. A full run has `None`."""
    most: float | None = None
    """The highest score that a pilot with a range of counts allows. `score` is then the lowest."""


@dataclass(frozen=True)
class Evidence:
    """What the user knows beyond the description.

    The command, batches, plans, the HTTP API and Python all pass their evidence in this one form. A new kind of
    evidence is a field here, and `ForecastSession` decides what it does to the forecast.
    """

    known: Mapping[str, float] = field(default_factory=dict)
    """Scores of full runs on this task, by model, as `arguments.read_known` gives them."""
    pilots: Mapping[str, Pilot] | Pilot = field(default_factory=dict)
    """The counts of trial runs on this task, by model. The model may be left out if only one is forecast."""
    benchmark: str | None = None
    """The name of the known benchmark that the task is."""
    like: Sequence[str] = ()
    """The names of known benchmarks that the task is a variant of."""
    scored: Mapping[str, float] = field(default_factory=dict)
    """One model's scores on known benchmarks, by the benchmark's name."""
    ratings: Ratings = field(default_factory=dict)
    """What the task demands, as `given_ratings.read_ratings` gives it."""

    def checked_description(self, description: object, what: str = "description") -> str:
        """Return the checked description. It may be left out, and is then empty, if a benchmark is named."""
        is_blank = description is None or (isinstance(description, str) and not description.strip())
        return "" if is_blank and (self.benchmark or self.like) else check_description(description, what)

    def measured_scores(self, models: Sequence[str]) -> list[MeasuredScore]:
        """Check the known scores and the pilots, and return them in one list. `models` are those being forecast."""
        pilots = self.pilots
        if not isinstance(pilots, Mapping):
            if len(models) != 1:
                raise InputError(f"say which model the pilot ran on, as in --pilot {models[0]}=17/50")
            pilots = {models[0]: pilots}
        known = [MeasuredScore(check_name(name), float(score)) for name, score in self.known.items()]
        return known + [_pilot_score(name, counts) for name, counts in pilots.items()]


@dataclass(frozen=True)
class ForecastRequest:
    """Everything that one forecast is asked. The fields mean what the arguments of `precog.forecast` mean."""

    description: str = ""
    models: Sequence[str] | str | None = None
    metric: str | None = None
    shots: int | None = None
    setup: str | None = None
    overrides: Mapping[str, object] = field(default_factory=dict)
    evidence: Evidence = field(default_factory=Evidence)

    @property
    def names(self) -> list[str]:
        """Return the checked names of the models. The list is empty if the request names none."""
        return check_models([] if self.models is None else self.models)

    def filled_from(self, row: Row) -> "ForecastRequest":
        """Return the request of one row of a table. This request supplies whatever the row leaves empty."""
        with row.blamed():
            shots = row.shots()
            evidence = replace(
                self.evidence,
                benchmark=row.text("benchmark") or self.evidence.benchmark,
                like=read_like(row.get("like")) or self.evidence.like,
                scored=read_scored(row.get("scored")) or self.evidence.scored,
                ratings=read_ratings(row.get("ratings")) or self.evidence.ratings,
            )
            return replace(
                self,
                description=evidence.checked_description(row.get("description") or ""),
                evidence=evidence,
                models=check_models(row.text("model") or self.models or row.required("model")),
                metric=row.text("metric") or self.metric,
                shots=self.shots if shots is None else shots,
                setup=row.text("setup") or self.setup,
            )

    def applied_to(self, reading: Reading) -> Reading:
        """Return the reading of the description, overruled by the request's metric, setup, shots and overrides."""
        return as_asked(reading, self.metric, self.setup, self.shots, self.overrides)


def _pilot_score(name: str, counts: Any) -> MeasuredScore:
    match counts:
        case [[least, most], items] | [least as most, items] if _are_counts(least, most, items):
            highest = 100 * int(most) / int(items) if most > least else None
            return MeasuredScore(check_name(name), 100 * int(least) / int(items), int(items), highest)
    raise InputError(f"the pilot of {name} is {shown(counts)}; give K right of N items, with K from 0 to N")


def _are_counts(least: Any, most: Any, items: Any) -> bool:
    if not all(isinstance(count, Integral) for count in (least, most, items)):
        return False
    return bool(0 <= least <= most <= items and 0 < items < _MAX_ITEMS)
