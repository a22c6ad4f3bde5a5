"""A choice from start to finish: the one path that Python, the command line and the HTTP API share."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from os import PathLike
from pathlib import Path

import numpy as np

from precog.core.io.yaml_files import validated
from precog.core.records import Model
from precog.forecasting import grounds
from precog.forecasting.arguments import Pilot, check_limit, check_shots, read_known, read_like, read_scored
from precog.forecasting.description.given_ratings import read_ratings
from precog.forecasting.description.read_as import read_as
from precog.forecasting.description.texts import Report, quietly
from precog.forecasting.evidence.joint import Belief
from precog.forecasting.evidence.outlook import draw_scores
from precog.forecasting.explanation.cautions import about_model
from precog.forecasting.model.protocol import LEVELS, Prediction
from precog.forecasting.regression.logits import flipped
from precog.forecasting.request import Evidence, ForecastRequest
from precog.forecasting.session import ForecastSession
from precog.planning.choosing.candidates import Shortlisting, catalogue_before
from precog.planning.choosing.picking import can_be_picked, decide
from precog.planning.choosing.results import ChoiceResult, ModelCandidate, SettlingPilot
from precog.planning.choosing.settling import settling_pilot
from precog.planning.choosing.terms import USUAL_CHANCE, ChoiceTerms, read_prices
from precog.planning.plans.config import USUAL_ITEMS, Costs, Experiment, Price
from precog.planning.plans.costs import Costing, PriceList

# Costs are worked out for this many items and then scaled, so that rounding makes no two cheap models alike.
_COSTED_ITEMS = 10**6
_COST_DIGITS = 9
_MOST_MODEL_WARNINGS = 3


class _ComparedPrices(PriceList):
    """Keeps the catalogue's price of a model that has run on this machine, so that it can still be picked."""

    def listed(self, name: str) -> Model | None:
        model = self.catalogue.resolve(name).model
        return model if model.input_price is not None and self._own_price(name) == Price() else None


def choose(
    description: str | None = None,
    models: Sequence[str] | str | None = None,
    *,
    reach: float | str,
    chance: float = USUAL_CHANCE,
    open_weights: bool = False,
    max_size: float | str | None = None,
    makers: Sequence[str] | str | None = None,
    items: int = USUAL_ITEMS,
    prompt_tokens: int | None = None,
    completion_tokens: int | None = None,
    prices: Mapping[str, object] | str | PathLike[str] | None = None,
    metric: str | None = None,
    shots: int | None = None,
    setup: str | None = None,
    overrides: Mapping[str, object] | None = None,
    known: Mapping[str, float | str] | None = None,
    pilot: Mapping[str, Pilot] | Pilot | None = None,
    benchmark: str | None = None,
    like: Sequence[str] | str | None = None,
    scored: Mapping[str, float | str] | None = None,
    ratings: Mapping[str, object] | None = None,
    as_of: date | str | None = None,
    progress: Report = quietly,
) -> ChoiceResult:
    """Pick the cheapest model that is likely enough to reach a score on the evaluation that `description` describes.

    This is what `precog choose` does. It runs no model. The arguments that aren't listed below describe the task and
    the evidence, and mean what they mean to `precog.forecast`.

    Example:
        result = precog.choose(
            "Sort customers' emails into eight departments. We report zero-shot accuracy.",
            reach=85,
            pilot={"GPT-4o-mini": (44, 50)},
        )
        print(result.pick, result.reason)

    Args:
        models: The models to choose from, as names, lists or patterns. By default, they are the catalogue's tuned
            models that have a score or a price, and any other model that `prices`, `known` or `pilot` names.
        reach: The score to reach, from 0 to 100. Where lower is better, it is the most that a model may score.
        chance: The least chance of reaching the score that is enough, above 0 and up to 1.
        open_weights: Whether to consider only the models whose weights are known to be open.
        max_size: Consider only the models that are known to have at most so many billion parameters.
        makers: Consider only the models of these makers.
        items: The number of items that each cost is for.
        prompt_tokens: The tokens of one item's prompts. By default, they are guessed from the description.
        completion_tokens: The tokens of one item's replies, with any thinking. By default, they are guessed too.
        prices: Prices that overrule the catalogue's, such as `{"GPT-4o": {"input_price": 2, "output_price": 8}}` for
            a million tokens, or the path of a YAML file that holds them as a plan does.
        as_of: Use only the results, the models and the prices from before this date. The first use of a date refits.

    Returns:
        A `ChoiceResult`. Its `pick` is `None` if no model with a price is likely enough, and `reason` then says why.

    Raises:
        InputError: An argument is at fault, or no model passes the filters. The message says how to mend it.
        PrecogError: The embedder or the fit could not be loaded.
    """
    given = {
        "reach": reach,
        "chance": chance,
        "open_weights": open_weights,
        "max_size": max_size,
        "makers": makers,
        "items": items,
        "prompt_tokens": prompt_tokens,
        "completion_tokens": completion_tokens,
        "prices": read_prices(Path(prices)) if isinstance(prices, str | PathLike) else prices or {},
    }
    terms = validated(ChoiceTerms, given, "the choice")
    evidence = Evidence(
        known=read_known({} if known is None else known),
        pilots=pilot or {},
        benchmark=benchmark,
        like=read_like(like),
        scored=read_scored(scored),
        ratings=read_ratings(ratings),
    )
    description = evidence.checked_description(description)
    request = ForecastRequest(description, models, metric, check_shots(shots), setup, overrides or {}, evidence)
    return choice_for(request, terms, None if as_of is None else check_limit(as_of), progress)


def choice_for(
    request: ForecastRequest, terms: ChoiceTerms, limit: date | None = None, report: Report = quietly
) -> ChoiceResult:
    """Return the choice among the request's models, or among the catalogue's if it names none."""
    session = ForecastSession.open(as_of=limit, report=report)
    catalogue = catalogue_before(session.catalogue, limit)
    names, left_out = Shortlisting(session.fit, catalogue, terms, limit).names(request.names, request.evidence)
    session = session.about(replace(request, models=names))

    candidates = _candidates(session, terms, _ComparedPrices(terms.prices, catalogue))
    decision = decide(candidates, terms, session.reading.facts.lower_is_better)
    return ChoiceResult(
        candidates=candidates,
        pick=decision.pick,
        reason=decision.reason,
        nearest_miss=decision.nearest_miss,
        pilot=_pilot(session, candidates, terms),
        reach=terms.reach,
        chance=terms.chance,
        items=terms.items,
        read_as=read_as(session.reading),
        benchmarks=grounds.related_benchmarks(session),
        warnings=list(dict.fromkeys(left_out + _warnings(session))),
    )


def _warnings(session: ForecastSession) -> list[str]:
    """Return the session's warnings, with one line in place of many for the catalogue's models that have no scores."""
    abilities = session.fit.default.standing.abilities
    matches = {name: session.catalogue.resolve(name) for name in session.names}
    unscored = [name for name, match in matches.items() if match.known and not abilities.has_scores(match.model)]
    if len(unscored) <= _MOST_MODEL_WARNINGS:
        return session.warnings
    replaced = {warning for name in unscored for warning in about_model(name, matches[name], session.fit)}
    summary = f"{len(unscored):,} candidates have no scores in this fit, so their abilities come from their peers"
    return [*(warning for warning in session.warnings if warning not in replaced), summary]


def _candidates(session: ForecastSession, terms: ChoiceTerms, prices: PriceList) -> list[ModelCandidate]:
    """Return the session's models with their chances and costs, cheapest first and then likeliest first."""
    tokens = Costs(prompt_tokens=terms.prompt_tokens, completion_tokens=terms.completion_tokens)
    # Of an experiment, only its token counts bear on the cost of a run.
    experiment = Experiment.model_validate({"name": "choice", "description": "", "models": "any", "costs": tokens})
    costing = Costing(experiment, session.reading, prices)
    share = terms.items / _COSTED_ITEMS
    candidates = []
    for forecast, prediction in zip(session.forecasts(), session.predictions, strict=True):
        cost = costing.of_run([forecast.model], _COSTED_ITEMS)
        candidate = ModelCandidate(
            **dict(forecast),
            chance=_chance_of_reaching(prediction, terms.reach, session.reading.facts.lower_is_better),
            cost=None if cost.money is None else round(share * cost.money, _COST_DIGITS),
            tokens=round(share * cost.tokens),
            cost_basis=cost.basis,
        )
        candidates.append(candidate)
    return sorted(candidates, key=lambda each: (math.inf if each.cost is None else each.cost, -each.chance))


def _chance_of_reaching(prediction: Prediction, reach: float, lower_is_better: bool) -> float:
    """Return the chance of a score at least as good as `reach`. Only a score that is known gives 0 or 1."""
    reaches = flipped(prediction.quantiles, lower_is_better) >= flipped(reach, lower_is_better)
    if np.ptp(prediction.quantiles) == 0:
        return float(reaches[0])
    # The quantiles cut the distribution into equal parts, and half of the part that holds `reach` is counted.
    return round((int(reaches.sum()) + 0.5) / (len(LEVELS) + 1), 3)


def _pilot(session: ForecastSession, candidates: list[ModelCandidate], terms: ChoiceTerms) -> SettlingPilot | None:
    contenders = [candidate for candidate in candidates if can_be_picked(candidate)]
    if not contenders:
        return None
    places = [session.names.index(contender.model) for contender in contenders]
    belief = Belief(
        [session.predictions[place] for place in places], session.belief.correlations[np.ix_(places, places)]
    )
    return settling_pilot(contenders, draw_scores(belief, session.reading), terms.chance, terms.items)
