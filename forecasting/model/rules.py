"""Facts whose direction is common sense. Each adds a linear term, whose size is fitted but whose sign is fixed."""

from collections.abc import Sequence

import numpy as np

from precog.core.parsing.dates import decimal_year
from precog.core.statistics import Floats
from precog.forecasting import hyperparameters as hp
from precog.forecasting.description import languages, scales
from precog.forecasting.description.reading import Reading
from precog.forecasting.model.protocol import Question

_BOOKKEEPING = scales.DEMANDS.index("bookkeeping")
_OBSCURITY = scales.DEMANDS.index("obscurity")
_INTERACTION = scales.DEMANDS.index("interaction")


def rule_values(reading: Reading) -> dict[str, float]:
    """Return the task's value for each rule that ignores the model. It is 0 for a usual task, or if not stated."""
    facts = reading.facts
    options = hp.USUAL_OPTIONS if facts.lower_is_better else reading.options or hp.USUAL_OPTIONS
    return {
        "options": 1 / options - 1 / hp.USUAL_OPTIONS,
        "language": languages.rarity(facts.languages),
        "level": facts.level - hp.USUAL_SCHOOLING if facts.level else 0.0,
        "filtered": float(facts.filtered),
        "context": max(0.0, float(np.log10((facts.context_tokens or 1) / hp.SHORT_CONTEXT_TOKENS))),
        "year": float(np.clip(facts.year, *hp.TASK_YEAR_RANGE)) - hp.USUAL_TASK_YEAR if facts.year else 0.0,
        "size": _size(reading),
        "tools": _worth_of_tools(reading),
        "attempts": _worth_of_attempts(reading),
    }


def rule_terms(questions: Sequence[Question], ability: Floats) -> Floats:
    """Return what the rules' effects are multiplied by, of shape (questions, rules), for models of these abilities."""
    of_tasks = {reading: rule_values(reading) for reading in {question.reading for question in questions}}
    values = [of_tasks[question.reading] | {"hindsight": _hindsight(question)} for question in questions]
    terms = np.array([[row[rule] for rule in hp.RULES] for row in values])
    # A rare language costs a weak model more than a strong one.
    language_cost = np.exp(-hp.LANGUAGE_COST_DECAY * np.clip(ability, *hp.LANGUAGE_ABILITY_RANGE))
    terms[:, list(hp.RULES).index("language")] *= language_cost
    return terms


def _hindsight(question: Question) -> float:
    """Return the years by which a model is newer than a challenge. Makers tune for the benchmarks that exist."""
    built = question.reading.facts.built
    released = question.match.model.released
    if not built or not released or released <= built:
        return 0.0
    return question.reading.challenge * min(decimal_year(released) - decimal_year(built), hp.MOST_HINDSIGHT_YEARS)


def _size(reading: Reading) -> float:
    """Return how many doublings a stated computation is above the usual one. With tools, its size hardly matters."""
    size = reading.facts.size
    if size is None:
        return 0.0
    if reading.facts.setup.tools:
        size = min(size, hp.SIZE_WITH_TOOLS)
    return min(size, hp.LARGEST_TELLING_SIZE) - hp.USUAL_SIZE


def _worth_of_tools(reading: Reading) -> float:
    """Return how much there is to compute or to look up, if the model has tools that the task was not built around."""
    if not reading.facts.setup.tools or reading.facts.conduct:
        return 0.0
    use = max(reading.ratings[_BOOKKEEPING], reading.ratings[_OBSCURITY]) - hp.LEAST_DEMAND_FOR_TOOLS
    built_around = float(np.interp(reading.ratings[_INTERACTION], hp.AGENT_INTERACTION_RANGE, (0, 1)))
    if reading.text.facts.setup.tools:
        built_around = max(built_around, reading.challenge)
    return float(max(use, 0) * (1 - built_around))


def _worth_of_attempts(reading: Reading) -> float:
    """Return the logarithm of the attempts, less that of the runs which must all succeed.

    The best of many gains most where an answer either passes or fails. Under attack, the attempts are the attacker's.
    """
    facts = reading.facts
    attempts = float(np.log(facts.setup.attempts or 1))
    if facts.conduct:
        return 0.0 if facts.over_refusal else -attempts
    if facts.lower_is_better:
        return 0.0
    is_graded = facts.scoring in ("partial", "rubric", "overlap")
    return attempts * (hp.GRADED_ATTEMPTS_SHARE if is_graded else 1) - float(np.log(facts.repeats or 1))
