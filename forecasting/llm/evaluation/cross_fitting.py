"""Learn about a model in such a way that no row is scored by what was learned from its own family."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from precog.forecasting.llm.blend import FEWEST_FAMILIES, BlendExample
from precog.forecasting.llm.rating.trust import RatedExample

Example = TypeVar("Example", BlendExample, RatedExample)
Learned = TypeVar("Learned")
_FOLDS = 5
# With few families, more folds leave each fit enough of them to learn from.
_MANY_FOLDS = 2 * FEWEST_FAMILIES


def cross_fitted(
    fit: Callable[[Sequence[Example]], Learned], examples: Sequence[Example], families: Sequence[str]
) -> list[Learned]:
    """Return, for each of `families`, what `fit` learns from the examples of other families."""
    order = dict.fromkeys([*(example.family for example in examples), *families])
    folds = _FOLDS if len({example.family for example in examples}) > _MANY_FOLDS else _MANY_FOLDS
    fold_of = {family: number % folds for number, family in enumerate(order)}
    learned = [fit([example for example in examples if fold_of[example.family] != fold]) for fold in range(folds)]
    return [learned[fold_of[family]] for family in families]
