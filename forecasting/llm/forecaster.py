"""A language model as a forecaster beside one fit: alone, or blended with the default."""

from collections.abc import Sequence
from datetime import date

from precog.core.errors import InputError
from precog.forecasting.explanation import readability
from precog.forecasting.fitting import store as fit_store
from precog.forecasting.fitting.fit import Fit
from precog.forecasting.llm.blend import Blend
from precog.forecasting.llm.opinions import Opinion, ask_for_opinions, fallback_warnings
from precog.forecasting.llm.prompts import ForecastPrompt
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
    the default, and the model's own forecasts stand beside it.
    """

    def __init__(self, session: LlmSession, fit: Fit, forecaster: str | None, as_of: date | None) -> None:
        self.engine = session.settings.engine.label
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
        if not fitted:
            if self.name == "blend":
                raise InputError(f"{self.engine} can't be blended: {why_unfitted}")
            self._warnings.append(f"the intervals of {self.engine} are its own, and not calibrated: {why_unfitted}")

    def predict(self, questions: Sequence[Question]) -> list[Prediction]:
        """Return a prediction for each question, from the forecaster that was chosen."""
        if self.name == "default":
            return readability.answers(self._fit.default, questions)
        if self.name == "llm":
            return [opinion.alone(self._blend) for opinion in self._ask(questions)]
        return [opinion.blended(self._blend) for opinion in self._ask(questions)]

    def own_forecasts(self, names: Sequence[str], questions: Sequence[Question]) -> list[LlmForecast]:
        """Return the model's own forecast for each question, with its reasoning, and without known scores or pilots.

        `names` are the questions' models as the user wrote them.
        """
        return [self._own_forecast(name, opinion) for name, opinion in zip(names, self._ask(questions), strict=True)]

    def warnings(self) -> list[str]:
        """Return the warnings so far, including those about questions on which the model gave no forecast."""
        return self._warnings + fallback_warnings(self.engine, self._failures)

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

    def _ask(self, questions: Sequence[Question]) -> list[Opinion]:
        """A prompt that comes up again is neither asked nor counted again."""
        defaults = readability.answers(self._fit.default, questions)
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
        return [self._opinions[prompt.text] for prompt in prompts]
