"""The one object that carries a forecast, from the choice of a forecaster to the figures of the result."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from precog.core.errors import InputError
from precog.core.parsing.setups import Setup
from precog.corpus.models.catalogue import Catalogue, ModelMatch
from precog.forecasting.arguments import check_limit
from precog.forecasting.description.overrides import check_key
from precog.forecasting.description.reading import Reading
from precog.forecasting.description.texts import Report, quietly
from precog.forecasting.evidence.joint import Belief, Observation
from precog.forecasting.explanation import cautions, readability
from precog.forecasting.explanation.explain import explain
from precog.forecasting.fitting import store as fit_store
from precog.forecasting.fitting.fit import WITH_LLM, Fit, check_forecaster
from precog.forecasting.model.protocol import Prediction, Question
from precog.forecasting.request import ForecastRequest
from precog.forecasting.results import Explanation, Forecast, Precedent

if TYPE_CHECKING:
    from precog.forecasting.llm.forecaster import LlmForecaster
    from precog.forecasting.llm.session import LlmSession

# A small, a middle and a frontier model. All three take images, and all have many scores.
_USUAL_MODELS = ("Gemma-3-4B-it", "GPT-4o", "GPT-5.5")
# A fit that lacks those shows its own models at these ranks of ability instead.
_USUAL_RANKS = (0.2, 0.7, 1)
# A new run differs from an imported one about as much as a sample of this many items would.
_RERUN_ITEMS = 400
# This bounds the memory of a batch whose rows each bring many imported results.
_QUESTIONS_AT_ONCE = 1000


@dataclass(eq=False)
class ForecastSession:
    """A fitted forecaster, and the request that it is answering.

    `open` chooses the forecaster. `about` returns a session that has read one request and predicted its models, and
    leaves the first session free for other requests:

        session = ForecastSession.open().about(ForecastRequest(description, ["GPT-4o"]))
        session.forecasts()

    Only `predict`, `catalogue`, `fitted_families` and `llm_warnings` can be used before there is a request.
    """

    fit: Fit
    forecaster: str = "default"
    llm: "LlmForecaster | None" = None
    report: Report = quietly
    """Takes each line of progress."""
    _model_warnings: dict[str, list[str]] = field(default_factory=dict)
    """Shared by all of the requests, since a batch repeats its models and a search for close names is slow."""

    request: ForecastRequest = field(init=False)
    reading: Reading = field(init=False)
    """What the description was taken to say, with the request's corrections."""
    names: list[str] = field(init=False)
    """The models to forecast, as the user wrote them."""
    questions: list[Question] = field(init=False)
    """One for each of `names`."""
    observations: list[Observation] = field(init=False)
    """Every score on the task itself: the request's evidence, then the results that the user imported."""
    priors: list[Prediction] = field(init=False)
    """The predictions from the description alone, one for each of `names`."""
    _observed_priors: list[Prediction] = field(init=False)
    _matches: dict[str, ModelMatch] = field(init=False)

    @classmethod
    def open(
        cls,
        forecaster: str | None = None,
        *,
        as_of: date | str | None = None,
        llm: "LlmSession | None" = None,
        report: Report = quietly,
        scope: str | None = None,
    ) -> "ForecastSession":
        """Load the current fit and choose a forecaster by its name.

        With `as_of`, the fit uses only earlier results, and is made if it isn't stored yet. `scope` then says which
        records it is made from; by default, those of the current fit.
        """
        name = check_choice(forecaster, llm)
        limit = None if as_of is None else check_limit(as_of)
        fit = fit_store.as_of(limit, report, scope) if limit else fit_store.current()
        if llm is None:
            return cls(fit, name, report=report)
        from precog.forecasting.llm.forecaster import LlmForecaster

        llm_forecaster = LlmForecaster(llm, fit, forecaster, limit)
        return cls(fit, llm_forecaster.name, llm_forecaster, report)

    def about(self, request: ForecastRequest) -> "ForecastSession":
        """Return a session with the same forecaster that answers `request`."""
        return self.about_each([request])[0]

    def about_each(self, requests: Sequence[ForecastRequest]) -> list["ForecastSession"]:
        """Return a session for each request. They are read and predicted together, which is much faster."""
        if not requests:
            return []
        readings = self.fit.read([request.description for request in requests])
        sessions = [replace(self) for _ in requests]
        questions = []
        for session, request, reading in zip(sessions, requests, readings, strict=True):
            session._take(request, reading)
            questions += session.questions
            questions += [observation.question for observation in session.observations]
        predicted = []
        for start in range(0, len(questions), _QUESTIONS_AT_ONCE):
            predicted += self.predict(questions[start : start + _QUESTIONS_AT_ONCE])
        predictions = iter(predicted)
        for session in sessions:
            session.priors = list(islice(predictions, len(session.questions)))
            session._observed_priors = list(islice(predictions, len(session.observations)))
        return sessions

    def _take(self, request: ForecastRequest, reading: Reading) -> None:
        """Turn the request's models into questions, and its evidence into observations."""
        self.request = request
        self.reading = request.applied_to(reading)
        self.names = request.names or _usual_models(self.fit)
        measured = request.evidence.measured_scores(self.names)
        every_name = self.names + [score.model for score in measured]
        self._matches = {name: self.catalogue.resolve(name) for name in every_name}
        _check_distinct([self._matches[score.model] for score in measured if score.items is None])

        self.questions = [Question(self.reading, self._matches[name]) for name in self.names]
        self.observations = []
        for given in measured:
            question = Question(self.reading, self._matches[given.model])
            self.observations.append(Observation(question, given.score, given.items, given.most))
        for model, setup, score in self.imported_results():
            question = Question(self.reading.run_as(None, setup), ModelMatch(self.catalogue.models[model]))
            self.observations.append(Observation(question, score, _RERUN_ITEMS))

    @property
    def catalogue(self) -> Catalogue:
        """Return the models that the fit knows."""
        return self.fit.catalogue

    @property
    def fitted_families(self) -> frozenset[str]:
        """Return the benchmark families that the fit was made from."""
        return self.fit.precedents.families

    def predict(self, questions: Sequence[Question]) -> list[Prediction]:
        """Return the chosen forecaster's prediction for each question, without any evidence."""
        if self.llm:
            return self.llm.predict(questions)
        return readability.answers(self.fit.forecaster(self.forecaster), questions)

    def imported_results(self) -> list[tuple[str, Setup, float]]:
        """Return the model, setup and score of each imported result that counts as evidence on this task."""
        # Overrides make it another task, and the other forecasters are meant to stand on their own.
        if self.request.overrides or self.forecaster not in ("default", "blend"):
            return []
        return self.fit.precedents.own_results(self.reading)

    @cached_property
    def belief(self) -> Belief:
        """Return the models' predictions in the light of all the evidence, with the correlations of their errors."""
        return self._belief_given(self.observations, self._observed_priors)

    def belief_after_pilot(self, place: int, score: float, items: int) -> Belief:
        """Return what `belief` would be if the model `names[place]` also scored `score` on a pilot of `items`."""
        pilot = Observation(self.questions[place], score, items)
        return self._belief_given([*self.observations, pilot], [*self._observed_priors, self.priors[place]])

    def _belief_given(self, observations: list[Observation], their_priors: list[Prediction]) -> Belief:
        priors = self.priors + their_priors
        return self.fit.joint.believe(self.fit.default.standing, self.questions, priors, observations)

    @property
    def predictions(self) -> list[Prediction]:
        """Return the predictions of `belief`. Without evidence they are the priors, and take no further work."""
        return self.belief.predictions if self.observations else self.priors

    def forecasts(self, predictions: Sequence[Prediction] | None = None) -> list[Forecast]:
        """Return each model's forecast, from the session's own predictions unless others are given."""
        forecasts = []
        for name, prediction in zip(self.names, predictions or self.predictions, strict=True):
            match = self._matches[name]
            resolved = match.model.name if match.known else None
            forecasts.append(Forecast(model=name, resolved=resolved, **prediction.rounded()))
        return forecasts

    def precedents(self, count: int = 3) -> list[Precedent]:
        """Return a measured result from each of the `count` benchmark families that are most like the task."""
        models = [question.match.model for question in self.questions]
        return self.fit.precedents.closest(self.reading, models, self.fit.default.standing.abilities, count)

    def families_like(self, variant: Reading, key: str) -> int:
        """Return how many similar benchmark families were measured with about the variant's value of `key`."""
        return self.fit.precedents.families_like(variant, key)

    def explanations(self) -> list[Explanation]:
        """Return what raised and lowered each model's forecast."""
        if self.observations:
            last_step = "your own scores on this task"
        elif readability.why_unreadable(self.reading):
            last_step = "the description could not be read"
        else:
            last_step = "the language model's forecast"
        return [
            explain(name, question, self.fit.default, prediction.score, last_step)
            for name, question, prediction in zip(self.names, self.questions, self.predictions, strict=True)
        ]

    @property
    def warnings(self) -> list[str]:
        """Return a new list of what had to be guessed about the description, the run and the models."""
        overrides = {check_key(key): str(value) for key, value in self.request.overrides.items()}
        warnings = cautions.about_text(self.reading, self.forecaster)
        warnings += cautions.about_run(overrides.get("metric", self.request.metric), self.request.setup)
        for name, match in self._matches.items():
            if name not in self._model_warnings:
                self._model_warnings[name] = cautions.about_model(name, match, self.fit)
            warnings += self._model_warnings[name]
        return warnings

    def llm_warnings(self) -> list[str]:
        """Return the language model's warnings about all of the requests so far, or none if there is no such model."""
        return self.llm.warnings() if self.llm else []


def half_width(belief: Belief) -> float:
    """Return half the mean width of the models' 80% intervals, in points."""
    return float(np.mean([(prediction.high - prediction.low) / 2 for prediction in belief.predictions]))


def check_choice(forecaster: str | None, llm: "LlmSession | None") -> str:
    """Return the forecaster's name, after checking that it exists and suits the presence of a language model."""
    name = check_forecaster("default" if forecaster is None else forecaster, with_llm=llm is not None)
    if llm and name not in ("default", *WITH_LLM):
        raise InputError(f"the forecaster {name} uses no language model; leave out --llm or {name}")
    return name


def _check_distinct(known: Sequence[ModelMatch]) -> None:
    runs = [(match.model.name, match.effort) for match in known]
    for name, effort in runs:
        if runs.count((name, effort)) > 1:
            raise InputError(f"two known scores are for {name}; give one")


def _usual_models(fit: Fit) -> list[str]:
    abilities = fit.default.standing.abilities
    if set(_USUAL_MODELS) <= set(abilities.names):
        return list(_USUAL_MODELS)
    ranked = [abilities.names[place] for place in np.argsort(abilities.learned[:, 0])]
    ranked = [name for name in ranked if not fit.catalogue.models[name].vague] or ranked
    return list(dict.fromkeys(ranked[round(rank * (len(ranked) - 1))] for rank in _USUAL_RANKS))
