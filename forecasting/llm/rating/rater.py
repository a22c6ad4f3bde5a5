"""A language model that rates the descriptions of a command's requests."""

from collections.abc import Sequence
from datetime import date

from precog.forecasting.description.given_ratings import SCALES
from precog.forecasting.description.reading import Reading
from precog.forecasting.explanation import readability
from precog.forecasting.fitting import store as fit_store
from precog.forecasting.llm.rating import trust_store
from precog.forecasting.llm.rating.dialogue import RatingOutcome, ask_for_ratings, unrated_warnings
from precog.forecasting.llm.rating.trust import RaterTrust
from precog.forecasting.llm.session import LlmSession
from precog.forecasting.model.protocol import Prediction, Question

_MOST_REMEMBERED_DESCRIPTIONS = 5000
# The ratings of SmolLM3-3B made forecasts far worse, so a model of about that size has to earn its weight first.
_LEAST_BILLIONS = 7
_TOO_SMALL = "so small a model tends to mislead; measure it with `precog fit --llm`, or insist with --ask both"


def is_worth_rating(reading: Reading) -> bool:
    """Say whether a model's ratings could change the forecast: the text can be read, and a scale is still open."""
    is_rated = reading.given is not None and len(reading.given.by_name()) == len(SCALES)
    return not is_rated and not readability.why_unreadable(reading)


def _trust_at_first(session: LlmSession) -> RaterTrust:
    """Return the trust in a rater that has not been measured, which is full unless the model is known to be small."""
    engine = session.settings.engine
    size = fit_store.current().catalogue.resolve(engine.forecast_as or engine.model).model.size_b
    is_small = size is not None and size < _LEAST_BILLIONS
    return RaterTrust(weight=0) if is_small and not session.is_told_to_rate else RaterTrust()


class Rater:
    """Puts the session's model's ratings into readings, as far as that model can be trusted.

    With `as_of`, a measurement that was made on or after that day is not used.
    """

    def __init__(self, session: LlmSession, as_of: date | None = None) -> None:
        self._session = session
        self._engine = session.settings.engine.label
        self._outcomes: dict[str, RatingOutcome] = {}
        self._failures: list[str | None] = []
        self._largest_move: float | None = None
        stored = trust_store.find(session.settings, fit_store.current().origin.corpus_hash)
        self.measured = None if stored and as_of and stored.made >= as_of else stored
        self.trust = self.measured.trust if self.measured else _trust_at_first(session)

    def rated(self, readings: Sequence[Reading]) -> list[Reading]:
        """Return the readings with the model's ratings. A description that comes up again is not asked again."""
        if not self.trust.weight:
            return list(readings)
        if len(self._outcomes) > _MOST_REMEMBERED_DESCRIPTIONS:
            self._outcomes.clear()
        texts = {reading: reading.text.description for reading in readings if is_worth_rating(reading)}
        new = ask_for_ratings(self._session, [text for text in texts.values() if text not in self._outcomes])
        self._outcomes.update(new)
        self._failures += [outcome.failure for outcome in new.values()]
        rated = {
            reading: self.trust.applied_to(reading, self._outcomes[text].ratings, self._engine)
            for reading, text in texts.items()
        }
        return [rated.get(reading, reading) for reading in readings]

    def note_move(self, question: Question, unrated: Prediction, rated: Prediction) -> None:
        """Keep track of how far the model's ratings have moved a forecast, for `warnings`."""
        given = question.reading.given
        if given and self._engine in given.sources:
            self._largest_move = max(self._largest_move or 0, abs(rated.score - unrated.score))

    def warnings(self) -> list[str]:
        """Return what the user should know of the ratings so far."""
        warnings = unrated_warnings(self._engine, self._failures)
        if not self.trust.weight:
            reason = "they added nothing on held-out families" if self.measured else _TOO_SMALL
            warnings.append(f"{self._engine} was not asked for ratings: {reason}")
        elif not self.measured and self._largest_move is not None:
            warnings.append(
                f"the ratings moved the forecasts by up to {self._largest_move:.0f} points, but {self._engine} has not"
                " been measured as a rater; run `precog fit --llm`, or leave its ratings out with --ask scores"
            )
        return warnings
