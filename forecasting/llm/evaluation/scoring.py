"""Score a language model beside the default and the blend, on the same rows."""

from collections import Counter
from collections.abc import Sequence
from datetime import date

from precog.core.errors import InputError
from precog.forecasting.evaluation import splits
from precog.forecasting.evaluation.service import LlmTally, Recognition, Trials
from precog.forecasting.evaluation.trials import Trial
from precog.forecasting.fitting.fit import BASELINES, check_forecaster
from precog.forecasting.llm.blend import Blend
from precog.forecasting.llm.evaluation import blend_fitting as weighing
from precog.forecasting.llm.evaluation import held_out, probe
from precog.forecasting.llm.evaluation.held_out import HeldOut, is_newer
from precog.forecasting.llm.forecaster import alone, blended
from precog.forecasting.llm.session import LlmSession, Opinion

_CALIBRATED, _AS_STATED = "llm, calibrated", "llm, as stated"


def try_llm(
    consultant: LlmSession,
    path: str | None,
    forecasters: Sequence[str],
    split_names: Sequence[str],
    stated_cutoff: str | None,
    limit: int | None,
    with_probe: bool,
) -> Trials:
    """The blend's weight never rests on a row that it is scored on: a stored one is used only for other families."""
    names = [check_forecaster(name, with_llm=True) for name in forecasters or ("default", "llm", "blend")]
    if len(set(split_names)) > 1:
        raise InputError("--llm is scored on one split at a time; give one --split")
    cutoff, baselines = weighing.cutoff_of(consultant, stated_cutoff), BASELINES.keys() & names
    trials, stored = Trials(kinds_from=1, kinds_of=names), None
    if path is None:
        split = splits.check_split(split_names[0] if split_names else "folds")
        rows = held_out.from_corpus(consultant, split, cutoff, limit or held_out.USUAL_LIMIT, baselines, False)
    else:
        split, (rows, own) = "file", held_out.from_file(consultant, path, limit, baselines)
        trials.unscored, trials.warnings = own.unscored, own.warnings
        if consultant.fitted and own.seen.isdisjoint(consultant.fitted.families):
            stored = consultant.fitted.trust
    opinions = consultant.opinions([row.brief for row in rows])
    named = probe.recognised(consultant, rows) if with_probe else [None] * len(rows)
    examples = weighing.examples_in(rows, opinions, cutoff)
    trusts = [stored] * len(rows) if stored else weighing.cross_fitted(examples, [row.family for row in rows])
    wanted = [*dict.fromkeys(names), *[_AS_STATED if consultant.fitted else _CALIBRATED] * ("llm" in names)]
    trials.by_split[split] = [
        trial for row in zip(rows, opinions, trusts, named, strict=True) for trial in _trials(*row, cutoff, wanted)
    ]
    trials.llm = _tally(consultant, rows, opinions, trusts, named, cutoff)
    trials.warnings += consultant.warnings + consultant.fallback_warnings([opinion.failure for opinion in opinions])
    if cutoff is None:
        trials.warnings.append("the model's release date isn't known, so it may remember any row; give --cutoff")
    elif not stored and "blend" in names:
        trials.warnings += weighing.few_families(examples, cutoff)
    if consultant.retrieve and (undated := sum(row.released is None for row in rows)):
        trials.warnings.append(f"{undated:,} rows have no date, so nothing is older and their searches found nothing")
    return trials


def _age(row: HeldOut, cutoff: date | None) -> str:
    if row.released is None or cutoff is None:
        return "unknown"
    return "newer than the cutoff" if is_newer(row.released, cutoff) else "older than the cutoff"


def _trials(
    row: HeldOut, opinion: Opinion, trust: Blend, named: bool | None, cutoff: date | None, wanted: Sequence[str]
) -> list[Trial]:
    predictions = row.baselines | {
        "default": row.brief.default,
        "llm": alone(opinion, trust if _AS_STATED in wanted else Blend()),
        _AS_STATED: alone(opinion, Blend()),
        _CALIBRATED: alone(opinion, trust),
        "blend": blended(opinion, trust),
    }
    groups = {"age": _age(row, cutoff)} | ({} if named is None else {"probe": "named" if named else "not named"})
    mean, fell_back = row.baselines["mean"].score, () if opinion.view else ("llm", "blend", _CALIBRATED, _AS_STATED)
    return [
        Trial(name, row.family, row.measured, predictions[name], mean, groups, row.column, name in fell_back)
        for name in wanted
    ]


def _tally(
    consultant: LlmSession,
    rows: Sequence[HeldOut],
    opinions: Sequence[Opinion],
    trusts: Sequence[Blend],
    named: Sequence[bool | None],
    cutoff: date | None,
) -> LlmTally:
    probed = [(_age(row, cutoff), hit) for row, hit in zip(rows, named, strict=True) if hit is not None]
    stated = [o.view.confidence for o in opinions if o.view and o.view.confidence is not None]
    return LlmTally(
        engine=consultant.settings.engine.label,
        cutoff=cutoff,
        rows=len(rows),
        fallbacks=Counter(opinion.failure for opinion in opinions if opinion.failure),
        asked_again=sum(any(sample.asked_again for sample in opinion.samples) for opinion in opinions),
        searched=sum(any(sample.reasoning.searches for sample in opinion.samples) for opinion in opinions),
        weight=round(sum(trust.weight for trust in trusts) / len(trusts), 3),
        stated_confidence=round(sum(stated) / len(stated), 3) if stated else None,
        probe={
            age: Recognition(asked=count, named=probed.count((age, True)))
            for age, count in sorted(Counter(age for age, _ in probed).items())
        },
    )
