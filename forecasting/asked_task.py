"""The task that a request is about: how it reads, and what each related benchmark says of its scores."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from precog.core.parsing.setups import Setup
from precog.core.statistics import Floats
from precog.forecasting.description.facts import Facts, read_facts
from precog.forecasting.description.given_ratings import SCALES, GivenRatings, Ratings, as_overrides, as_values
from precog.forecasting.description.overrides import check_key, overridden
from precog.forecasting.description.reading import Reading
from precog.forecasting.evidence.anchors import Anchor, Hypothesis, changed, hypothesis_of
from precog.forecasting.evidence.identification import Named, resembled_benchmarks
from precog.forecasting.evidence.precedents import with_usual_options
from precog.forecasting.explanation import readability
from precog.forecasting.fitting.fit import Fit
from precog.forecasting.model.protocol import Prediction, Question
from precog.forecasting.regression.logits import LogitScale
from precog.forecasting.request import ForecastRequest

# To override one of these is the same as to edit the description.
_AS_IF_STATED = ("options", "language", "context", "shots", "purpose", "built")
# A shorter text, such as "Like MMLU, but in Welsh", is read together with the card of the benchmark that is named.
_FEWEST_WORDS_ALONE = 20
# This is read in place of the card of a benchmark that has none.
_NO_CARD = "A language model answers the questions of a benchmark, and we report its score."


def text_to_read(request: ForecastRequest, named: Named, fit: Fit) -> str:
    """Return the description, or a named benchmark's card where the description says too little to stand alone."""
    description = request.description
    if not named.anchors:
        return description
    first = named.anchors[0]
    card = None if first.card is None else fit.precedents.card_texts[first.card]
    if first.relation == "is" and not request.evidence.benchmark:  # the text only asks about the benchmark
        return card or description
    return f"{card or _NO_CARD} {description}".strip() if _is_short(description) else description


def with_ratings(reading: Reading, ratings: Ratings) -> Reading:
    """Return the reading with the ratings that the user gave, if any.

    They are ratings of the task as it is described. So they come before the overrides, and they don't move the
    measured scores of a benchmark that the task is.
    """
    if ratings.keys() & SCALES:
        reading = replace(reading, given=GivenRatings(as_values(ratings)))
    return overridden(reading, as_overrides(ratings))


@dataclass(frozen=True)
class AskedTask:
    """A request's task, with the known benchmarks that it is, looks like or is built on."""

    reading: Reading
    stated: Reading
    """The reading with only those overrides that a description could as well have stated."""
    anchors: list[Anchor]

    @classmethod
    def of(cls, request: ForecastRequest, named: Named, reading: Reading, fit: Fit, *, recognise: bool) -> "AskedTask":
        """Correct the reading of `text_to_read` by the request. With `recognise`, look for unnamed benchmarks too."""
        anchors = named.anchors
        if anchors:
            reading = _with_own_facts(with_usual_options(reading), read_facts(request.description), named.setup)
            if anchors[0].relation == "is" or _is_short(request.description):
                reading = reading.turned(fit.known.is_lower_better(anchors[0].target))
        overrides = {key: value for key, value in request.overrides.items() if check_key(key) in _AS_IF_STATED}
        stated = replace(request, overrides=overrides).applied_to(reading)
        if not anchors and recognise and not readability.why_unreadable(reading):
            anchors = resembled_benchmarks(stated, request.metric, fit.known, fit.precedents)
        return cls(stated if overrides == request.overrides else request.applied_to(reading), stated, anchors)

    def hypotheses(self, questions: Sequence[Question], described: Sequence[Prediction], fit: Fit) -> list[Hypothesis]:
        """Return what each anchor says of the questions, whose predictions from the description are `described`.

        Where the task differs from a benchmark in a stated fact or an override, the benchmark's scores move by as much
        as the default forecaster's would. That costs no call of a language model.
        """

        def asked_of(reading: Reading) -> list[Question]:
            return [Question(reading, question.match) for question in questions]

        @cache
        def default_logits(reading: Reading) -> Floats:
            return _logits(readability.answers(fit.default, asked_of(reading)), reading)

        logits = _logits(described, self.reading)
        readings = {self.stated.facts: self.stated}
        hypotheses = []
        for anchor in self.anchors:
            reading = self.stated
            if anchor.card is not None:
                # The model of variants has its own, fitted effect of a language.
                reading = fit.precedents.with_facts_of(anchor.card, reading, language_too=not anchor.is_variant)
            reading = readings.setdefault(reading.facts, reading)
            is_same = reading is self.reading
            shifts = np.zeros(len(questions)) if is_same else default_logits(self.reading) - default_logits(reading)
            hypothesis = hypothesis_of(anchor, asked_of(reading), logits - shifts, fit.known, fit.variants)
            hypotheses.append(changed(hypothesis, shifts))
        return hypotheses


def _is_short(description: str) -> bool:
    return len(description.split()) < _FEWEST_WORDS_ALONE


def _logits(predictions: Sequence[Prediction], reading: Reading) -> Floats:
    return LogitScale(reading.facts.lower_is_better).logits([prediction.score for prediction in predictions])


def _with_own_facts(reading: Reading, stated: Facts, named: Setup) -> Reading:
    """Return a reading that may be of a card, with what the user's own text states. The setup is always the user's."""
    facts = replace(
        reading.facts,
        options=stated.options or reading.facts.options,
        languages=stated.languages or reading.facts.languages,
        context_tokens=stated.context_tokens or reading.facts.context_tokens,
        setup=named.over(stated.setup),
    )
    return replace(reading, facts=facts)
