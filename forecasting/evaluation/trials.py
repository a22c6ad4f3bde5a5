"""Forecast held-out records, each from a fit that never saw its family."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from precog.core.parsing.setups import read_setup
from precog.core.records import Record
from precog.corpus.corpus import Corpus
from precog.corpus.models.catalogue import ModelMatch
from precog.forecasting.description.texts import Report, encode_cards
from precog.forecasting.evaluation.splits import Fold
from precog.forecasting.evidence.joint import Joint, Observation
from precog.forecasting.explanation.readability import answers
from precog.forecasting.fitting.fit import BASELINES
from precog.forecasting.model.baselines import MeanForecaster
from precog.forecasting.model.default import DefaultForecaster
from precog.forecasting.model.difficulty import Method
from precog.forecasting.model.protocol import Forecaster, Prediction, Question
from precog.forecasting.model.training import Training
from precog.retrieval.embedders import Embedder

GIVEN_ONE, RETOLD, UNKNOWN_MODEL = "given one other model", "from a retelling", "as an unknown model"
WITHOUT = "without "
_ANONYMOUS = {"name": "", "maker": None, "line": None}


@dataclass(frozen=True)
class Trial:
    """One forecast beside its measured score. `variant` is a forecaster's name, or a change to the default."""

    variant: str
    family: str
    measured: float
    prediction: Prediction
    mean: float
    """What `mean` forecast."""
    groups: dict[str, str]
    column: tuple[str, str]
    """The task and the metric."""
    fell_back: bool = False
    """A language model gave no forecast, so this is the default's."""


def groups_of(question: Question) -> dict[str, str]:
    reading = question.reading
    return {"format": reading.format, "domain": reading.domain, "modality": reading.facts.modality}


def as_scored(name: str, forecaster: Forecaster, questions: Sequence[Question]) -> list[Prediction]:
    """As a user would get them, but `mean` stays the yardstick whatever the text."""
    return forecaster.predict(questions) if name == "mean" else answers(forecaster, questions)


def questions_about(
    records: Sequence[Record],
    corpus: Corpus,
    training: Training,
    embedder: Embedder,
    report: Report,
    retold: bool = False,
) -> list[Question]:
    tasks = [corpus.tasks[record.task] for record in records]
    texts = [task.paraphrases[0] if retold and task.paraphrases else task.card or "" for task in tasks]
    readings = training.reader.read(encode_cards(texts, embedder, report))
    return [
        Question(reading.run_as(r.metric, read_setup(r.setup, r.shots)), ModelMatch(corpus.models[r.model]))
        for reading, r in zip(readings, records, strict=True)
    ]


def run_round(
    corpus: Corpus,
    held: Fold,
    forecasters: Collection[str],
    embedder: Embedder,
    ablate: bool,
    report: Report,
) -> Iterator[Trial]:
    training = Training.prepare(held.fitted_on, embedder, report)

    def ask(records: Sequence[Record], retold: bool = False) -> list[Question]:
        return questions_about(records, corpus, training, embedder, report, retold)

    questions, mean = ask(held.scored), MeanForecaster.fit(training)

    def trials(variant: str, predictions: Sequence[Prediction | None]) -> Iterator[Trial]:
        for record, question, prediction in zip(held.scored, questions, predictions, strict=True):
            if prediction:
                groups, column = groups_of(question) | {"source": record.source}, (record.task, record.metric)
                yield Trial(variant, corpus.family_of(record), record.score, prediction, mean.mean, groups, column)

    for name in (name for name in BASELINES if name in forecasters):
        yield from trials(name, as_scored(name, BASELINES[name].fit(training), questions))
    if "default" not in forecasters:
        return
    default, parts, held_out = DefaultForecaster.fit(training, Method())
    predictions = answers(default, questions)
    yield from trials("default", predictions)
    yield from trials(RETOLD, answers(default, ask(held.scored, retold=True)))
    strangers = [Question(q.reading, ModelMatch(q.match.model.model_copy(update=_ANONYMOUS), False)) for q in questions]
    yield from trials(UNKNOWN_MODEL, answers(default, strangers))

    joint, others = Joint.fit(training, parts, held_out), _other_models(corpus, held.scored)
    seen = ask(list(others.values())) if others else []
    informed: list[Prediction | None] = [None] * len(questions)
    for (row, other), question, guess in zip(others.items(), seen, answers(default, seen) if seen else [], strict=True):
        observed = [Observation(question, other.score)]
        belief = joint.believe(default.standing, [questions[row]], [predictions[row], guess], observed)
        informed[row] = belief.predictions[0]
    yield from trials(GIVEN_ONE, informed)

    for part in fields(Method) if ablate else ():
        report(f"refitting without {part.name}")
        ablated = DefaultForecaster.fit(training, replace(Method(), **{part.name: False}))[0]
        yield from trials(WITHOUT + part.name.replace("_", " "), answers(ablated, questions))


def _other_models(corpus: Corpus, scored: Sequence[Record]) -> dict[int, Record]:
    """For each scored record that has any, another model's record on its task and metric, drawn at random."""
    columns = defaultdict(list)
    for record in corpus.records:
        columns[record.task, record.metric].append(record)
    random, drawn = np.random.default_rng(0), {}
    for row, record in enumerate(scored):
        if others := [other for other in columns[record.task, record.metric] if other.model != record.model]:
            drawn[row] = others[random.integers(len(others))]
    return drawn
