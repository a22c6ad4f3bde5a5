"""Say in words what raised and lowered a forecast."""

from dataclasses import replace

import numpy as np

from precog.core.parsing.setups import Setup
from precog.forecasting.description import scales
from precog.forecasting.model.abilities import SKILLS
from precog.forecasting.model.default import DefaultForecaster, as_scores, on_line
from precog.forecasting.model.difficulty import RULES, Tasks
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
}
_REST = "how models scored on similar tasks, and smaller effects"
_WORTH_SAYING, _MOST_REASONS = 1.0, 7


def explain(name: str, question: Question, forecaster: DefaultForecaster, final: float, later: str) -> Explanation:
    """Start from this model on an average task. Effects are shared out in proportion to their sizes in logits.

    `later` names whatever moved the forecaster's own figure to `final`.
    """
    standing, reading, lower = forecaster.standing, question.reading, question.reading.facts.lower_is_better
    difficulty, parts = standing.difficulty, standing.parts([question])
    average = Tasks.from_outputs(difficulty.means[None].copy(), parts.tasks.profile)
    plain = standing.abilities.traits(question.match.model, Setup())
    start = float(on_line(average, plain[0] - average.usual[:, 0], difficulty.method)[0])
    end, loadings = forecaster.logits(parts), parts.tasks.loadings[0]

    demands = reading.ratings[scales.DEMAND_PART] + reading.demand_changes - difficulty.demand_means
    effects = {
        _DEMANDS[demand][int(excess > 0)]: excess * effect
        for demand, excess, effect in zip(scales.DEMANDS, demands, difficulty.demand_effects, strict=True)
    }
    effects |= {_RULES[rule]: effect for rule, effect in zip(RULES, parts.rules[0], strict=True)}
    effects["the model's strengths and weaknesses on such tasks"] = loadings[1 : 1 + SKILLS] @ plain[1 : 1 + SKILLS]
    unprompted = Question(
        replace(reading, facts=replace(reading.facts, setup=Setup())), replace(question.match, effort="")
    )
    effects["the setup: shots, reasoning and tools"] = float((end - forecaster.logits(standing.parts([unprompted])))[0])

    first, unfloored = flipped(to_score([start, end[0]]), lower)
    slope = float(np.mean(np.gradient(to_score(np.linspace(start, end[0], 9)[:, None] + [-0.01, 0.01]), 0.02, axis=1)))
    points = {text: effect * slope * (-1 if lower else 1) for text, effect in effects.items()}
    own = float(as_scores([question], end)[0])
    points |= {"guessing sets a floor": own - unfloored, later: final - own}
    largest = sorted(points, key=lambda text: -abs(points[text]))[:_MOST_REASONS]
    said = {text: round(float(points[text]), 1) for text in largest if abs(points[text]) >= _WORTH_SAYING}
    said[_REST] = round(final - round(float(first), 1) - sum(said.values()), 1)
    reasons = [Reason(text=text, points=value) for text, value in sorted(said.items(), key=lambda pair: -abs(pair[1]))]
    return Explanation(model=name, start=round(float(first), 1), reasons=[r for r in reasons if r.points])
