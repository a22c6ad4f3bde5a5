"""Fit the weights of a language model's ratings and forecasts, on families that it can't remember."""

import re
from collections.abc import Iterable, Sequence
from datetime import date
from statistics import fmean

from pydantic import BaseModel

from precog.core.errors import InputError
from precog.core.parsing.dates import parse_date
from precog.forecasting.fitting import store as fit_store
from precog.forecasting.llm import blend_store
from precog.forecasting.llm.blend import FEWEST_FAMILIES, Blend, BlendExample
from precog.forecasting.llm.evaluation import held_out
from precog.forecasting.llm.evaluation.cross_fitting import cross_fitted
from precog.forecasting.llm.evaluation.held_out import HeldOut, is_newer
from precog.forecasting.llm.evaluation.rated_rows import RatedRows
from precog.forecasting.llm.opinions import Opinion, ask_for_opinions, fallback_warnings
from precog.forecasting.llm.prompts import PROMPTS_VERSION
from precog.forecasting.llm.rating import trust_store
from precog.forecasting.llm.rating.rater import Rater
from precog.forecasting.llm.rating.trust import RatedExample, RaterTrust
from precog.forecasting.llm.rating.trust_store import StoredRater
from precog.forecasting.llm.session import LlmSession
from precog.forecasting.model.protocol import CONFIDENCE_POINTS, Prediction

_FEW_FAMILIES = 50
_SNAPSHOT_DATE = re.compile(r"(?P<year>20[2-3]\d)-?(?P<month>0[1-9]|1[0-2])-?[0-3]\d")


class RaterWeighing(BaseModel):
    """How a model fared as a rater, on the rows newer than the cutoff that it rated."""

    rows: int
    families: int
    weight: float
    offset: float
    """What is added to a rated forecast, in logits."""
    width: float
    """The factor on the width of a rated forecast's interval."""
    mae: dict[str, float]
    """The errors of `default`, of the ratings `as stated`, and of `rated`, whose weights are cross-fitted."""


class Weighing(BaseModel):
    """The result of `precog fit --llm`. All but `rater` is about the model's own forecasts."""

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
    rater: RaterWeighing | None
    """It is `None` if the model was not asked for ratings, or rated too few families."""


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
    stored = session.fitted or Rater(session).measured
    return max(filter(None, days), default=stored.cutoff if stored else None)


def examples_in(rows: Sequence[HeldOut], opinions: Sequence[Opinion], cutoff: date | None) -> list[BlendExample]:
    """Return what a weight may be learned from: the rows newer than the cutoff on which the model gave a forecast."""
    return [
        BlendExample(opinion.view, row.measured, row.family)
        for row, opinion in zip(rows, opinions, strict=True)
        if opinion.view and is_newer(row.released, cutoff)
    ]


def opinions_on(session: LlmSession, rows: Sequence[HeldOut], rated: Sequence[Prediction]) -> list[Opinion]:
    """Return the model's opinion on each row, beside the row's forecast with ratings, if it is asked for scores."""
    prompts = [row.prompt for row in rows]
    if session.settings.asks_for_scores:
        opinions = ask_for_opinions(session, prompts)
    else:
        opinions = [Opinion(prompt, [], None, prompt.default) for prompt in prompts]
    return [opinion.beside(forecast) for opinion, forecast in zip(opinions, rated, strict=True)]


def few_families_warnings(examples: Iterable[BlendExample | RatedExample], cutoff: date, got: str) -> list[str]:
    """Return a warning if the examples have too few families to show a model's worth. They `got` its answers."""
    count = len(_families(examples))
    if count >= _FEW_FAMILIES:
        return []
    result = "no weight can be fitted" if count < FEWEST_FAMILIES else "only a large gain can earn a weight"
    return [
        f"few families are newer than the cutoff {cutoff} and got {got}: {count}, so {result};"
        " raise --limit, import newer results, or give an earlier --cutoff if the model's knowledge ends earlier"
    ]


def _families(examples: Iterable[BlendExample | RatedExample]) -> list[str]:
    return sorted({example.family for example in examples})


def weigh(session: LlmSession, stated_cutoff: str | None, limit: int | None) -> Weighing:
    """Fit the model's weights on up to `limit` held-out records, store them, and return how the model fared."""
    settings = session.settings
    cutoff = cutoff_of(session, stated_cutoff)
    if cutoff is None:
        raise InputError(
            f"the release date of {settings.engine.model} isn't known, and it may remember older benchmarks;"
            " give the day on which its knowledge ends, as --cutoff 2025-06"
        )
    rows = held_out.from_corpus(session, "folds", cutoff, limit, baselines=(), newer_only=True)
    rated_rows = RatedRows(session, rows, cutoff, wanted=settings.asks_for_ratings)
    rated = rated_rows.calibrated(unmeasured=Rater(session).trust)
    opinions = opinions_on(session, rows, rated)
    examples = examples_in(rows, opinions, cutoff)

    warnings = session.warnings + fallback_warnings(settings.engine.label, [opinion.failure for opinion in opinions])
    if settings.asks_for_scores:
        warnings += few_families_warnings(examples, cutoff, "a forecast")
    if settings.asks_for_ratings:
        warnings += rated_rows.warnings + few_families_warnings(rated_rows.examples.values(), cutoff, "ratings")
    mae = _errors_of_blend(examples)
    stated = [example.view.confidence for example in examples if example.view.confidence is not None]
    is_near = [abs(view.stated.score - measured) <= CONFIDENCE_POINTS for view, measured, _ in examples]
    return Weighing(
        engine=settings.engine.label,
        cutoff=cutoff,
        rows=len(examples),
        families=len(_families(examples)),
        weight=round(_kept_blend(session, examples, cutoff).weight, 3),
        mae=mae,
        stated_confidence=round(fmean(stated), 3) if stated else None,
        within_ten=round(fmean(is_near), 3) if examples else None,
        warnings=warnings,
        rater=_weighed_rater(session, rated_rows, rated, cutoff),
    )


def _mae(pairs: Iterable[tuple[Prediction, float]]) -> float:
    return round(fmean(abs(prediction.score - measured) for prediction, measured in pairs), 2)


def _errors_of_blend(examples: Sequence[BlendExample]) -> dict[str, float]:
    if not examples:
        return {}
    unseen = cross_fitted(Blend.fit, examples, [example.family for example in examples])
    return {
        "default": _mae((view.default, measured) for view, measured, _ in examples),
        "llm": _mae((view.stated, measured) for view, measured, _ in examples),
        "blend": _mae((blend.blend(each.view), each.measured) for each, blend in zip(examples, unseen, strict=True)),
    }


def _kept_blend(session: LlmSession, examples: Sequence[BlendExample], cutoff: date) -> Blend:
    """Fit the blend and store it. With too few families nothing is learned, and so nothing is replaced."""
    blend = Blend.fit(examples)
    if blend.alone and not session.is_dry_run:
        fitted = blend_store.StoredBlend(
            method=blend_store.method_of(session.settings),
            retrieve=session.retrieve,
            prompts=PROMPTS_VERSION,
            corpus=fit_store.current().origin.corpus_hash,
            made=date.today(),
            cutoff=cutoff,
            families=_families(examples),
            trust=blend,
        )
        blend_store.keep(session.settings, fitted)
    return blend


def _weighed_rater(
    session: LlmSession, rated_rows: RatedRows, rated: Sequence[Prediction], cutoff: date
) -> RaterWeighing | None:
    """Fit the trust in the model's ratings and store it. `rated` are the cross-fitted forecasts of all the rows."""
    examples = rated_rows.examples
    trust = RaterTrust.fit(list(examples.values()))
    if trust is None:
        return None
    families = _families(examples.values())
    if not session.is_dry_run:
        corpus = fit_store.current().origin.corpus_hash
        measured = StoredRater(corpus=corpus, made=date.today(), cutoff=cutoff, families=families, trust=trust)
        trust_store.keep(session.settings, measured)
    return RaterWeighing(
        rows=len(examples),
        families=len(families),
        weight=round(trust.weight, 3),
        offset=round(trust.offset, 3),
        width=round(trust.width, 3),
        mae={
            "default": _mae((example.default, example.measured) for example in examples.values()),
            "as stated": _mae((example.rated, example.measured) for example in examples.values()),
            "rated": _mae((rated[place], example.measured) for place, example in examples.items()),
        },
    )
