"""Held-out rows as a language model rates them, and the forecasts that its ratings lead to."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import numpy as np

from precog.core.statistics import positions_by_group
from precog.forecasting.description.given_ratings import GivenRatings, as_values
from precog.forecasting.description.reading import Reading
from precog.forecasting.explanation import readability
from precog.forecasting.llm.evaluation.cross_fitting import cross_fitted
from precog.forecasting.llm.evaluation.held_out import HeldOut, is_newer
from precog.forecasting.llm.rating.dialogue import ask_for_ratings, unrated_warnings
from precog.forecasting.llm.rating.rater import is_worth_rating
from precog.forecasting.llm.rating.trust import RatedExample, RaterTrust
from precog.forecasting.llm.session import LlmSession
from precog.forecasting.model.protocol import Prediction, Question


class RatedRows:
    """Asks the session's model to rate the rows. Unless it is `wanted`, nothing is asked and no row is rated."""

    def __init__(self, session: LlmSession, rows: Sequence[HeldOut], cutoff: date | None, *, wanted: bool) -> None:
        self._rows = rows
        self._engine = session.settings.engine.label
        is_asked = [wanted and is_worth_rating(row.reading) for row in rows]
        descriptions = [row.prompt.description for row, asked in zip(rows, is_asked, strict=True) if asked]
        outcomes = ask_for_ratings(session, descriptions)
        self.warnings = unrated_warnings(self._engine, [outcome.failure for outcome in outcomes.values()])
        self.ratings = [
            outcomes[row.prompt.description].ratings if asked else None
            for row, asked in zip(rows, is_asked, strict=True)
        ]
        """Each row's ratings, or `None` where the model gave none."""
        self.examples = self._examples(cutoff)
        """What the rater's trust may be learned from, by the place of the row."""

    def forecasts(self, trusts: Sequence[RaterTrust]) -> list[Prediction]:
        """Return each row's forecast, which follows its ratings as far as the row's trust says."""
        readings = [
            trust.applied_to(row.reading, ratings, self._engine)
            for row, ratings, trust in zip(self._rows, self.ratings, trusts, strict=True)
        ]
        return _forecasts(self._rows, readings)

    def calibrated(self, unmeasured: RaterTrust) -> list[Prediction]:
        """Return each row's forecast under a trust from other families, or under `unmeasured` if they are too few."""
        trusts = cross_fitted(RaterTrust.fit, list(self.examples.values()), [row.family for row in self._rows])
        return self.forecasts([trust or unmeasured for trust in trusts])

    def _examples(self, cutoff: date | None) -> dict[int, RatedExample]:
        """A row teaches only if the model can't remember it, and if none of its ratings are the user's."""
        values = {
            place: as_values(ratings)
            for place, (row, ratings) in enumerate(zip(self._rows, self.ratings, strict=True))
            if ratings and is_newer(row.released, cutoff) and row.reading.given is None
        }
        if not values:
            return {}
        rows = [self._rows[place] for place in values]
        usual = GivenRatings(np.ma.masked_invalid(list(values.values())).mean(axis=0).filled(np.nan))
        own = [GivenRatings(each) for each in values.values()]
        rated = _forecasts(rows, [replace(row.reading, given=its) for row, its in zip(rows, own, strict=True)])
        typical = _forecasts(rows, [replace(row.reading, given=usual) for row in rows])
        examples = [
            RatedExample(row.prompt.default, *both, row.reading.facts.lower_is_better, row.measured, row.family)
            for row, both in zip(rows, zip(rated, typical, strict=True), strict=True)
        ]
        return dict(zip(values, examples, strict=True))


def _forecasts(rows: Sequence[HeldOut], readings: Sequence[Reading]) -> list[Prediction]:
    """Return the forecast of each row under another reading, by the forecaster that was fitted without the row."""
    predictions = [row.prompt.default for row in rows]
    changed = [place for place, row in enumerate(rows) if readings[place] is not row.reading]
    for group in positions_by_group([id(rows[place].forecaster) for place in changed]):
        places = [changed[member] for member in group]
        questions = [Question(readings[place], rows[place].prompt.question.match) for place in places]
        for place, prediction in zip(places, readability.answers(rows[places[0]].forecaster, questions), strict=True):
            predictions[place] = prediction
    return predictions
