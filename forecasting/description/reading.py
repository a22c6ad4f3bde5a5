"""What precog takes a description to say, once the user has had the last word."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from precog.core.parsing.metrics import KINDS, metric_kind
from precog.core.parsing.setups import Setup, read_setup
from precog.core.statistics import Floats
from precog.forecasting.description import scales
from precog.forecasting.description.card_index import MEANING, CardIndex, closeness, text_kernel
from precog.forecasting.description.facts import Facts
from precog.forecasting.description.texts import Text
from precog.forecasting.regression.gaussian_process import same, solve
from precog.retrieval.embedders import Vectors, unit
from precog.retrieval.tuned_encoder import tuned_encoder

USUAL_OPTIONS = 4
_NO_GUESSING = {"BLEU", "ROUGE", "ROUGE-2", "chrF", "span F1", "harm rate", "win rate"}
_CLOSED_FORMATS = [scales.FORMAT_PART.start + scales.FORMATS.index(name) for name in ("choice", "label")]
_HEAD_KERNEL = (0.4, 0.3, 0.3)


@dataclass(frozen=True, eq=False)
class Reading:
    text: Text
    facts: Facts
    ratings: Floats
    """The head's ratings, laid out as in `scales`."""
    similarities: Floats
    """To each fitted card, of shape (3, cards)."""
    nearness: Floats
    """The closeness of the best precedent, and the mean closeness of the best ten."""
    demand_changes: Floats = field(default_factory=lambda: np.zeros(len(scales.DEMANDS)))
    """What the user added to each demand."""
    stated: tuple[tuple[str, str], ...] = ()
    """The overrides, the metric and the setup in the user's own words, for a language model."""

    @property
    def format(self) -> str:
        if self.facts.multiple_choice and self.is_closed:
            return "choice"
        shares = self.ratings[scales.FORMAT_PART].copy()
        shares[: len(_CLOSED_FORMATS)] -= self.facts.open_ended
        return scales.FORMATS[int(np.argmax(shares[: len(_CLOSED_FORMATS)] if self.options else shares))]

    @property
    def domain(self) -> str:
        return scales.DOMAINS[int(np.argmax(self.ratings[scales.DOMAIN_PART]))]

    @property
    def topicality(self) -> float:
        """How like the nearest cards the text is, and how like cards in general."""
        return float(np.sort(self.similarities[MEANING])[-3:].mean() / 2 + self.similarities[MEANING].mean())

    def demand(self, name: str) -> float:
        place = scales.DEMANDS.index(name)
        return float(np.clip(self.ratings[place] + self.demand_changes[place], 0, 5))

    @property
    def is_closed(self) -> bool:
        """The rules find counts in open tasks too (`three options for the user`), so the head must half agree."""
        return self.facts.options_are_certain or float(self.ratings[_CLOSED_FORMATS].sum()) > 0.25

    @cached_property
    def options(self) -> int | None:
        if not self.is_closed:
            return None
        return self.facts.options or (USUAL_OPTIONS if self.facts.multiple_choice else None)

    @cached_property
    def chance(self) -> float:
        """What guessing scores."""
        if not self.options or self.facts.lower_is_better or self.facts.metric in _NO_GUESSING:
            return 0.0
        return 100 / self.options

    @cached_property
    def kind(self) -> Floats:
        """The facts that may act in any direction."""
        facts = self.facts
        modalities = [facts.modality == name for name in ("image", "video", "audio")]
        metrics = [facts.metric == name for name in KINDS]
        tools = bool(self.text.facts.setup.tools)
        return np.array([bool(self.options), facts.lower_is_better, tools, *modalities, *metrics], dtype=float)

    def turned(self, lower_is_better: bool) -> "Reading":
        """For a task whose direction is on record."""
        if lower_is_better == self.facts.lower_is_better:
            return self
        return replace(self, facts=replace(self.facts, lower_is_better=lower_is_better))

    def run_as(self, metric: str | None, setup: Setup) -> "Reading":
        """A metric and a setup that are given apart from the description overrule it."""
        kind = metric_kind(metric)
        facts = replace(
            self.facts,
            metric=kind or self.facts.metric,
            lower_is_better=self.facts.lower_is_better or (kind == "harm rate" and not self.facts.higher_is_better),
            setup=setup.over(Setup(attempts=read_setup(metric).attempts)).over(self.facts.setup),
        )
        return self if facts == self.facts else replace(self, facts=facts)


@dataclass(eq=False)
class DescriptionReader:
    """The ratings head: the tuned encoder's ratings, corrected by the labels of like cards."""

    index: CardIndex
    corrections: Vectors

    @classmethod
    def fit(
        cls, tellings: Sequence[Sequence[Text]], labels: Sequence[list[float] | None], families: Sequence[str]
    ) -> tuple["DescriptionReader", list[Reading]]:
        """Also gives each card's reading as it would be if its family were new."""
        index, cards = CardIndex.fit(tellings), [texts[0] for texts in tellings]
        first_guess = tuned_encoder().ratings(unit(index.demands))
        errors = np.array([guess if x is None else x for x, guess in zip(labels, first_guess, strict=True)])
        related, similarities = same(families), index.similarities(cards)
        noise = 0.05 * related + np.diag([1e4 if label is None else 0.12 for label in labels])
        weights, held_out = solve(
            text_kernel(index.among_cards(), *_HEAD_KERNEL) + noise,
            errors - first_guess,
            text_kernel(similarities, *_HEAD_KERNEL),
            families,
        )
        readings = _readings(cards, held_out, similarities, closeness(similarities) * (1 - related))
        return cls(index, weights.astype(np.float32)), readings

    def read(self, texts: Sequence[Text]) -> list[Reading]:
        distinct = list(dict.fromkeys(texts))
        similarities = self.index.similarities(distinct)
        corrections = text_kernel(similarities, *_HEAD_KERNEL) @ self.corrections
        readings = dict(
            zip(distinct, _readings(distinct, corrections, similarities, closeness(similarities)), strict=True)
        )
        return [readings[text] for text in texts]


def _readings(texts: Sequence[Text], corrections: Floats, similarities: Floats, close: Floats) -> list[Reading]:
    ratings = tuned_encoder().ratings(np.array([text.demands for text in texts])) + corrections
    for row, text in enumerate(texts):
        if text.facts.level:  # what is stated outranks what is estimated
            ratings[row, scales.DEMANDS.index("expertise")] = text.facts.level
    best = -np.sort(-close, axis=1)[:, :10]
    nearness = np.column_stack([best[:, 0], best.mean(axis=1)])
    return [Reading(text, text.facts, ratings[i], similarities[i], nearness[i]) for i, text in enumerate(texts)]
