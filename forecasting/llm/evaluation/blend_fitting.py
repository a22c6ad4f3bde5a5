"""Fit a language model's weight, on families that it can't remember."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from statistics import fmean

from pydantic import BaseModel

from precog.core.errors import InputError
from precog.core.parsing.dates import parse_date
from precog.forecasting.fitting import store as fit_store
from precog.forecasting.llm import blend_store
from precog.forecasting.llm.blend import FEWEST_FAMILIES, Blend, BlendExample
from precog.forecasting.llm.evaluation import held_out
from precog.forecasting.llm.evaluation.held_out import HeldOut, is_newer
from precog.forecasting.llm.opinions import Opinion, ask_for_opinions, fallback_warnings
from precog.forecasting.llm.prompts import PROMPTS_VERSION
from precog.forecasting.llm.session import LlmSession
from precog.forecasting.model.protocol import CONFIDENCE_POINTS

_FEW_FAMILIES = 50
_FOLDS = 5
# With few families, more folds leave each fit enough of them to learn from.
_MANY_FOLDS = 2 * FEWEST_FAMILIES
_SNAPSHOT_DATE = re.compile(r"(?P<year>20[2-3]\d)-?(?P<month>0[1-9]|1[0-2])-?[0-3]\d")


class Weighing(BaseModel):
    """The result of `precog fit --llm`."""

    engine: str
    cutoff: date
    rows: int
    families: int
    """The number of families newer than the cutoff, on which the model gave a forecast."""
    weight: float
    mae: dict[str, float]
    """The errors of `default`, `llm` and `blend`. Each row is blended by a weight fitted without its family."""
    stated_confidence: float | None
    within_ten: float | None
    """The share of the model's forecasts within 10 points, which its mean `stated_confidence` should match."""
    warnings: list[str]


def cutoff_of(session: LlmSession, stated: str | None) -> date | None:
    """Return the day on which the model's knowledge ends, or `None` if nothing tells.

    Unless it is `stated`, it is the later of the model's release and the date in a snapshot's name, or else the cutoff
    of its stored weight. The release of an unknown model is taken only from its own line of models.
    """
    if stated is not None:
        return parse_date(stated)
    spec = session.settings.engine
    name = spec.forecast_as or spec.model
    match = fit_store.current().catalogue.resolve(name)
    is_identified = (match.known and not match.model.vague) or match.model.line
    days = []
    if is_identified and "latest" not in name.lower():
        days.append(match.model.released)
    if snapshot := _SNAPSHOT_DATE.search(name):
        days.append(parse_date(f"{snapshot['year']}-{snapshot['month']}"))
    return max(filter(None, days), default=session.fitted.cutoff if session.fitted else None)


def examples_in(rows: Sequence[HeldOut], opinions: Sequence[Opinion], cutoff: date | None) -> list[BlendExample]:
    """Return what a weight may be learned from: the rows newer than the cutoff on which the model gave a forecast."""
    return [
        BlendExample(opinion.view, row.measured, row.family)
        for row, opinion in zip(rows, opinions, strict=True)
        if opinion.view and is_newer(row.released, cutoff)
    ]


def cross_fitted(examples: Sequence[BlendExample], families: Sequence[str]) -> list[Blend]:
    """Return, for each of `families`, a blend that was learned from the examples of other families."""
    order = dict.fromkeys([*(example.family for example in examples), *families])
    folds = _FOLDS if len({example.family for example in examples}) > _MANY_FOLDS else _MANY_FOLDS
    fold_of = {family: number % folds for number, family in enumerate(order)}
    blends = [Blend.fit([example for example in examples if fold_of[example.family] != fold]) for fold in range(folds)]
    return [blends[fold_of[family]] for family in families]


def few_families_warnings(examples: Sequence[BlendExample], cutoff: date) -> list[str]:
    """Return a warning if the examples have too few families to show a model's worth."""
    count = len({example.family for example in examples})
    if count >= _FEW_FAMILIES:
        return []
    result = "the model gets no weight" if count < FEWEST_FAMILIES else "only a large gain can earn a weight"
    return [
        f"few families are newer than the cutoff {cutoff} and got a forecast: {count}, so {result};"
        " raise --limit, import newer results, or give an earlier --cutoff if the model's knowledge ends earlier"
    ]


def weigh(session: LlmSession, stated_cutoff: str | None, limit: int | None) -> Weighing:
    """Fit the model's weight on up to `limit` held-out records, store it, and return how the model fared."""
    settings = session.settings
    cutoff = cutoff_of(session, stated_cutoff)
    if cutoff is None:
        raise InputError(
            f"the release date of {settings.engine.model} isn't known, and it may remember older benchmarks;"
            " give the day on which its knowledge ends, as --cutoff 2025-06"
        )
    rows = held_out.from_corpus(session, "folds", cutoff, limit, baselines=(), newer_only=True)
    opinions = ask_for_opinions(session, [row.prompt for row in rows])
    examples = examples_in(rows, opinions, cutoff)
    families = sorted({example.family for example in examples})
    blend = Blend.fit(examples)
    # With too few families nothing was learned, and so nothing is replaced.
    if blend.alone and not session.is_dry_run:
        fitted = blend_store.StoredBlend(
            method=blend_store.method_of(settings),
            retrieve=session.retrieve,
            prompts=PROMPTS_VERSION,
            corpus=fit_store.current().origin.corpus_hash,
            made=date.today(),
            cutoff=cutoff,
            families=families,
            trust=blend,
        )
        blend_store.keep(settings, fitted)
    unseen = cross_fitted(examples, [example.family for example in examples])
    errors = defaultdict(list)
    for (view, measured, _), unseen_blend in zip(examples, unseen, strict=True):
        errors["default"].append(abs(view.default.score - measured))
        errors["llm"].append(abs(view.stated.score - measured))
        errors["blend"].append(abs(unseen_blend.blend(view).score - measured))
    stated = [example.view.confidence for example in examples if example.view.confidence is not None]
    fallbacks = fallback_warnings(settings.engine.label, [opinion.failure for opinion in opinions])
    return Weighing(
        engine=settings.engine.label,
        cutoff=cutoff,
        rows=len(examples),
        families=len(families),
        weight=round(blend.weight, 3),
        mae={name: round(fmean(values), 2) for name, values in errors.items()},
        stated_confidence=round(fmean(stated), 3) if stated else None,
        within_ten=round(fmean(error <= CONFIDENCE_POINTS for error in errors["llm"]), 3) if examples else None,
        warnings=session.warnings + fallbacks + few_families_warnings(examples, cutoff),
    )
