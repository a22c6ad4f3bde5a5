"""The one object that carries a forecast, from the choice of a forecaster to the figures of the result."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from itertools import chain, islice
from typing import TYPE_CHECKING

import numpy as np

from precog.core.errors import InputError, shown
from precog.core.records import Model
from precog.core.statistics import positions_by_group
from precog.corpus.models.catalogue import Catalogue, ModelMatch
from precog.corpus.stated_scores import stated_scores
from precog.forecasting import hyperparameters as hp
from precog.forecasting.arguments import check_limit, check_models
from precog.forecasting.asked_task import AskedTask, text_to_read, with_ratings
from precog.forecasting.benchmarks.placement import worth_running
from precog.forecasting.description.overrides import check_key
from precog.forecasting.description.reading import Reading
from precog.forecasting.description.texts import Report, quietly
from precog.forecasting.evidence.anchors import Anchor, Hypothesis
from precog.forecasting.evidence.identification import Named, named_benchmarks
from precog.forecasting.evidence.inputs import why_cannot, without_input
from precog.forecasting.evidence.joint import Belief, Observation
from precog.forecasting.evidence.lookalikes import tells_of_a_change
from precog.forecasting.evidence.posterior import Observed, Posterior, Update, is_same_run
from precog.forecasting.explanation import cautions, readability
from precog.forecasting.fitting import store as fit_store
from precog.forecasting.fitting.fit import BASELINES, WITH_LLM, Fit, check_forecaster
from precog.forecasting.fitting.placed_fits import PlacedFits
from precog.forecasting.model.protocol import Prediction, Question
from precog.forecasting.model_lists import expanded
from precog.forecasting.request import ForecastRequest
from precog.forecasting.results import Basis, Forecast, Precedent

if TYPE_CHECKING:
    from precog.forecasting.llm.forecaster import LlmForecaster
    from precog.forecasting.llm.session import LlmSession

# A small, a middle and a frontier model. All three take images, and all have many scores.
_USUAL_MODELS = ("Gemma-3-4B-it", "GPT-4o", "GPT-5.5")
# A fit that lacks those shows its own models at these ranks of ability instead.
_USUAL_RANKS = (0.2, 0.7, 1)
# This bounds the memory of a batch whose rows each name many models.
_QUESTIONS_AT_ONCE = 1000
# The other forecasters are meant to stand on their own, so they use no benchmark that a text mentions.
_RECOGNISING = ("default", "blend")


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
    _placed_fits: PlacedFits = field(default_factory=PlacedFits)

    request: ForecastRequest = field(init=False)
    names: list[str] = field(init=False)
    """The models to forecast, as the user wrote them."""
    questions: list[Question] = field(init=False)
    """One for each of `names`."""
    observations: list[Observation] = field(init=False)
    """The request's known scores and pilots."""
    priors: list[Prediction] = field(init=False)
    """The predictions from the description alone, one for each of `names`."""
    _observed_priors: list[Prediction] = field(init=False)
    _matches: dict[str, ModelMatch] = field(init=False)
    _task: AskedTask = field(init=False)
    _placed: Model | None = field(init=False)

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
        fit = fit_store.as_of(limit, report, scope) if limit else fit_store.current(report)
        if llm is None:
            return cls(fit, name, report=report)
        from precog.forecasting.llm.forecaster import LlmForecaster

        llm_forecaster = LlmForecaster(llm, fit, forecaster, limit)
        return cls(fit, llm_forecaster.name, llm_forecaster, report)

    def about(self, request: ForecastRequest) -> "ForecastSession":
        """Return a session with the same forecaster that answers `request`."""
        return self.about_each([request])[0]

    def about_each(
        self, requests: Sequence[ForecastRequest], read: Callable[[list[str]], list[Reading]] | None = None
    ) -> list["ForecastSession"]:
        """Return a session for each request. They are read and predicted together, which is much faster.

        `read` replaces the fit's own way of reading texts, as when an evaluation has their embeddings already.
        """
        if not requests:
            return []
        named = [self._named_in(request) for request in requests]
        texts = [text_to_read(request, its, self.fit) for request, its in zip(requests, named, strict=True)]
        sessions = [replace(self) for _ in requests]
        readings = self._rated(requests, (read or self.fit.read)(texts))
        for session, request, its, reading in zip(sessions, requests, named, readings, strict=True):
            session._take(request, its, reading)
        # A session that has placed a model has a fit of its own.
        for places in positions_by_group([id(session.fit) for session in sessions]):
            group = [sessions[place] for place in places]
            questions = [question for session in group for question in session._all_questions]
            starts = range(0, len(questions), _QUESTIONS_AT_ONCE)
            predictions = chain(*(group[0].predict(questions[start : start + _QUESTIONS_AT_ONCE]) for start in starts))
            for session in group:
                session.priors = list(islice(predictions, len(session.questions)))
                session._observed_priors = list(islice(predictions, len(session.observations)))
                session._leave_to_the_language_model()
        return sessions

    def check(self, request: ForecastRequest) -> None:
        """Raise `InputError` if the request can't be a row of a batch, so that the batch can go on without it."""
        evidence = request.evidence
        if len(expanded(request.names, self.fit)) > 1:
            raise InputError(f"{shown(request.names[0])} stands for several models; give each a row of its own")
        self._named_in(replace(request, description=""))
        for name in evidence.scored:
            self.fit.known.table.directory.resolve(name)

    def _rated(self, requests: Sequence[ForecastRequest], readings: Sequence[Reading]) -> list[Reading]:
        """Return the readings with the user's ratings and then, where the user wrote a description, the model's."""
        pairs = list(zip(readings, requests, strict=True))
        rated = [with_ratings(reading, request.evidence.ratings) for reading, request in pairs]
        if self.llm:
            described = [place for place, request in enumerate(requests) if request.description]
            for place, reading in zip(described, self.llm.rated([rated[place] for place in described]), strict=True):
                rated[place] = reading
        return rated

    def _named_in(self, request: ForecastRequest) -> Named:
        """Return the benchmarks that a request names, or raise `InputError` if one of them is unknown."""
        evidence = request.evidence
        if evidence.benchmark and evidence.like:
            raise InputError("a task is either the --benchmark or --like others; leave one of the two out")
        text = request.description if self.forecaster in _RECOGNISING else ""
        return named_benchmarks(self.fit.known, evidence.benchmark, evidence.like, text, request.metric)

    def _take(self, request: ForecastRequest, named: Named, reading: Reading) -> None:
        """Turn the request's models into questions, and its evidence into anchors and observations."""
        self.request = request
        self.names = check_models(expanded(request.names, self.fit)) or _usual_models(self.fit)
        measured = request.evidence.measured_scores(self.names)
        every_name = self.names + [score.model for score in measured]
        self._matches = {name: self.catalogue.resolve(name) for name in every_name}
        _check_distinct([self._matches[score.model] for score in measured if score.items is None])
        self._placed = None
        if request.evidence.scored:
            self._place(request.evidence.scored)
            named = self._named_in(request)  # the given scores are now among the benchmarks' records
        self._task = AskedTask.of(request, named, reading, self.fit, recognise=self.forecaster not in BASELINES)
        self.questions = [Question(self.reading, self._matches[name]) for name in self.names]
        self.observations = []
        for given in measured:
            self._check_is_a_model(given.model)
            question = Question(self.reading, self._matches[given.model])
            self.observations.append(Observation(question, given.score, given.items, given.most))

    def _leave_to_the_language_model(self) -> None:
        """Drop the lookalikes where `llm` forecasts on its own. They stay if it fell back to the default."""
        if not self.llm or self.forecaster != "llm":
            return
        if not all(own.fallback for own in self.llm.own_forecasts(self.names, self.questions)):
            self._task = replace(self._task, anchors=[each for each in self.anchors if each.relation != "looks like"])

    @property
    def reading(self) -> Reading:
        """Return what the description was taken to say, with the request's corrections."""
        return self._task.reading

    @property
    def anchors(self) -> list[Anchor]:
        """Return the known benchmarks that the task is, looks like or is built on."""
        return self._task.anchors

    def _place(self, scored: Mapping[str, float]) -> None:
        """Swap the fit for one that knows the model whose benchmark scores were given."""
        abilities = self.fit.default.standing.abilities
        models = [self._matches[name].model for name in self.names] if self.request.names else []
        candidates = models if len(models) == 1 else [model for model in models if not abilities.has_scores(model)]
        if len(candidates) != 1:
            raise InputError("--scored gives one model's scores; name one --model that precog has no scores of")
        self._placed = candidates[0]
        self.fit = self._placed_fits.with_scores(self.fit, self._placed, scored)

    def _check_is_a_model(self, name: str) -> None:
        if self._matches[name].known or name in self.names:
            return
        try:
            benchmark = self.fit.known.table.directory.resolve(name)
        except InputError:
            return
        raise InputError(
            f"{benchmark.name} is a benchmark, but --known and --pilot take a model's score on this task;"
            f" give a model's score on a benchmark with --scored {name}=SCORE"
        )

    @property
    def _all_questions(self) -> list[Question]:
        return self.questions + [observation.question for observation in self.observations]

    @property
    def catalogue(self) -> Catalogue:
        """Return the models that the fit knows."""
        return self.fit.catalogue

    @property
    def fitted_families(self) -> frozenset[str]:
        """Return the benchmark families that the fit was made from."""
        return frozenset(self.fit.known.table.texts("family"))

    def predict(self, questions: Sequence[Question]) -> list[Prediction]:
        """Return the chosen forecaster's prediction for each question, without any evidence."""
        if self.llm:
            return self.llm.predict(questions)
        return readability.answers(self.fit.forecaster(self.forecaster), questions)

    @cached_property
    def _posterior(self) -> Posterior:
        fit = self.fit
        questions = self._all_questions
        described = self.priors + self._observed_priors
        hypotheses = self._task.hypotheses(questions, described, fit)
        return Posterior(fit.joint, fit.default.standing, fit.known, questions, described, hypotheses)

    def _given(self, further: Observed = ()) -> Update:
        observed = [*enumerate(self.observations, len(self.questions)), *further]
        return self._posterior.given(range(len(self.questions)), observed)

    @cached_property
    def _update(self) -> Update:
        return self._given()

    @property
    def belief(self) -> Belief:
        """Return the models' predictions in the light of all the evidence, with the correlations of their errors."""
        return self._update.belief

    def belief_after_pilot(self, place: int, score: float, items: int) -> Belief:
        """Return what `belief` would be if the model `names[place]` also scored `score` on a pilot of `items`."""
        return self._given([(place, Observation(self.questions[place], score, items))]).belief

    def with_observation(self, observation: Observation) -> "ForecastSession":
        """Return a session that also has this score, which may be of a run with a setup of its own."""
        session = copy(self)
        session.observations = [*self.observations, observation]
        session._observed_priors = self._observed_priors + self.predict([observation.question])
        for cached in ("_posterior", "_update"):
            session.__dict__.pop(cached, None)
        return session

    @property
    def has_evidence(self) -> bool:
        """Say whether anything but the description bears on the forecast."""
        return bool(self.observations or self.anchors)

    @property
    def predictions(self) -> list[Prediction]:
        """Return the predictions of `belief`. Without evidence they take almost no further work."""
        if self.has_evidence:
            return self.belief.predictions
        return list(map(without_input, self.priors, self.questions))

    def weighed_anchors(self) -> list[tuple[Hypothesis, float]]:
        """Return what each anchor says, with its share of the forecast, largest first."""
        if not self.anchors:
            return []
        weighed = zip(self._posterior.hypotheses, self._update.weights.tolist(), strict=True)
        return sorted(weighed, key=lambda pair: -pair[1])

    def share_of_anchors(self, *, variants: bool) -> float:
        """Return the probability that the task is a known benchmark or, with `variants`, that it is built on one."""
        return sum(weight for each, weight in self.weighed_anchors() if each.anchor.is_variant == variants)

    def _basis(self, place: int) -> tuple[Basis, list[Precedent]]:
        """Return the strongest evidence behind one model's forecast, with its reports if it was measured."""
        run = self.questions[place]
        own = [observation for observation in self.observations if is_same_run(observation.question, run)]
        if any(observation.items is None for observation in own):
            return "measured", []
        for hypothesis, weight in self.weighed_anchors()[:1]:
            rows = hypothesis.reports[place].tolist()
            if rows and weight >= hp.SURE_LOOKALIKE and not own:
                return "measured", [self.fit.known.table.precedent(row, 1) for row in rows]
        if self.share_of_anchors(variants=False) >= hp.LIKELY_LOOKALIKE:
            return "benchmark", []
        if self.observations:
            return "evidence", []
        related = self.share_of_anchors(variants=False) + self.share_of_anchors(variants=True)
        return "like" if related >= hp.LIKELY_LOOKALIKE else "description", []

    def forecasts(self, predictions: Sequence[Prediction] | None = None) -> list[Forecast]:
        """Return each model's forecast, from the session's own predictions unless others are given."""
        own = self.predictions
        forecasts = []
        for place, (name, prediction) in enumerate(zip(self.names, predictions or own, strict=True)):
            match = self._matches[name]
            basis, reports = self._basis(place)
            if predictions and basis == "measured" and prediction.score != own[place].score:
                basis = "benchmark" if reports else "evidence"  # it is a changed task that is forecast
                reports = []
            resolved = match.model.name if match.known else None
            cannot = None if basis == "measured" else why_cannot(self.questions[place])
            figures = prediction.rounded()
            forecasts.append(
                Forecast(model=name, resolved=resolved, basis=basis, reports=reports, cannot=cannot, **figures)
            )
        return forecasts

    def worth_running(self) -> list[str]:
        """Return the benchmarks that would say the most about a model that was placed from its scores."""
        return worth_running(self.fit.known, self._placed) if self._placed else []

    def families_like(self, variant: Reading, key: str) -> int:
        """Return how many similar benchmark families were measured with about the variant's value of `key`."""
        return self.fit.precedents.families_like(self.fit.known.table, variant, key)

    @property
    def warnings(self) -> list[str]:
        """Return a new list of what had to be guessed about the description, the run and the models."""
        overrides = {check_key(key): str(value) for key, value in self.request.overrides.items()}
        # Where a benchmark is named, its scores carry the forecast, however the text reads.
        is_named = any(anchor.relation == "is" or not self.request.description for anchor in self.anchors)
        warnings = [] if is_named else cautions.about_text(self.reading, self.forecaster)
        warnings += cautions.about_run(overrides.get("metric", self.request.metric), self.request.setup)
        warnings += self._about_stated_scores()
        if self.request.evidence.ratings and self.forecaster in BASELINES:
            warnings.append(f"the forecaster {self.forecaster} doesn't follow ratings; the default does")
        if self.request.evidence.benchmark and tells_of_a_change(self.request.description):
            warnings.append("the text tells of a change to the benchmark; for a variant, use --like, not --benchmark")
        for name, match in self._matches.items():
            if match.model is self._placed:
                warnings += cautions.about_placed(name, match)
                continue
            if name not in self._model_warnings:
                self._model_warnings[name] = cautions.about_model(name, match, self.fit)
            warnings += self._model_warnings[name]
        return warnings

    def _about_stated_scores(self) -> list[str]:
        given = {observation.question.match.model.name for observation in self.observations}
        stated = stated_scores(self.request.description, self.catalogue)
        if not stated and not self.observations:
            return cautions.about_best_score(self.request.description)
        return cautions.about_stated_scores([(name, score) for name, score in stated if name not in given])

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
    if llm and name in WITH_LLM and not llm.settings.asks_for_scores:
        raise InputError(f"the forecaster {name} needs the model's own scores; leave out --ask ratings or {name}")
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
