"""Pilots: commit a forecast, have one model answer a sample, and narrow every model's forecast."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import yaml

from precog.core.errors import PrecogError
from precog.core.storage import ledger
from precog.core.tables.writing import check_table_path, write_table
from precog.engines.calls.caller import Caller
from precog.forecasting.description.read_as import read_as
from precog.judging.cells.progress import Progress, Silent
from precog.judging.rows.unshown import unshown_columns
from precog.judging.students.grading import GRADE_COLUMNS, UNDECIDED, Grade, Grader
from precog.judging.students.question_checks import SHOWN_TO_STUDENTS
from precog.planning.ledger.commitments import PILOT, commit_forecasts
from precog.planning.pilots.counts import PilotCounts
from precog.planning.pilots.results import PilotEstimate, PilotResult
from precog.planning.pilots.setup import PilotSetup, PilotSpec, set_up

_ADVICE = {
    UNDECIDED: "name a --judge for those that the oracle can't decide",
    "too long": "give the model a longer context",
    "failed": "the same command tries them again",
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
    rerun = _is_mostly_answered(setup, spec)
    (entry,) = commit_forecasts(setup.name, question.description, before[:1], kind=PILOT, rerun=rerun, **asked)

    grades = setup.grader.grades(setup.sample, spec.student)
    _check_engines(caller, "the same command goes on from here")
    if caller.allowance.exhausted:
        raise PrecogError("--max-calls was reached; the same command goes on from here")
    if output:
        _write(output, grades)
    counts = PilotCounts.of(grades, facts.lower_is_better)
    error = _why_failed(setup.grader)
    if not counts.scored:
        causes = _causes(counts.unscored)
        raise PrecogError(f"no answer could be scored ({causes}); {error or _advice(counts.unscored)}")

    warnings = [*setup.warnings, *caller.warnings, *_about_missing(counts)]
    if counts.settles:
        entry = ledger.settle(entry.id, counts.score, counts.scored)
    graders = Counter(grade.graded_by for grade in grades if grade.graded_by and not grade.unscored)
    return PilotResult(
        model=spec.model,
        engine=spec.student.label,
        graded_by=setup.details["graded_by"],
        graders=dict(graders.most_common()),
        drawn=counts.drawn,
        scored=counts.scored,
        right=counts.right,
        count=counts.count,
        cut_off=counts.cut_off,
        score=counts.score,
        interval=counts.interval,
        bounds=counts.bounds,
        unscored=dict(counts.unscored.most_common()),
        before=before,
        forecasts=spec.inquiry(setup.before.names, counts.evidence).forecasts(),
        read_as=read_as(setup.before.reading),
        entry=entry,
        plan_line=_plan_line(spec.model, counts),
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
    judge_calls = grader.missing_calls
    first = next(filter(grader.asks, setup.sample.items))
    shown_to_judge = ["reference", *([] if spec.criteria else ["criteria"])] if spec.judge else []
    return PilotEstimate(
        model=spec.model,
        drawn=len(setup.sample.items),
        calls=answering.missing_calls + judge_calls,
        judge_calls=judge_calls,
        prompt_tokens=answering.missing_tokens + grader.missing_tokens,
        most_completion_tokens=grader.most_missing_reply_tokens,
        prompt=answering.first_prompt(setup.sample.source, first),
        unshown_columns=unshown_columns(setup.sample.whole, [*SHOWN_TO_STUDENTS, *shown_to_judge]),
        before=setup.before.forecasts(),
        warnings=list(dict.fromkeys(setup.warnings)),
    )


def _is_mostly_answered(setup: PilotSetup, spec: PilotSpec) -> bool:
    """Whether the cache holds most of the answers, as it does after a slightly smaller pilot or another grader."""
    with Caller(offline=True) as cache:
        answering = replace(setup.grader.answering, caller=cache, progress=Silent(), errors=[])
        replace(setup.grader, answering=answering, usages=[]).grades(setup.sample, spec.student)
    asked = sum(map(setup.grader.asks, setup.sample.items))
    return ledger.is_mostly_stored(asked - answering.missing_calls, asked)


def _check_engines(caller: Caller, outcome: str) -> None:
    for label, cause in caller.down.items():
        raise PrecogError(f"{label}: {cause}; {outcome}")


def _why_failed(grader: Grader) -> str | None:
    failed = grader.answering.missing_calls + grader.missing_calls
    if not failed:
        return None
    return f"{failed:,} calls failed, the first with {grader.why_missing()}; the same command tries them again"


def _about_missing(counts: PilotCounts) -> list[str]:
    warnings = []
    if counts.cut_off:
        low, high = counts.bounds
        warnings.append(
            f"{counts.cut_off:,} of {counts.drawn:,} answers were cut off at the token limit and count as misses;"
            f" a higher limit could give {low:.0f} to {high:.0f}, and the forecasts allow for that; raise --max-tokens"
        )
    if counts.unscored:
        low, high = counts.bounds_at_this_limit
        too_far = "" if counts.settles else ", which is too loose to settle the ledger"
        warnings.append(
            f"{counts.unscored.total():,} of {counts.drawn:,} could not be scored; with them the score lies"
            f" between {low:.0f} and {high:.0f}{too_far}; {_advice(counts.unscored)}"
        )
    return warnings


def _causes(unscored: Counter[str]) -> str:
    return ", ".join(f"{cause}: {count:,}" for cause, count in unscored.most_common())


def _advice(unscored: Counter[str]) -> str:
    return _ADVICE.get(unscored.most_common(1)[0][0], "--output shows each cause")


def _plan_line(model: str, counts: PilotCounts) -> str:
    """YAML quotes a name that needs it."""
    mapping = yaml.safe_dump({model: counts.written}, default_flow_style=True, allow_unicode=True, width=10**6)
    return f"pilot: {mapping.strip()}"


def _write(path: Path, grades: list[Grade]) -> None:
    rows = [grade.as_row() for grade in grades]
    names = dict.fromkeys(name for row in rows for name in row if name not in GRADE_COLUMNS)
    write_table(path, [*names, *GRADE_COLUMNS], rows)
