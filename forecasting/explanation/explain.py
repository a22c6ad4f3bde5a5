"""Say in words what raised and lowered a forecast."""

from dataclasses import replace

import numpy as np

from precog.core.parsing.setups import Setup
from precog.forecasting.description import scales
from precog.forecasting.hyperparameters import RULES
from precog.forecasting.model.abilities import GENERAL, SKILL_PART
from precog.forecasting.model.default import DefaultForecaster, as_scores, on_line
from precog.forecasting.model.difficulty import Tasks
from precog.forecasting.model.protocol import Question
from precog.forecasting.regression.logits import flipped, to_score
from precog.forecasting.results import Explanation, Reason

# For each demand, the words for less of it than usual, and for more.
_DEMANDS = {
    "expertise": ("it needs little expertise", "it needs specialist knowledge"),
    "steps": ("it takes few steps", "it takes many steps of reasoning"),
    "obscurity": ("the facts needed are given or well known", "it turns on little-known facts"),
    "context": ("the inputs are short", "there is much to read"),
    "interaction": ("one reply is enough", "it takes a long interaction"),
    "perception": ("there is nothing to see or hear", "it needs close looking or listening"),
    "bookkeeping": ("there is little to count or track", "it needs exact counting or tracking"),
    "strictness": ("scoring is lenient", "scoring is strict"),
    "adversarial": ("the items hold no traps", "the items are built to expose weaknesses"),
    "ambiguity": ("the answer key is clear", "the answer key is debatable"),
    "guessability": ("guessing earns little", "guessing earns credit"),
    "novelty": ("the kind of task is familiar", "the kind of task is unusual"),
}
_RULES = {
    "options": "the number of options",
    "language": "the language has less training text than English",
    "level": "the level of schooling that is named",
    "filtered": "the items were filtered against models",
    "context": "the stated context length",
    "year": "the year of the items",
    "size": "the stated size of the computation",
    "tools": "what tools can compute or look up",
    "attempts": "the number of attempts",
    "hindsight": "the model is newer than the benchmark",
}
_REST = "how models scored on similar tasks, and smaller effects"
_FEWEST_POINTS = 1.0
_MOST_REASONS = 7
# The slope of the score in the logit is averaged over this many places, each time across this step.
_SLOPE_PLACES = 9
_SLOPE_STEP = 0.01


def explain(name: str, question: Question, forecaster: DefaultForecaster, final: float, last_step: str) -> Explanation:
    """Return the reasons that lead from the model's score on an average task to its forecast, `final`.

    The forecaster's effects add up in logits, and are shared out as points in proportion to their sizes there.
    `last_step` names whatever moved the forecaster's own figure to `final`, such as the user's evidence.
    """
    lower_is_better = question.reading.facts.lower_is_better
    start, end, effects = _effects_in_logits(question, forecaster)
    start_score, score_without_floor = flipped(to_score([start, end]), lower_is_better)
    own_score = float(as_scores([question], np.array([end]))[0])

    slope = -_mean_slope(start, end) if lower_is_better else _mean_slope(start, end)
    points = {text: effect * slope for text, effect in effects.items()}
    points["guessing sets a floor"] = own_score - score_without_floor
    points[last_step] = final - own_score
    start_score = round(float(start_score), 1)
    return Explanation(model=name, start=start_score, reasons=_reasons(points, final - start_score))


def _effects_in_logits(question: Question, forecaster: DefaultForecaster) -> tuple[float, float, dict[str, float]]:
    """Return the model's logit on an average task, its logit on this one, and the named effects between the two."""
    reading = question.reading
    standing = forecaster.standing
    difficulty = standing.difficulty
    parts = standing.parts([question])
    average = Tasks.from_outputs(difficulty.means[None].copy(), np.zeros_like(parts.tasks.profile))
    traits = standing.abilities.traits(question.match.model, Setup())
    usual_lead = traits[GENERAL] - average.usual[:, GENERAL]
    start = float(on_line(average, usual_lead, difficulty.method)[0])
    from_text = float(forecaster.logits(parts)[0])
    end = from_text + float(forecaster.shifts_by_ratings([reading], parts)[0])

    effects = {"the ratings that were given": end - from_text}
    as_job = replace(reading, facts=replace(reading.facts, purpose="ordinary"))
    of_job = float(forecaster.logits(standing.parts([Question(as_job, question.match)]))[0])
    effects["it is built to challenge the best models of its day"] = from_text - of_job
    excesses = reading.ratings[scales.DEMAND_PART] + reading.demand_changes - difficulty.demand_means
    for demand, excess, effect in zip(scales.DEMANDS, excesses, difficulty.demand_effects, strict=True):
        less, more = _DEMANDS[demand]
        effects[more if excess > 0 else less] = excess * effect
    for rule, effect in zip(RULES, parts.rules[0], strict=True):
        effects[_RULES[rule]] = effect
    if reading.facts.conduct:
        effects["the model's safety tuning, which counts in place of its ability"] = parts.lead[0] - usual_lead[0]
    else:
        of_skills = parts.tasks.loadings[0, SKILL_PART] @ traits[SKILL_PART]
        effects["the model's strengths and weaknesses on such tasks"] = float(of_skills)

    plain_reading = replace(reading, facts=replace(reading.facts, setup=Setup()))
    without_setup = standing.parts([Question(plain_reading, replace(question.match, effort=""))])
    # The rules for tools and attempts are named above.
    of_setup = from_text - float(forecaster.logits(without_setup)[0] + parts.shift[0] - without_setup.shift[0])
    effects["the setup: shots, reasoning and tools"] = of_setup
    return start, end, effects


def _mean_slope(start: float, end: float) -> float:
    """Return the points that one logit is worth, on average, between two logits."""
    logits = np.linspace(start, end, _SLOPE_PLACES)
    return float(np.mean(to_score(logits + _SLOPE_STEP) - to_score(logits - _SLOPE_STEP))) / (2 * _SLOPE_STEP)


def _reasons(points: dict[str, float], total: float) -> list[Reason]:
    """Return the largest effects in order of size, with one reason for the rest, so that they add up to `total`."""
    largest = sorted(points, key=lambda text: -abs(points[text]))[:_MOST_REASONS]
    named = {text: round(float(points[text]), 1) for text in largest if abs(points[text]) >= _FEWEST_POINTS}
    named[_REST] = round(total - sum(named.values()), 1)
    reasons = [Reason(text=text, points=value) for text, value in named.items() if value]
    return sorted(reasons, key=lambda reason: -abs(reason.points))
