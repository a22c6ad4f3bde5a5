"""Measure whether a judge accepts its own responses more readily than others that are as good."""

from collections.abc import Callable
from statistics import NormalDist

import numpy as np

from precog.core.parsing.names import name_key
from precog.core.statistics import Flags, Floats, Ints, standard_error
from precog.engines.spec import EngineSpec
from precog.judging.bias.probes import Unmeasured


def is_same_model(author: str | None, judge: EngineSpec) -> bool:
    """Say whether the author is the judge, by any of its names, with or without its organisation or prompt."""
    model = judge.model.partition(":")[0] if judge.is_recorded else judge.model
    keys = {name_key(name.rpartition("/")[2]) for name in (model, judge.name, judge.forecast_as) if name}
    return author is not None and name_key(author.rpartition("/")[2]) in keys


def self_preference(
    verdicts: Floats, truth: Floats, own: Flags, clusters: Ints
) -> tuple[Floats, Callable[[float], tuple[float, float, float]]]:
    """Return how far each verdict strays from its label in the judge's favour, and a function for the effect.

    That function gives the effect and its interval at a level of confidence. `own` has a column for each response of an
    item. Responses are matched on their label: a judge that merely errs would otherwise seem to favour whoever is more
    often wrong.
    """
    usable = ~np.isnan(verdicts + truth)
    is_pair = own.shape[1] == 2
    if is_pair:
        usable &= own[:, 0] != own[:, 1]
    rows = np.flatnonzero(usable)
    said = verdicts[usable]
    merit = truth[usable]
    if is_pair:
        # A pair gives two responses, and B wins what A loses.
        rows = np.tile(rows, 2)
        said = np.append(said, 1 - said)
        merit = np.append(merit, 1 - merit)
    mine = own[usable].T.ravel()
    levels = np.round(2 * merit)
    groups = [(mine & (levels == level), ~mine & (levels == level)) for level in np.unique(levels)]
    groups = [(ours, theirs) for ours, theirs in groups if ours.any() and theirs.any()]
    if not groups:
        raise Unmeasured("it takes labelled responses of its own and of others, with the same label")
    weights = np.array([1 / (1 / ours.sum() + 1 / theirs.sum()) for ours, theirs in groups])
    effect = 0.0
    influences = np.zeros(len(verdicts))
    floor = 0.0
    for weight, group in zip(weights / weights.sum(), groups, strict=True):
        for sign, members in zip((1, -1), group, strict=True):
            mean = said[members].mean()
            count = members.sum()
            effect += sign * weight * mean
            np.add.at(influences, rows[members], sign * weight * (said[members] - mean) / count)
            floor += (weight / count) ** 2 / 2  # a few responses that all agree don't make it certain
    error = float(np.sqrt(standard_error(influences[usable], clusters[usable]) ** 2 + floor))

    def estimate(level: float) -> tuple[float, float, float]:
        half = NormalDist().inv_cdf((1 + level) / 2) * error
        return effect, max(effect - half, -1), min(effect + half, 1)

    # In a pair, a verdict against A is a verdict for B.
    towards = np.where(own[:, 0], 1, -1 if is_pair else 0)
    return np.where(usable, (verdicts - truth) * towards, np.nan), estimate
