"""Forecast held-out records, each from a fit that never saw its family."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, fields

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

# The name of each ablation starts with this.
WITHOUT = "without "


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
    return {"format": reading.format, "domain": reading.domain, "modality": reading.facts.modality}


def as_scored(name: str, forecaster: Forecaster, questions: Sequence[Question]) -> list[Prediction]:
    """Return the predictions as a user would get them, except that `mean` stays the same whatever the text."""
    return forecaster.predict(questions) if name == "mean" else answers(forecaster, questions)


def questions_about(
    records: Sequence[Record],
    corpus: Corpus,
    training: Training,
    embedder: Embedder,
    report: Report,
    retold: bool = False,
) -> list[Question]:
    """Return the question that each record answers. `retold` uses a paraphrase of its card, where there is one."""
    tasks = [corpus.tasks[record.task] for record in records]
    texts = [task.paraphrases[0] if retold and task.paraphrases else task.card or "" for task in tasks]
    readings = training.reader.read(encode_cards(texts, embedder, report))
    return [
        Question(reading.run_as(row.metric, read_setup(row.setup, row.shots)), ModelMatch(corpus.models[row.model]))
        for reading, row in zip(readings, records, strict=True)
    ]


def run_round(
    corpus: Corpus,
    held: Fold,
    forecasters: Collection[str],
    embedder: Embedder,
    ablate: bool,
    report: Report,
) -> Iterator[Trial]:
    """Fit the named forecasters on one fold, and yield their trials on its held-out records.

    The default forecaster is also tried on paraphrases, on unknown models, given the score of one other model, and,
    with `ablate`, without each of its parts.
    """
    training = Training.prepare(held.fitted_on, embedder, report)

    def ask(records: Sequence[Record], retold: bool = False) -> list[Question]:
        return questions_about(records, corpus, training, embedder, report, retold)

    questions = ask(held.scored)
    mean = MeanForecaster.fit(training).mean

    def trials(variant: str, predictions: Sequence[Prediction | None]) -> Iterator[Trial]:
        for record, question, prediction in zip(held.scored, questions, predictions, strict=True):
            if prediction:
                groups = groups_of(question) | {"source": record.source}
                column = (record.task, record.metric)
                yield Trial(variant, corpus.family_of(record), record.score, prediction, mean, groups, column)

    for name, baseline in BASELINES.items():
        if name in forecasters:
            yield from trials(name, as_scored(name, baseline.fit(training), questions))
    if "default" not in forecasters:
        return
    default, parts, held_out = DefaultForecaster.fit(training, Method())
    predictions = answers(default, questions)
    yield from trials("default", predictions)
    yield from trials("from a retelling", answers(default, ask(held.scored, retold=True)))
    yield from trials("as an unknown model", answers(default, [_anonymous(question) for question in questions]))

    joint = Joint.fit(training, parts, held_out)
    others = _other_models(corpus, held.scored)
    informed: list[Prediction | None] = [None] * len(questions)
    if others:
        seen = ask(list(others.values()))
        for row, question, guess in zip(others, seen, answers(default, seen), strict=True):
            observed = [Observation(question, others[row].score)]
            belief = joint.believe(default.standing, [questions[row]], [predictions[row], guess], observed)
            informed[row] = belief.predictions[0]
    yield from trials("given one other model", informed)

    if ablate:
        for part in fields(Method):
            report(f"refitting without {part.name}")
            ablated, _, _ = DefaultForecaster.fit(training, Method(**{part.name: False}))
            yield from trials(WITHOUT + part.name.replace("_", " "), answers(ablated, questions))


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
