"""Pilots: commit a forecast, have one model answer a sample, and narrow every model's forecast."""

from collections import Counter
from pathlib import Path

import yaml

from precog.core import ledger
from precog.core.errors import PrecogError
from precog.core.statistics import wilson_interval
from precog.core.table_writers import check_table_path, write_table
from precog.engines.caller import Caller
from precog.engines.protocol import CHARACTERS_A_TOKEN
from precog.forecasting.read_as import read_as
from precog.judging.grading import GRADE_COLUMNS, Grade, Grader
from precog.judging.progress import Progress, Silent
from precog.planning.commitments import PILOT, commit_forecasts
from precog.planning.pilot_results import PilotEstimate, PilotResult
from precog.planning.pilot_setup import PilotSpec, set_up

_ADVICE = {
    "cut off": "raise --max-tokens",
    "judge: cut off": "raise --judge-tokens",
    "judge: unreadable": "try another --judge",
    "no reference": "grade with --judge",
}


def run_pilot(spec: PilotSpec, caller: Caller, progress: Progress, output: Path | None = None) -> PilotResult:
    """`output` gets the graded answers. A pilot that has run before makes no call and no second entry."""
    if output:
        check_table_path(output)
    setup, question = set_up(spec, caller, progress, output), spec.question
    _check_engines(caller, "nothing was committed")
    before, facts = setup.before.forecasts(), setup.before.reading.facts
    asked = {"metric": question.metric or facts.metric, "setup": question.setup, "details": setup.details}
    (entry,) = commit_forecasts(setup.name, question.description, before[:1], kind=PILOT, **asked)

    grades = setup.grader.grades(setup.sample, spec.student)
    _check_engines(caller, "the same command goes on from here")
    if caller.allowance.exhausted:
        raise PrecogError("--max-calls was reached; the same command goes on from here")
    if output:
        _write(output, grades)
    unscored = Counter(grade.unscored for grade in grades if grade.unscored)
    scored, right = len(grades) - unscored.total(), sum(grade.passed is True for grade in grades)
    error = _why_failed(setup.grader)
    if not scored:
        raise PrecogError(f"no answer could be scored ({_causes(unscored)}); {error or _advice(unscored)}")

    count = scored - right if facts.lower_is_better else right
    score, (low, high) = round(100 * count / scored, 2), wilson_interval(count / scored, scored)
    bounds = round(100 * count / len(grades), 2), round(100 * (count + unscored.total()) / len(grades), 2)
    warnings = list(setup.warnings)
    if unscored:
        warnings.append(
            f"{unscored.total():,} of {len(grades):,} could not be scored and are left out; with them the score lies"
            f" between {bounds[0]:.0f} and {bounds[1]:.0f}; {_advice(unscored)}"
        )
    if 2 * scored > len(grades):
        entry = ledger.settle(entry.id, score, scored)
    else:
        warnings.append("no more than half were scored, so the ledger's entry stays open; don't lean on this count")
    return PilotResult(
        model=spec.model,
        engine=spec.student.label,
        graded_by=setup.details["graded_by"],
        drawn=len(grades),
        scored=scored,
        right=right,
        count=count,
        score=score,
        interval=(round(100 * low, 2), round(100 * high, 2)),
        bounds=bounds,
        unscored=dict(unscored.most_common()),
        before=before,
        forecasts=spec.inquiry(setup.before.names, (count, scored)).forecasts(),
        read_as=read_as(setup.before.reading),
        entry=entry,
        plan_line=_plan_line(spec.model, count, scored),
        new_calls=caller.allowance.used,
        error=error,
        path=str(output) if output else None,
        warnings=list(dict.fromkeys(warnings)),
    )


def estimate_pilot(spec: PilotSpec) -> PilotEstimate:
    """Calls nothing, and writes nothing to the ledger."""
    with Caller(offline=True) as caller:
        setup = set_up(spec, caller, Silent())
        setup.grader.grades(setup.sample, spec.student)
    grader, answering = setup.grader, setup.grader.answering
    judge_calls = sum(usage.unanswered for usage in grader.usages)
    judge_tokens = sum(usage.unanswered_characters for usage in grader.usages) // CHARACTERS_A_TOKEN
    return PilotEstimate(
        model=spec.model,
        drawn=len(setup.sample.items),
        calls=answering.missing_calls + judge_calls,
        judge_calls=judge_calls,
        prompt_tokens=answering.missing_tokens + judge_tokens,
        most_completion_tokens=answering.missing_calls * answering.max_tokens + judge_calls * grader.tokens,
        before=setup.before.forecasts(),
        warnings=list(dict.fromkeys(setup.warnings)),
    )


def _check_engines(caller: Caller, outcome: str) -> None:
    for label, cause in caller.down.items():
        raise PrecogError(f"{label}: {cause}; {outcome}")


def _why_failed(grader: Grader) -> str | None:
    failed = grader.answering.missing_calls + sum(usage.unanswered for usage in grader.usages)
    causes = filter(None, [*grader.answering.errors, *(usage.first_error for usage in grader.usages)])
    if not failed:
        return None
    return f"{failed:,} calls failed, the first with {next(causes, 'no reason')}; the same command tries them again"


def _causes(unscored: Counter[str]) -> str:
    return ", ".join(f"{cause}: {count:,}" for cause, count in unscored.most_common())


def _advice(unscored: Counter[str]) -> str:
    return _ADVICE.get(unscored.most_common(1)[0][0], "--output shows each cause")


def _plan_line(model: str, count: int, scored: int) -> str:
    """YAML quotes a name that needs it."""
    counts = yaml.safe_dump({model: f"{count}/{scored}"}, default_flow_style=True, allow_unicode=True, width=10**6)
    return f"pilot: {counts.strip()}"


def _write(path: Path, grades: list[Grade]) -> None:
    rows = [grade.as_row() for grade in grades]
    names = dict.fromkeys(name for row in rows for name in row if name not in GRADE_COLUMNS)
    write_table(path, [*names, *GRADE_COLUMNS], rows)
