"""Forecast held-out records, each from a fit that never saw its family."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from datetime import date

import numpy as np

from precog.core.parsing.setups import read_setup
from precog.core.records import Record, Task
from precog.corpus.corpus import Corpus
from precog.corpus.models.catalogue import ModelMatch
from precog.forecasting.description.given_ratings import SCALES
from precog.forecasting.description.reading import Reading
from precog.forecasting.description.texts import Report, encode_cards, quietly
from precog.forecasting.evaluation.splits import FIRST_REPORT_SOURCES, Fold
from precog.forecasting.evidence.joint import Observation
from precog.forecasting.explanation.readability import answers
from precog.forecasting.fitting.fit import BASELINES, Fit, Origin
from precog.forecasting.model.default import DefaultForecaster
from precog.forecasting.model.difficulty import Method
from precog.forecasting.model.protocol import Forecaster, Prediction, Question
from precog.forecasting.model.training import Training
from precog.forecasting.request import Evidence, ForecastRequest
from precog.forecasting.session import ForecastSession
from precog.retrieval.embedders import Embedder, get_embedder

# The name of each ablation starts with this.
WITHOUT = "without "
# This is the default forecaster's prior, before the scores of any benchmark that is named or resembled.
DESCRIPTION_ALONE = "from the description alone"


@dataclass(frozen=True)
class Trial:
    """One forecast beside its measured score. `variant` is a forecaster's name, or a change to the default."""

    variant: str
    family: str
    measured: float
    prediction: Prediction
    mean: float
    """The score that the `mean` forecaster gave."""
    groups: dict[str, str]
    """The kinds of task that it belongs to, such as its format and domain."""
    column: tuple[str, str]
    """The task and the metric."""
    fell_back: bool = False
    """Whether a language model gave no forecast, so that this is the default's."""


def groups_of(question: Question) -> dict[str, str]:
    """Return the kinds of task that a question belongs to, by which trials are grouped."""
    reading = question.reading
    return {
        "purpose": reading.purpose,
        "format": reading.format,
        "domain": reading.domain,
        "modality": reading.facts.modality,
    }


def request_for(
    record: Record, text: str, evidence: Evidence | None = None, built: date | None = None
) -> ForecastRequest:
    """Return the request that a user would make about a record's run, with this text as the description.

    `built` is the day on which the task came out. Without it, the task is taken to be of today.
    """
    overrides = {"built": built.isoformat()} if built else {}
    evidence = evidence or Evidence()
    return ForecastRequest(text, [record.model], record.metric, record.shots, record.setup, overrides, evidence)


def answered(fit: Fit, forecaster: str, requests: Sequence[ForecastRequest], report: Report) -> list[ForecastSession]:
    """Return a session for each request, as a user would get it. The embeddings of the texts are kept on disk."""

    def read(texts: list[str]) -> list[Reading]:
        readings = fit.reader.read(encode_cards(texts, get_embedder(fit.origin.embedder), report))
        return [fit.precedents.with_own_direction(reading) for reading in readings]

    return ForecastSession(fit, forecaster).about_each(requests, read)


def as_scored(session: ForecastSession) -> Prediction:
    """Return a session's one prediction, except that `mean` stays the same whatever the text."""
    if session.forecaster == "mean":
        return session.fit.forecaster("mean").predict(session.questions)[0]
    return session.predictions[0]


def trial_of(variant: str, record: Record, corpus: Corpus, session: ForecastSession, prediction: Prediction) -> Trial:
    """Set a prediction beside the record that it was made for."""
    is_first_report = "yes" if record.source in FIRST_REPORT_SOURCES else "no"
    groups = groups_of(session.questions[0]) | {"source": record.source, "first report": is_first_report}
    column = (record.task, record.metric)
    return Trial(variant, corpus.family_of(record), record.score, prediction, session.fit.mean_score, groups, column)


def run_round(
    corpus: Corpus,
    held: Fold,
    forecasters: Collection[str],
    embedder: Embedder,
    ablate: bool,
    report: Report,
) -> Iterator[Trial]:
    """Fit the named forecasters on one fold, and yield their trials on its held-out records.

    The default forecaster is also tried on paraphrases, with the cards' labelled ratings, without the task's date, on
    unknown models, given the score of one other model, and, with `ablate`, without each of its parts.
    """
    training = Training.prepare(held.fitted_on, embedder, report)
    baselines = [name for name in BASELINES if name in forecasters or name == "mean"]
    fit = Fit.of(training, Origin.of(held.fitted_on, embedder, "shipped"), baselines, quietly)
    tasks = [corpus.tasks[record.task] for record in held.scored]
    requests = [
        request_for(record, task.card or "", built=corpus.built.get(task.key))
        for record, task in zip(held.scored, tasks, strict=True)
    ]

    def trials(variant: str, sessions: Sequence[ForecastSession], rows: Iterable[int] | None = None) -> Iterator[Trial]:
        for row, session in zip(range(len(sessions)) if rows is None else rows, sessions, strict=True):
            yield trial_of(variant, held.scored[row], corpus, session, as_scored(session))

    for name in baselines:
        if name in forecasters:
            yield from trials(name, answered(fit, name, requests, report))
    if "default" not in forecasters:
        return
    sessions = answered(fit, "default", requests, report)
    yield from trials("default", sessions)
    for condition, change in _CONDITIONS.items():
        yield from trials(condition, answered(fit, "default", list(map(change, requests, tasks)), report))

    def from_text_alone(variant: str, forecaster: Forecaster, questions: Sequence[Question]) -> Iterator[Trial]:
        for record, session, prediction in zip(held.scored, sessions, answers(forecaster, questions), strict=True):
            yield trial_of(variant, record, corpus, session, prediction)

    questions = [session.questions[0] for session in sessions]
    yield from from_text_alone(DESCRIPTION_ALONE, fit.default, questions)
    yield from from_text_alone("as an unknown model", fit.default, [_anonymous(question) for question in questions])

    informed = []
    others = _other_models(corpus, held.scored)
    for row, other in others.items():
        run = sessions[row].reading.run_as(None, read_setup(other.setup, other.shots))
        observation = Observation(Question(run, ModelMatch(corpus.models[other.model])), other.score)
        informed.append(sessions[row].with_observation(observation))
    yield from trials("given one other model", informed, others)

    if ablate:
        for part in fields(Method):
            report(f"refitting without {part.name}")
            ablated, _, _ = DefaultForecaster.fit(training, Method(**{part.name: False}))
            yield from from_text_alone(WITHOUT + part.name.replace("_", " "), ablated, questions)


def _retold(request: ForecastRequest, task: Task) -> ForecastRequest:
    return replace(request, description=task.paraphrases[0]) if task.paraphrases else request


def _rated(request: ForecastRequest, task: Task) -> ForecastRequest:
    ratings = {scale: task.ratings[scale] for scale in SCALES if scale in task.ratings}
    return replace(request, evidence=Evidence(ratings=ratings))


def _undated(request: ForecastRequest, task: Task) -> ForecastRequest:
    return replace(request, overrides={})


_CONDITIONS = {"from a retelling": _retold, "with labelled ratings": _rated, "taken to be built today": _undated}


def _anonymous(question: Question) -> Question:
    """Return the question about a model of which only the size, date and kind are known."""
    model = question.match.model.model_copy(update={"name": "", "maker": None, "line": None})
    return Question(question.reading, ModelMatch(model, False))


def _other_models(corpus: Corpus, scored: Sequence[Record]) -> dict[int, Record]:
    """Draw, for each scored record that has any, another model's record on its task and metric."""
    columns = defaultdict(list)
    for record in corpus.records:
        columns[record.task, record.metric].append(record)
    random = np.random.default_rng(0)
    drawn = {}
    for row, record in enumerate(scored):
        others = [other for other in columns[record.task, record.metric] if other.model != record.model]
        if others:
            drawn[row] = others[random.integers(len(others))]
    return drawn
