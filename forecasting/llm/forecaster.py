"""A language model as a forecaster beside one fit: alone, or blended with the default."""

from collections.abc import Sequence
from datetime import date

from precog.core.errors import InputError
from precog.forecasting.explanation import readability as scope
from precog.forecasting.fitting import store as fit_store
from precog.forecasting.fitting.fit import Fit
from precog.forecasting.llm.blend import Blend
from precog.forecasting.llm.session import LlmSession, Opinion
from precog.forecasting.model.protocol import Predict, Prediction, Question
from precog.forecasting.results import LlmForecast
from precog.retrieval.limits import Limits

_REMEMBERED = 5000


def alone(opinion: Opinion, trust: Blend) -> Prediction:
    return trust.calibrated(opinion.view) if opinion.view else opinion.brief.default


def blended(opinion: Opinion, trust: Blend) -> Prediction:
    """The weight says nothing of texts that the default can't read."""
    usable = not scope.why_unreadable(opinion.brief.question.reading)
    return trust.blend(opinion.view) if opinion.view and usable else opinion.brief.default


class LlmForecaster:
    def __init__(self, consultant: LlmSession, fit: Fit, forecaster: str | None, as_of: date | None) -> None:
        """Without a `forecaster`, it gives the blend if there is a weight, and else stands beside the default."""
        corpus = fit_store.corpus_for(fit.origin.scope)
        self._consultant, self._fit, self._limits = consultant, fit, Limits(as_of)
        self._library = consultant.library(corpus.before(as_of) if as_of else corpus, fit.default.standing.abilities)
        self._opinions: dict[str, Opinion] = {}
        self._failures: list[str | None] = []
        self.engine = consultant.settings.engine.label
        too_new = bool(as_of and consultant.fitted and consultant.fitted.made >= as_of)
        fitted = None if too_new else consultant.fitted
        self.trust = fitted.trust if fitted else Blend()
        self.weight = round(self.trust.weight, 3) if fitted else None
        self.name = forecaster or ("blend" if fitted else "default")
        self._warnings = consultant.warnings + consultant.memory_warnings(as_of)
        if not fitted:
            why = f"{consultant.why_unfitted}; run `precog fit --llm` with these settings"
            why = f"its weight was fitted on or after {as_of}, so --as-of can't use it" if too_new else why
            if self.name == "blend":
                raise InputError(f"{self.engine} can't be blended: {why}")
            self._warnings.append(f"the intervals of {self.engine} are its own, and not calibrated: {why}")

    @property
    def predict(self) -> Predict:
        """As the forecaster that was chosen."""
        if self.name == "default":
            return scope.predictor(self._fit.default)
        use = alone if self.name == "llm" else blended
        return lambda questions: [use(opinion, self.trust) for opinion in self._ask(questions)]

    def own_forecasts(self, names: Sequence[str], questions: Sequence[Question]) -> list[LlmForecast]:
        """Without any known score or pilot."""
        return [self._own(name, opinion) for name, opinion in zip(names, self._ask(questions), strict=True)]

    def warnings(self) -> list[str]:
        return self._warnings + self._consultant.fallback_warnings(self._failures)

    def _own(self, name: str, opinion: Opinion) -> LlmForecast:
        prediction, precedents = alone(opinion, self.trust), opinion.brief.precedents
        confidence = opinion.view.confidence if opinion.view else None
        return LlmForecast(
            model=name,
            **prediction.rounded(),
            stated_confidence=None if confidence is None else round(confidence, 3),
            fallback=opinion.failure,
            precedents=precedents.search.sources if precedents else [],
            reasoning=[sample.reasoning for sample in opinion.samples],
        )

    def _ask(self, questions: Sequence[Question]) -> list[Opinion]:
        defaults = scope.answers(self._fit.default, questions)
        briefs = [
            self._consultant.brief(self._library, question, default, self._limits)
            for question, default in zip(questions, defaults, strict=True)
        ]
        if len(self._opinions) > _REMEMBERED:
            self._opinions.clear()
        new = {brief.text: brief for brief in briefs if brief.text not in self._opinions}
        opinions = self._consultant.opinions(list(new.values()))
        self._opinions.update(zip(new, opinions, strict=True))
        self._failures += [opinion.failure for opinion in opinions]
        return [self._opinions[brief.text] for brief in briefs]
