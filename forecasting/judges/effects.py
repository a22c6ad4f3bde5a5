"""What a persona, a vote or a debate does to a judge's accuracy, going by SLMJury's published scores.

`scripts/build_corpus.py` measures the effects.
"""

import json
from functools import cache
from typing import NamedTuple

from precog.core.settings import shipped_data

FILE = "judge_effects.json"


class StrategyEffect(NamedTuple):
    """The change in logits over the mean of the judges that take part, each working alone."""

    mean: float
    deviation: float
    pairs: int


@cache
def strategy_effect(strategy: str, persona: str | None) -> StrategyEffect:
    """Return the published effect of the persona, or else of the strategy. It is 0 where neither has one."""
    effects = json.loads((shipped_data() / FILE).read_bytes())
    found = effects.get(persona) or effects.get(strategy)
    return StrategyEffect(**found) if found else StrategyEffect(0, 0, 0)
