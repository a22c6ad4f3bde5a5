"""Expand what a user may write for several models at once: a list, a pattern, `all` and `frontier`."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import date, timedelta
from fnmatch import fnmatchcase

from precog.core.errors import InputError, shown
from precog.core.records import Model
from precog.forecasting import hyperparameters as hp
from precog.forecasting.fitting.fit import Fit
from precog.forecasting.model.abilities import GENERAL

_COMMA_OUTSIDE_BRACKETS = re.compile(r",(?![^(\[]*[)\]])")
# `size:8B,date:2025-06` describes one model, as `size=8B,date=2025-06` does.
_STATES_FACTS = re.compile(r"=|\b(size|date|released|kind)\s*:", re.IGNORECASE)
_SEPARATOR = r"[\s_-]"


def expanded(names: Iterable[str], fit: Fit) -> list[str]:
    """Return the single models that `names` stand for, in order. A name of one model stays as it was written.

    A model that a list, a pattern or a word brings up again is not repeated.
    """
    models: list[str] = []
    for name in names:
        members = _members(name, fit)
        if members == [name]:
            models.append(name)
            continue
        present = {_identity(model, fit) for model in models}
        for member in members:
            if _identity(member, fit) not in present:
                present.add(_identity(member, fit))
                models.append(member)
    return models


def _identity(name: str, fit: Fit) -> tuple[str, str]:
    match = fit.catalogue.find(name)
    return (match.model.name, match.effort) if match else (name, "")


def _members(name: str, fit: Fit) -> list[str]:
    if _STATES_FACTS.search(name) or name in fit.catalogue.models:
        return [name]
    parts = [part.strip() for part in _COMMA_OUTSIDE_BRACKETS.split(name) if part.strip()]
    if len(parts) > 1 or (parts and name.strip() != parts[0]):
        return [member for part in parts for member in _members(part, fit)]
    word = name.strip().casefold()
    if word == "all":
        return [model.name for model in _scored(fit)]
    if word == "frontier":
        return _frontier(fit)
    return _matching(name.strip(), fit) if "*" in name else [name]


def _scored(fit: Fit) -> list[Model]:
    """Return the models that have scores in the fit, ablest first. A fit at an earlier date lacks the later ones."""
    abilities = fit.default.standing.abilities
    models = [model for model in fit.catalogue.models.values() if abilities.has_scores(model) and not model.vague]
    return sorted(models, key=lambda model: -abilities.of(model)[GENERAL])


def _matching(pattern: str, fit: Fit) -> list[str]:
    """Return the models whose names fit a pattern, in which `*` is any text. Case and the kind of dash don't count."""

    def plain(text: str) -> str:
        return re.sub(_SEPARATOR, "-", text.casefold())

    names = []
    for model in _scored(fit):
        spellings = [model.name, *model.aliases] if "/" in pattern else [model.name]
        if any(fnmatchcase(plain(spelling), plain(pattern)) for spelling in spellings):
            names.append(model.name)
    if not names:
        close = ", ".join(fit.catalogue.suggestions(pattern.replace("*", "")))
        advice = f"close names are {close}" if close else "`precog models` lists them"
        raise InputError(f"no model with scores fits the pattern {shown(pattern)}; {advice}")
    return names


def _frontier(fit: Fit) -> list[str]:
    """Return the ablest current models, one for each maker."""
    models = _scored(fit)
    scores = Counter(fit.known.table.texts("model"))
    newest = max((model.released for model in models if model.released), default=date.max)
    earliest = newest - timedelta(days=hp.FRONTIER_DAYS)
    current = [
        model
        for model in models
        if model.maker and (model.released or date.min) >= earliest and scores[model.name] >= hp.FRONTIER_SCORES
    ]
    best_of_maker: dict[str, str] = {}
    # A fit on a user's own results may have no dated or well-tested model.
    for model in current or models:
        best_of_maker.setdefault(model.maker or model.name, model.name)
    return list(best_of_maker.values())[: hp.FRONTIER_MODELS]
