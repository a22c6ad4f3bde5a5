"""Score a language model beside the default and the blend, on the same rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from precog.core.errors import InputError
from precog.forecasting.evaluation import splits
from precog.forecasting.evaluation.service import LlmTally, Recognition, Trials
from precog.forecasting.evaluation.trials import Trial
from precog.forecasting.fitting.fit import BASELINES, WITH_LLM
from precog.forecasting.llm.blend import Blend
from precog.forecasting.llm.evaluation import blend_fitting, held_out, probe
from precog.forecasting.llm.evaluation.cross_fitting import cross_fitted
from precog.forecasting.llm.evaluation.held_out import HeldOut, is_newer
from precog.forecasting.llm.evaluation.rated_rows import RatedRows
from precog.forecasting.llm.opinions import Opinion, fallback_warnings
from precog.forecasting.llm.rating.rater import Rater
from precog.forecasting.llm.rating.trust import RaterTrust
from precog.forecasting.llm.session import LlmSession
from precog.forecasting.model.protocol import Prediction
from precog.forecasting.session import check_choice

_CALIBRATED = "llm, calibrated"
_AS_STATED = "llm, as stated"
_RATED = "rated"
_RATED_CALIBRATED = "rated, calibrated"
_RATED_AS_STATED = "rated, as stated"


@dataclass(frozen=True)
class _Outcome:
    """What came of one held-out row. Its blend was learned without the row's family."""

    row: HeldOut
    opinion: Opinion
    blend: Blend
    named: bool | None
    rated: dict[str, Prediction]
    """The default's forecast with the model's ratings, in each form that is scored."""
    has_ratings: bool


def try_llm(
    session: LlmSession,
    path: str | None,
    forecasters: Sequence[str],
    split_names: Sequence[str],
    stated_cutoff: str | None,
    limit: int | None,
    with_probe: bool,
) -> Trials:
    """Return the trials of `precog evaluate --llm`, on the rows of the file at `path` or else on the corpus.

    A weight never rests on a row that it is scored on: a stored weight is used only for other families.
    """
    usual = ("default", *WITH_LLM) if session.settings.asks_for_scores else ("default",)
    names = [name if name in BASELINES else check_choice(name, session) for name in forecasters or usual]
    if len(set(split_names)) > 1:
        raise InputError("--llm is scored on one split at a time; give one --split")
    engine = session.settings.engine.label
    cutoff = blend_fitting.cutoff_of(session, stated_cutoff)
    baselines = BASELINES.keys() & names
    trials = Trials(kinds_from=1, kinds_of=[*names, _RATED])
    seen = None
    if path is None:
        split = splits.check_split(split_names[0] if split_names else "folds")
        rows = held_out.from_corpus(session, split, cutoff, limit, baselines, newer_only=False)
    else:
        split = "file"
        rows, own = held_out.from_file(session, path, limit, baselines)
        trials.unscored = own.unscored
        trials.warnings = own.warnings
        seen = own.seen
    fitted = session.fitted
    stored = fitted.trust if fitted and _is_unseen(fitted.families, seen) else None

    is_rater = session.settings.asks_for_ratings and not {"default", "blend"}.isdisjoint(names)
    rated_rows = RatedRows(session, rows, cutoff, wanted=is_rater)
    rated = _rated_forms(Rater(session), rated_rows, seen)
    opinions = blend_fitting.opinions_on(session, rows, rated.get(_RATED_CALIBRATED, rated[_RATED]))
    named = probe.recognised(session, rows) if with_probe else [None] * len(rows)
    examples = blend_fitting.examples_in(rows, opinions, cutoff)
    blends = [stored] * len(rows) if stored else cross_fitted(Blend.fit, examples, [row.family for row in rows])
    forms = [{name: forecasts[place] for name, forecasts in rated.items()} for place in range(len(rows))]
    outcomes = list(map(_Outcome, rows, opinions, blends, named, forms, map(bool, rated_rows.ratings)))
    variants = list(dict.fromkeys(names))
    if is_rater:
        variants += rated
    if "llm" in names:  # `llm` is scored as a forecast would give it now, and the other form stands beside it.
        variants.append(_AS_STATED if session.fitted else _CALIBRATED)
    trials.by_split[split] = [trial for outcome in outcomes for trial in _trials(outcome, cutoff, variants)]
    trials.llm = _tally(engine, outcomes, cutoff)

    trials.warnings += session.warnings + fallback_warnings(engine, [opinion.failure for opinion in opinions])
    trials.warnings += rated_rows.warnings
    if cutoff is None:
        trials.warnings.append("the model's release date isn't known, so it may remember any row; give --cutoff")
    elif not stored and "blend" in names:
        trials.warnings += blend_fitting.few_families_warnings(examples, cutoff, "a forecast")
    elif _RATED_CALIBRATED in variants:
        trials.warnings += blend_fitting.few_families_warnings(rated_rows.examples.values(), cutoff, "ratings")
    undated = sum(row.released is None for row in rows)
    if session.retrieve and undated:
        trials.warnings.append(f"{undated:,} rows have no date, so nothing is older and their searches found nothing")
    return trials


def _is_unseen(fitted_on: Sequence[str], seen: set[str] | None) -> bool:
    """Say whether a stored weight may be scored. `seen` are a file's families in the corpus, if there is a file."""
    return seen is not None and seen.isdisjoint(fitted_on)


def _rated_forms(rater: Rater, rated_rows: RatedRows, seen: set[str] | None) -> dict[str, list[Prediction]]:
    """Return the rows' forecasts with ratings: `rated` as a forecast would give it now, and the other forms."""
    count = len(rated_rows.ratings)
    if rater.measured is None:
        now = rated_rows.forecasts([rater.trust] * count)
        forms = {_RATED: now, _RATED_CALIBRATED: rated_rows.calibrated(unmeasured=rater.trust)}
    elif _is_unseen(rater.measured.families, seen):
        forms = {_RATED: rated_rows.forecasts([rater.trust] * count)}
    else:
        forms = {_RATED: rated_rows.calibrated(unmeasured=RaterTrust())}
    if rater.trust != RaterTrust():
        forms[_RATED_AS_STATED] = rated_rows.forecasts([RaterTrust()] * count)
    return forms


def _age(row: HeldOut, cutoff: date | None) -> str:
    if row.released is None or cutoff is None:
        return "unknown"
    return "newer than the cutoff" if is_newer(row.released, cutoff) else "older than the cutoff"


def _trials(outcome: _Outcome, cutoff: date | None, variants: Sequence[str]) -> list[Trial]:
    row = outcome.row
    opinion = outcome.opinion
    of_llm = {
        "llm": opinion.alone(outcome.blend if _AS_STATED in variants else Blend()),
        _AS_STATED: opinion.alone(Blend()),
        _CALIBRATED: opinion.alone(outcome.blend),
        "blend": opinion.blended(outcome.blend),
    }
    predictions = row.baselines | of_llm | outcome.rated | {"default": row.prompt.default}
    groups = {"age": _age(row, cutoff)}
    if outcome.named is not None:
        groups["probe"] = "named" if outcome.named else "not named"
    mean = row.baselines["mean"].score
    fell_back = [] if opinion.view else list(of_llm)
    if not outcome.has_ratings:
        fell_back += outcome.rated
    return [
        Trial(name, row.family, row.measured, predictions[name], mean, groups, row.column, name in fell_back)
        for name in variants
    ]


def _tally(engine: str, outcomes: Sequence[_Outcome], cutoff: date | None) -> LlmTally:
    opinions = [outcome.opinion for outcome in outcomes]
    views = [opinion.view for opinion in opinions if opinion.view]
    stated = [view.confidence for view in views if view.confidence is not None]
    probed = Counter(_age(outcome.row, cutoff) for outcome in outcomes if outcome.named is not None)
    named = Counter(_age(outcome.row, cutoff) for outcome in outcomes if outcome.named)
    return LlmTally(
        engine=engine,
        cutoff=cutoff,
        rows=len(outcomes),
        fallbacks=Counter(opinion.failure for opinion in opinions if opinion.failure and opinion.samples),
        asked_again=sum(any(sample.asked_again for sample in opinion.samples) for opinion in opinions),
        searched=sum(any(sample.reasoning.searches for sample in opinion.samples) for opinion in opinions),
        weight=round(sum(outcome.blend.weight for outcome in outcomes) / len(outcomes), 3),
        stated_confidence=round(sum(stated) / len(stated), 3) if stated else None,
        probe={age: Recognition(asked=probed[age], named=named[age]) for age in sorted(probed)},
    )
