"""Warnings about what precog had to guess."""

import shlex
from collections.abc import Sequence

from precog.core.errors import shown
from precog.core.parsing.direction import names_conduct
from precog.core.parsing.metrics import is_recognised, why_unusable
from precog.core.parsing.setups import Setup, read_setup
from precog.corpus.models.catalogue import ModelMatch
from precog.forecasting.description import languages
from precog.forecasting.description.prose.scope import parts_of
from precog.forecasting.description.reading import Reading
from precog.forecasting.explanation import readability
from precog.forecasting.fitting.fit import Fit

# About one held-out card in thirty has no precedent that is closer than this.
_DISTANT_PRECEDENT = 0.41
_PLAIN_SETUPS = ("", "default", "standard", "none")


def about_text(reading: Reading, forecaster: str = "default") -> list[str]:
    """Return warnings about a description that is unreadable, or is unlike anything in the corpus."""
    reason = readability.why_unreadable(reading)
    if reason and forecaster == "llm":
        return [f"{reason}. The language model was on its own"]
    if reason:
        return [f"{reason}. The interval is as wide as knowing nothing"]
    warnings = [
        f"the language {shown(name)} isn't known, and was taken to be a rare one"
        for name in reading.facts.languages
        if not languages.canonical(name)
    ]
    if (reading.facts.setup.attempts or 1) > 1:
        warnings.append("few results in the corpus allow several attempts, so their effect is set by judgment")
    if reading.nearness[0] < _DISTANT_PRECEDENT:
        warnings.append("no task in the corpus is much like this one; a small pilot will say more than the forecast")
    return warnings


def about_stated_scores(stated: Sequence[tuple[str, float]]) -> list[str]:
    """Return a warning that offers the flags for the scores that a text states, since they may be of another task."""
    if not stated:
        return []
    # A bare number up to 1 would be refused, as a possible fraction.
    values = [f"{name}={score:g}%" if score <= 1 else f"{name}={score:g}" for name, score in stated]
    flags = " ".join(f"--known {shlex.quote(value)}" for value in values)
    return [f"the text states scores, which were not used; if they are on this task, add {flags}"]


def about_best_score(description: str) -> list[str]:
    """Return a warning that offers the flag for a score that a text states for its best model, without naming it."""
    score = parts_of(description).best_score
    if score is None:
        return []
    flag = f"--known MODEL={score:g}%"
    return [f"the text states the best model's score, which was not used; if it is on this task, add {flag}"]


def about_run(metric: str | None, setup: str | None) -> list[str]:
    """Return warnings about a metric or a setup that isn't recognised."""
    warnings = []
    if metric and why_unusable(metric):
        warnings.append(f"the metric {shown(metric)} is no 0-100 score of a task; the forecast is for one that is")
    elif metric and not is_recognised(metric) and not names_conduct(metric):
        warnings.append(f"the metric {shown(metric)} isn't recognised; it was taken as 0-100, higher being better")
    if (setup or "").strip().lower() not in _PLAIN_SETUPS and read_setup(setup) == Setup():
        warnings.append(f"the setup {shown(setup)} isn't recognised and had no effect; try `5-shot, cot, tools`")
    return warnings


def about_placed(name: str, match: ModelMatch) -> list[str]:
    """Return a warning if the model that was placed by its scores was taken for a published one."""
    if not match.known:
        return []
    return [f"the model {shown(name)} was taken for {match.model.name}; if yours is another, give it a name of its own"]


def about_model(name: str, match: ModelMatch, fit: Fit) -> list[str]:
    """Return a warning if the model called `name` is misspelled, ambiguous, or has no scores in the fit."""
    model = match.model
    if match.near_miss:
        return [f"the model {shown(name)} isn't in the catalogue; did you mean {model.name}? It was read as that"]
    close = ", ".join(fit.catalogue.suggestions(name)) if model.vague or not match.known else ""
    if not fit.default.standing.abilities.has_scores(model):
        size = f"{model.size_b:g}B" if model.size_b else "size unknown"
        released = f"released {model.released:%Y-%m}" if model.released else "taken to be recent"
        facts = ", ".join(filter(None, [size, model.kind, released, model.maker]))
        status = "has no scores in this fit" if match.known else "is unknown"
        warning = f"the model {shown(name)} {status}: its ability comes from its peers ({facts})"
        return [f"{warning}, so its interval is wider" + (f". Close names: {close}" if close else "")]
    if model.vague:
        return [f"the model {shown(name)} could be several; results published under that name were used. Try: {close}"]
    return []
