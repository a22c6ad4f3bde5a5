"""Fit a language model's weight, on families that it can't remember."""

import re
from collections.abc import Sequence
from datetime import date
from statistics import fmean

from pydantic import BaseModel

from precog.core.errors import InputError
from precog.core.parsing.dates import parse_date
from precog.forecasting.fitting import store as fit_store
from precog.forecasting.llm import blend_store as trust_store
from precog.forecasting.llm.blend import FEWEST_FAMILIES, Blend, BlendExample
from precog.forecasting.llm.evaluation import held_out
from precog.forecasting.llm.evaluation.held_out import HeldOut, is_newer
from precog.forecasting.llm.prompts import PROMPTS
from precog.forecasting.llm.session import LlmSession, Opinion
from precog.forecasting.model.protocol import CONFIDENCE_POINTS

_FEW_FAMILIES, _FOLDS = 50, 5


class Weighing(BaseModel):
    engine: str
    cutoff: date
    rows: int
    families: int
    """Those newer than the cutoff, on which the model gave a forecast."""
    weight: float
    mae: dict[str, float]
    """Of `default`, `llm` and `blend`. Each row's blend has a weight that was fitted without its family."""
    stated_confidence: float | None
    within_ten: float | None
    """The share of the model's forecasts within 10 points, which its mean `stated_confidence` should match."""
    warnings: list[str]


def cutoff_of(consultant: LlmSession, stated: str | None) -> date | None:
    """By default the model's release. That of an unknown model is taken only from its own line."""
    if stated is not None:
        return parse_date(stated)
    spec = consultant.settings.engine
    name = spec.forecast_as or spec.model
    match = fit_store.current().catalogue.resolve(name)
    is_sure = ((match.known and not match.model.vague) or match.model.line) and "latest" not in name.lower()
    snapshot = re.search(r"(20[2-3]\d)-?(0[1-9]|1[0-2])-?[0-3]\d", name)
    days = [match.model.released if is_sure else None, parse_date(f"{snapshot[1]}-{snapshot[2]}") if snapshot else None]
    return max(filter(None, days), default=consultant.fitted.cutoff if consultant.fitted else None)


def examples_in(rows: Sequence[HeldOut], opinions: Sequence[Opinion], cutoff: date | None) -> list[BlendExample]:
    return [
        BlendExample(opinion.view, row.measured, row.family)
        for row, opinion in zip(rows, opinions, strict=True)
        if opinion.view and is_newer(row.released, cutoff)
    ]


def cross_fitted(examples: Sequence[BlendExample], families: Sequence[str]) -> list[Blend]:
    """For each of `families`, what is learned from the examples of others."""
    order = dict.fromkeys([*(example.family for example in examples), *families])
    folds = _FOLDS if len({example.family for example in examples}) > 2 * FEWEST_FAMILIES else 2 * FEWEST_FAMILIES
    fold_of = {family: number % folds for number, family in enumerate(order)}
    trusts = [Blend.fit([e for e in examples if fold_of[e.family] != fold]) for fold in range(folds)]
    return [trusts[fold_of[family]] for family in families]


def few_families(examples: Sequence[BlendExample], cutoff: date) -> list[str]:
    if (count := len({example.family for example in examples})) >= _FEW_FAMILIES:
        return []
    result = "the model gets no weight" if count < FEWEST_FAMILIES else "only a large gain can earn a weight"
    return [
        f"few families are newer than the cutoff {cutoff} and got a forecast: {count}, so {result};"
        " raise --limit, import newer results, or give an earlier --cutoff if the model's knowledge ends earlier"
    ]


def weigh(consultant: LlmSession, stated_cutoff: str | None, limit: int | None) -> Weighing:
    settings = consultant.settings
    if (cutoff := cutoff_of(consultant, stated_cutoff)) is None:
        raise InputError(
            f"the release date of {settings.engine.model} isn't known, and it may remember older benchmarks;"
            " give the day on which its knowledge ends, as --cutoff 2025-06"
        )
    rows = held_out.from_corpus(consultant, "folds", cutoff, limit or held_out.USUAL_LIMIT, (), newer_only=True)
    opinions = consultant.opinions([row.brief for row in rows])
    examples = examples_in(rows, opinions, cutoff)
    families, trust = sorted({example.family for example in examples}), Blend.fit(examples)
    if trust.alone and not consultant.is_dry_run:  # with too few families nothing was learned, and nothing is replaced
        fitted = trust_store.StoredBlend(
            method=trust_store.method_of(settings),
            retrieve=consultant.retrieve,
            prompts=PROMPTS,
            corpus=fit_store.current().origin.corpus_hash,
            made=date.today(),
            cutoff=cutoff,
            families=families,
            trust=trust,
        )
        trust_store.keep(settings, fitted)
    unseen = cross_fitted(examples, [example.family for example in examples])
    errors = {
        "default": [abs(e.view.default.score - e.measured) for e in examples],
        "llm": [abs(e.view.stated.score - e.measured) for e in examples],
        "blend": [abs(t.blend(e.view).score - e.measured) for e, t in zip(examples, unseen, strict=True)],
    }
    stated = [example.view.confidence for example in examples if example.view.confidence is not None]
    fallbacks = consultant.fallback_warnings([opinion.failure for opinion in opinions])
    return Weighing(
        engine=settings.engine.label,
        cutoff=cutoff,
        rows=len(examples),
        families=len(families),
        weight=round(trust.weight, 3),
        mae={name: round(fmean(values), 2) for name, values in errors.items() if values},
        stated_confidence=round(fmean(stated), 3) if stated else None,
        within_ten=round(fmean(e <= CONFIDENCE_POINTS for e in errors["llm"]), 3) if examples else None,
        warnings=consultant.warnings + fallbacks + few_families(examples, cutoff),
    )
