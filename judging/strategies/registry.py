"""The list of strategies.

To add one, write a file in this folder with a subclass of `Strategy`, and add a line to `STRATEGIES`:

    "precog.judging.strategies.twice:Twice",

A sweep then takes its `name` under `strategies`, with the cache, dry runs, forecasts, reports and exports.
"""

from pkgutil import resolve_name
from typing import Any

from precog.core.errors import shown, unknown_choice
from precog.judging.cells.strategy import Strategy
from precog.judging.strategies.single import Single

STRATEGIES = [
    "precog.judging.strategies.single:Single",
    "precog.judging.strategies.persona:Persona",
    "precog.judging.strategies.vote:Vote",
    "precog.judging.strategies.debate:Debate",
    "precog.judging.strategies.cascade:CascadeStrategy",
]


def read_strategy(entry: Any) -> Strategy:
    """Return the strategy that an entry of `strategies` names, as a word or as a key. With none, judges work alone."""
    kinds: dict[str, type[Strategy]] = {kind.name: kind for kind in map(resolve_name, STRATEGIES)}
    if isinstance(entry, str):
        words = kinds | {alias: kind for kind in kinds.values() for alias in kind.aliases}
        if entry not in words:
            raise unknown_choice("strategy", entry, words)
        return words[entry].model_validate({})
    if not isinstance(entry, dict):
        raise ValueError(f"found {shown(entry)}; name a strategy, from {', '.join(kinds)}")
    named = [name for name in kinds if name in entry]
    if len(named) > 1:
        raise ValueError(f"{' and '.join(named)} exclude each other; give each its own entry")
    if named:
        return kinds[named[0]].model_validate(entry)
    for key in entry:
        if key not in Single.model_fields:
            raise unknown_choice("key", str(key), [*kinds, *Single.model_fields])
    return Single.model_validate(entry)
