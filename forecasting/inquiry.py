"""One description with its models and evidence, read and believed: where a forecast and a plan both start."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from precog.core.errors import InputError
from precog.forecasting import arguments
from precog.forecasting.arguments import Pilot
from precog.forecasting.batch import ForecastRequest
from precog.forecasting.case import Case, recalls
from precog.forecasting.choice import Choice
from precog.forecasting.description.overrides import check_key
from precog.forecasting.description.reading import Reading
from precog.forecasting.evidence.joint import Belief
from precog.forecasting.explanation import cautions
from precog.forecasting.fitting.fit import Fit
from precog.forecasting.results import Forecast, Precedent

# Small, middle and frontier. All three take images, and all have many scores.
_USUAL_MODELS = ("Gemma-3-4B-it", "GPT-4o", "GPT-5.5")


@dataclass(frozen=True)
class Inquiry:
    names: list[str]
    case: Case
    reading: Reading
    belief: Belief
    warnings: list[str]

    def forecasts(self) -> list[Forecast]:
        return self.case.forecasts(self.names, self.belief.predictions)

    def precedents(self) -> list[Precedent]:
        fit, models = self.case.fit, [match.model for match in self.case.matches]
        return fit.precedents.closest(self.reading, models, fit.default.standing.abilities)


def inquire(
    choice: Choice,
    asked: ForecastRequest,
    models: Sequence[str] | str | None,
    known: Mapping[str, float],
    pilot: Mapping[str, Pilot] | Pilot,
) -> Inquiry:
    fit, overrides = choice.fit, asked.overrides
    names = arguments.check_models([] if models is None else models) or _usual_models(fit)
    evidence = arguments.check_evidence(names, known, pilot)
    matches = {name: fit.catalogue.resolve(name) for name in [*names, *(given.model for given in evidence)]}
    case = Case(
        fit,
        choice.predict,
        [matches[name] for name in names],
        [(matches[given.model], given.score, given.items, given.most) for given in evidence],
        recalls(choice.name, overrides),
    ).remembering()
    measured = [(matches[name].model.name, matches[name].effort) for name in map(arguments.check_name, known)]
    if twice := next((model for model in measured if measured.count(model) > 1), None):
        raise InputError(f"two known scores are for {twice[0]}; give one")

    reading = asked.applied_to(fit.read([asked.description])[0])
    metric = next((str(value) for key, value in overrides.items() if check_key(key) == "metric"), asked.metric)
    warnings = cautions.about_text(reading, choice.name) + cautions.about_run(metric, asked.setup)
    warnings += [warning for name, match in matches.items() for warning in cautions.about_model(name, match, fit)]
    return Inquiry(names, case, reading, case.belief(reading), warnings)


def _usual_models(fit: Fit) -> list[str]:
    abilities = fit.default.standing.abilities
    if set(_USUAL_MODELS) <= set(abilities.names):
        return list(_USUAL_MODELS)
    ranked = [abilities.names[place] for place in np.argsort(abilities.learned[:, 0])]
    ranked = [name for name in ranked if not fit.catalogue.models[name].vague] or ranked
    return list(dict.fromkeys(ranked[round(share * (len(ranked) - 1))] for share in (0.2, 0.7, 1)))
