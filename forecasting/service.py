"""A forecast from start to finish: the one path that Python and the command line share."""

from collections.abc import Mapping, Sequence
from datetime import date

import numpy as np

from precog.core.descriptions import check_description
from precog.core.errors import InputError
from precog.core.setups import read_setup
from precog.forecasting import arguments, cautions, fit_store
from precog.forecasting.arguments import Pilot
from precog.forecasting.case import Case
from precog.forecasting.explain import explain as explain_one
from precog.forecasting.fit import Fit, check_forecaster
from precog.forecasting.outlook import outlook
from precog.forecasting.overrides import check_key, overridden
from precog.forecasting.protocol import Question
from precog.forecasting.read_as import read_as
from precog.forecasting.results import ForecastResult
from precog.forecasting.texts import Report, quietly
from precog.forecasting.variations import variations_of

# Small, middle and frontier. All three take images, and all have many scores.
_USUAL_MODELS = ("Gemma-3-4B-it", "GPT-4o", "GPT-5.5")


def forecast(
    description: str,
    models: Sequence[str] | str | None = None,
    *,
    metric: str | None = None,
    shots: int | None = None,
    setup: str | None = None,
    overrides: Mapping[str, object] | None = None,
    vary: Mapping[str, Sequence[object]] | None = None,
    known: Mapping[str, float] | None = None,
    pilot: Mapping[str, Pilot] | Pilot | None = None,
    forecaster: str = "default",
    as_of: date | str | None = None,
    explain: bool = False,
    progress: Report = quietly,
) -> ForecastResult:
    """Forecast each model's score, from 0 to 100, on the evaluation that `description` describes.

    Args:
        models: Names, or facts such as `size=8B,date=2025-06,kind=base`. By default a small, a middle and a
            frontier model.
        metric, shots, setup: How the models are scored and run. These overrule the description.
        overrides: Corrections to what was read, such as `{"options": 5, "language": "Korean"}`.
        vary: Values to compare, such as `{"options": [5, 20]}`.
        known: Scores already measured on this very task, by model.
        pilot: `(right, items)` of a trial run, by model; the model may be left out if there is only one.
        as_of: Use only results published before this date. The first use of a date refits.
        explain: Add what raised and lowered each forecast.
        progress: Called with a line of text during a refit.

    Raises:
        InputError: An argument is at fault.
        PrecogError: The embedder or the fit could not be loaded.
    """
    description, shots = check_description(description), arguments.check_shots(shots)
    if check_forecaster(forecaster) != "default" and explain:
        raise InputError(f"only the default forecaster explains itself; leave out --explain or {forecaster}")
    fit = fit_store.current() if as_of is None else fit_store.as_of(arguments.check_limit(as_of), progress)
    names = arguments.check_models([] if models is None else models) or _usual_models(fit)
    evidence = arguments.check_evidence(names, known or {}, pilot or {})
    matches = {name: fit.catalogue.resolve(name) for name in [*names, *(name for name, _, _ in evidence)]}
    case = Case(
        fit,
        forecaster,
        [matches[name] for name in names],
        [(matches[n], s, items) for n, s, items in evidence],
        recall=not overrides,
    )

    measured = [(matches[name].model.name, matches[name].effort) for name, _, items in evidence if items is None]
    if twice := next((model for model in measured if measured.count(model) > 1), None):
        raise InputError(f"two known scores are for {twice[0]}; give one")

    reading = overridden(fit.read([description])[0].run_as(metric, read_setup(setup, shots)), overrides or {})
    belief = case.belief(reading)
    metric = next((str(value) for key, value in (overrides or {}).items() if check_key(key) == "metric"), metric)
    warnings = cautions.about_text(reading) + cautions.about_run(metric, setup)
    warnings += [warning for name, match in matches.items() for warning in cautions.about_model(name, match, fit)]
    warnings += cautions.about_evidence(evidence)
    variations = []
    for key, values in (vary or {}).items():
        variations += variations_of(case, names, reading, belief, check_key(key), values, warnings)
    informed = bool(case.observations(reading))
    later = "your own scores on this task" if informed else "the description could not be read"
    return ForecastResult(
        forecasts=case.forecasts(names, belief.predictions),
        precedents=fit.precedents.closest(reading, [m.model for m in case.matches], fit.default.standing.abilities),
        warnings=list(dict.fromkeys(warnings)),
        read_as=read_as(reading),
        outlook=outlook(names, belief, reading, None if informed else case.width_after_pilot(reading, belief)),
        variations=variations,
        explanations=[
            explain_one(name, Question(reading, match), fit.default, prediction.score, later)
            for name, match, prediction in zip(names, case.matches, belief.predictions, strict=True)
            if explain
        ],
        forecaster=forecaster,
    )


def _usual_models(fit: Fit) -> list[str]:
    abilities = fit.default.standing.abilities
    if set(_USUAL_MODELS) <= set(abilities.names):
        return list(_USUAL_MODELS)
    ranked = [abilities.names[place] for place in np.argsort(abilities.learned[:, 0])]
    ranked = [name for name in ranked if not fit.catalogue.models[name].vague] or ranked
    return list(dict.fromkeys(ranked[round(share * (len(ranked) - 1))] for share in (0.2, 0.7, 1)))
