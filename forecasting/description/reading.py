"""What precog takes a description to say, once the user has had the last word."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from precog.core.parsing.metrics import KINDS, metric_kind
from precog.core.parsing.setups import Setup, read_setup
from precog.core.statistics import Floats
from precog.forecasting import hyperparameters as hp
from precog.forecasting.description import scales
from precog.forecasting.description.card_index import MEANING, CardIndex, closeness, text_kernel
from precog.forecasting.description.facts import Facts
from precog.forecasting.description.given_ratings import GivenRatings
from precog.forecasting.description.prose import scoring
from precog.forecasting.description.texts import Text
from precog.forecasting.regression.gaussian_process import label_codes, same, solve
from precog.retrieval.embedders import Vectors, unit
from precog.retrieval.tuned_encoder import tuned_encoder

# Under these metrics, guessing among the options earns no fixed score.
_NO_GUESSING = {"BLEU", "ROUGE", "ROUGE-2", "chrF", "span F1", "harm rate", "win rate"}
_CLOSED_FORMATS = [scales.FORMAT_PART.start + scales.FORMATS.index(name) for name in scales.CLOSED_FORMATS]


@dataclass(frozen=True, eq=False)
class Reading:
    """A task as the forecasters see it. Readings are compared and hashed by identity."""

    text: Text
    facts: Facts
    ratings: Floats
    """The estimated ratings, laid out as in `scales`."""
    similarities: Floats
    """The similarities to each fitted card, of shape (3, cards)."""
    nearness: Floats
    """The closeness of the best precedent, and the mean closeness of the best `NEARNESS_CARDS`."""
    demand_changes: Floats = field(default_factory=lambda: np.zeros(len(scales.DEMANDS)))
    """What the user added to each demand."""
    stated: tuple[tuple[str, str], ...] = ()
    """The overrides, the metric and the setup in the user's own words, for a language model."""
    given: GivenRatings | None = None
    """The ratings that the user or a language model gave, if any."""

    @property
    def best_ratings(self) -> Floats:
        """Return the given ratings, with the estimates on the scales that were not given."""
        return self.ratings if self.given is None else self.given.over(self.ratings)

    @property
    def format(self) -> str:
        """Return the format of the answers, which is one of `scales.FORMATS`. Stated facts outrank the ratings."""
        if self.facts.multiple_choice and self.is_closed:
            return "choice"
        shares = self.best_ratings[scales.FORMAT_PART].copy()
        closed = shares[: len(scales.CLOSED_FORMATS)]  # a view; the closed formats come first
        if self.facts.open_ended:
            closed -= 1
        return scales.FORMATS[int(np.argmax(closed if self.options else shares))]

    @property
    def domain(self) -> str:
        """Return the likeliest of `scales.DOMAINS`."""
        return scales.DOMAINS[int(np.argmax(self.best_ratings[scales.DOMAIN_PART]))]

    @property
    def challenge(self) -> float:
        """Return how far, from 0 to 1, the task is taken to be built to challenge the best models of its day."""
        if self.facts.purpose:
            return float(self.facts.purpose == "challenge")
        if self.facts.filtered:
            return 1.0
        return float(np.interp(self.ratings[scales.PURPOSE], hp.CHALLENGE_RANGE, (0, 1)))

    @property
    def purpose(self) -> str:
        """Return the likelier of `scales.PURPOSES`."""
        return "challenge" if self.challenge >= 1 / 2 else "ordinary"

    @property
    def topicality(self) -> float:
        """Return how much the text resembles a description of a task, going by the nearest cards and by all cards."""
        cosines = self.similarities[MEANING]
        return float(np.sort(cosines)[-hp.TOPICALITY_CARDS :].mean() / 2 + cosines.mean())

    def demand(self, name: str) -> float:
        """Return the task's rating on one of `scales.DEMANDS`, from 0 to 5, with the user's change."""
        place = scales.DEMANDS.index(name)
        return float(np.clip(self.best_ratings[place] + self.demand_changes[place], 0, scales.HIGHEST_DEMAND))

    @property
    def is_closed(self) -> bool:
        """Return whether the answer is chosen from fixed options.

        The rules find counts in open tasks too (`three options for the user`), so the ratings must partly agree.
        """
        return self.facts.options_are_certain or float(self.ratings[_CLOSED_FORMATS].sum()) > hp.CLOSED_FORMAT_SHARE

    @cached_property
    def options(self) -> int | None:
        """Return the number of options, or `None` if the task is open or the number is unknown."""
        if not self.is_closed:
            return None
        return self.facts.options or (hp.USUAL_OPTIONS if self.facts.multiple_choice else None)

    @cached_property
    def chance(self) -> float:
        """Return the score that guessing gets."""
        if not self.options or self.facts.lower_is_better or self.facts.metric in _NO_GUESSING:
            return 0.0
        return 100 / self.options

    @cached_property
    def kind(self) -> Floats:
        """Return indicators of the facts whose effect on a score may have either sign, such as the metric."""
        facts = self.facts
        modalities = [facts.modality == name for name in ("image", "video", "audio")]
        metrics = [facts.metric == name for name in KINDS]
        tools = bool(self.text.facts.setup.tools)
        scorings = [facts.scoring == name for name in scoring.RULES]
        flags = [bool(self.options), facts.lower_is_better, facts.conduct, tools]
        return np.array([*flags, *modalities, *metrics, *scorings], dtype=float)

    def turned(self, lower_is_better: bool) -> "Reading":
        """Return the reading with this direction, for a task whose direction is on record."""
        if lower_is_better == self.facts.lower_is_better:
            return self
        return replace(self, facts=replace(self.facts, lower_is_better=lower_is_better))

    def run_as(self, metric: str | None, setup: Setup) -> "Reading":
        """Return the reading under a metric and a setup, which overrule what the description says."""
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
    """Estimates a description's ratings, and compares it with the fitted cards.

    The tuned encoder gives first ratings. A Gaussian process, fitted to its errors on the rated cards, corrects them.
    """

    index: CardIndex
    corrections: Vectors
    """The dual weights of that process, of shape (cards, ratings)."""

    @classmethod
    def fit(
        cls, wordings: Sequence[Sequence[Text]], labels: Sequence[list[float] | None], families: Sequence[str]
    ) -> tuple["DescriptionReader", list[Reading]]:
        """Return the fitted reader, and each card's reading as it would be if its family were new.

        Each card is given as its wordings, of which the first is the card itself, with its ratings if it has any.
        """
        index = CardIndex.fit(wordings)
        cards = [texts[0] for texts in wordings]
        guesses = tuned_encoder().ratings(unit(index.demands))
        targets = np.array([guess if label is None else label for label, guess in zip(labels, guesses, strict=True)])
        targets = np.where(np.isnan(targets), guesses, targets)
        related = same(families)
        own_noise = [hp.UNRATED_CARD_VARIANCE if label is None else hp.RATED_CARD_VARIANCE for label in labels]
        noise = hp.RATING_FAMILY_VARIANCE * related + np.diag(own_noise)
        similarities = index.similarities(cards)
        duals, held_out = solve(
            _kernel(index.among_cards()) + noise, targets - guesses, _kernel(similarities), families
        )
        readings = _readings(cards, held_out, similarities, closeness(similarities) * (1 - related))
        return cls(index, duals.astype(np.float32)), readings

    def read(self, texts: Sequence[Text]) -> list[Reading]:
        """Return a reading for each text. A text that is given twice gets the same object twice."""
        distinct = list(dict.fromkeys(texts))
        similarities = self.index.similarities(distinct)
        readings = _readings(distinct, _kernel(similarities) @ self.corrections, similarities, closeness(similarities))
        return [readings[place] for place in label_codes(texts)]


def _kernel(similarities: Floats) -> Floats:
    return text_kernel(similarities, hp.RATING_KERNEL_WEIGHTS, hp.RATING_KERNEL_SHARPNESS)


def _readings(texts: Sequence[Text], corrections: Floats, similarities: Floats, close: Floats) -> list[Reading]:
    ratings = tuned_encoder().ratings(np.array([text.demands for text in texts])) + corrections
    for row, text in enumerate(texts):
        if text.facts.level:  # what is stated outranks what is estimated
            ratings[row, scales.DEMANDS.index("expertise")] = text.facts.level
    best = -np.sort(-close, axis=1)[:, : hp.NEARNESS_CARDS]
    nearness = np.column_stack([best.max(axis=1), best.mean(axis=1)])
    return [Reading(text, text.facts, ratings[row], similarities[row], nearness[row]) for row, text in enumerate(texts)]
