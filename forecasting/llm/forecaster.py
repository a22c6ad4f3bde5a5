"""A language model beside one fit: as the default's rater, as a forecaster alone, or blended with the default."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from precog.core.errors import InputError
from precog.forecasting.description.reading import Reading
from precog.forecasting.explanation import readability
from precog.forecasting.fitting import store as fit_store
from precog.forecasting.fitting.fit import Fit
from precog.forecasting.llm.blend import Blend
from precog.forecasting.llm.opinions import Opinion, ask_for_opinions, fallback_warnings
from precog.forecasting.llm.prompts import ForecastPrompt
from precog.forecasting.llm.rating.rater import Rater
from precog.forecasting.llm.session import LlmSession
from precog.forecasting.llm.sources import Library
from precog.forecasting.model.protocol import Prediction, Question
from precog.forecasting.results import LlmForecast
from precog.retrieval.index import Index
from precog.retrieval.limits import Limits

_MOST_REMEMBERED_OPINIONS = 5000


class LlmForecaster:
    """Forecasts with the session's model, which is shown only what `fit` was fitted on.

    `forecaster` is `llm`, `blend` or `default`. Left out, it is the blend if a weight has been fitted. Otherwise it is
    the default, and the model's own forecasts stand beside it. The default follows the model's ratings, and so does
    the blend, which corrects it.
    """

    def __init__(self, session: LlmSession, fit: Fit, forecaster: str | None, as_of: date | None) -> None:
        self.engine = session.settings.engine.label
        self.gives_scores = session.settings.asks_for_scores
        self._session = session
        self._fit = fit
        self._limits = Limits(as_of)
        self._opinions: dict[str, Opinion] = {}
        self._failures: list[str | None] = []
        self._warnings = session.warnings

        corpus = fit_store.corpus_for(fit.origin.scope)
        fitted = session.fitted
        why_unfitted = f"{session.why_unfitted}; run `precog fit --llm` with these settings"
        if as_of:
            corpus = corpus.before(as_of)
            self._warnings.append(f"--as-of limits what {self.engine} is shown, but not what it remembers")
            if fitted and fitted.made >= as_of:
                fitted = None
                why_unfitted = f"its weight was fitted on or after {as_of}, so --as-of can't use it"
        self._library = Library(corpus, fit.default.standing.abilities, Index(), session.report)

        self._blend = fitted.trust if fitted else Blend()
        self.weight = round(self._blend.weight, 3) if fitted else None
        self.name = forecaster or ("blend" if fitted else "default")
        is_rater = session.settings.asks_for_ratings and self.name != "llm"
        self._rater = Rater(session, as_of) if is_rater else None
        if self.gives_scores and not fitted:
            if self.name == "blend":
                raise InputError(f"{self.engine} can't be blended: {why_unfitted}")
            self._warnings.append(f"the intervals of {self.engine} are its own, and not calibrated: {why_unfitted}")

    def rated(self, readings: Sequence[Reading]) -> list[Reading]:
        """Return the readings with the model's ratings, if it is asked for any."""
        return self._rater.rated(readings) if self._rater else list(readings)

    def predict(self, questions: Sequence[Question]) -> list[Prediction]:
        """Return a prediction for each question, from the forecaster that was chosen."""
        if self.name == "default":
            _, rated = self._defaults(questions)
            return rated
        if self.name == "llm":
            return [opinion.alone(self._blend) for opinion in self._ask(questions)]
        return [opinion.blended(self._blend) for opinion in self._ask(questions)]

    def own_forecasts(self, names: Sequence[str], questions: Sequence[Question]) -> list[LlmForecast]:
        """Return the model's own forecast for each question, with its reasoning, and without known scores or pilots.

        `names` are the questions' models as the user wrote them. The list is empty unless the model `gives_scores`.
        """
        if not self.gives_scores:
            return []
        return [self._own_forecast(name, opinion) for name, opinion in zip(names, self._ask(questions), strict=True)]

    def warnings(self) -> list[str]:
        """Return the warnings so far, including those about questions on which the model gave no forecast."""
        of_rater = self._rater.warnings() if self._rater else []
        return self._warnings + of_rater + fallback_warnings(self.engine, self._failures)

    def reload_index(self) -> None:
        """Let later searches see the papers that were indexed since the first search."""
        self._library.papers.reload()

    def _own_forecast(self, name: str, opinion: Opinion) -> LlmForecast:
        precedents = opinion.prompt.precedents
        confidence = opinion.view.confidence if opinion.view else None
        return LlmForecast(
            model=name,
            **opinion.alone(self._blend).rounded(),
            stated_confidence=None if confidence is None else round(confidence, 3),
            fallback=opinion.failure,
            precedents=precedents.search.sources if precedents else [],
            reasoning=[sample.reasoning for sample in opinion.samples],
        )

    def _defaults(self, questions: Sequence[Question]) -> tuple[list[Prediction], list[Prediction]]:
        """Return the default's predictions without the given ratings, and with them."""
        rated = readability.answers(self._fit.default, questions)
        if not any(question.reading.given for question in questions):
            return rated, rated
        without = {question.reading: replace(question.reading, given=None) for question in questions}
        unrated = readability.answers(self._fit.default, [Question(without[q.reading], q.match) for q in questions])
        if self._rater:
            for question, before, after in zip(questions, unrated, rated, strict=True):
                self._rater.note_move(question, before, after)
        return unrated, rated

    def _ask(self, questions: Sequence[Question]) -> list[Opinion]:
        """A prompt that comes up again is neither asked nor counted again."""
        defaults, rated = self._defaults(questions)
        prompts = [
            ForecastPrompt(
                question, default, self._library, self._limits, self._session.settings, self._session.retrieve
            )
            for question, default in zip(questions, defaults, strict=True)
        ]
        if len(self._opinions) > _MOST_REMEMBERED_OPINIONS:
            self._opinions.clear()
        new = {prompt.text: prompt for prompt in prompts if prompt.text not in self._opinions}
        opinions = ask_for_opinions(self._session, list(new.values()))
        self._opinions.update(zip(new, opinions, strict=True))
        self._failures += [opinion.failure for opinion in opinions]
        return [self._opinions[prompt.text].beside(default) for prompt, default in zip(prompts, rated, strict=True)]
