"""Pilots: commit a forecast, have one model answer a sample, and narrow every model's forecast."""

import math
from collections import Counter
from pathlib import Path

import yaml

from precog.core.errors import PrecogError
from precog.core.storage import ledger
from precog.core.tables.writing import check_table_path, write_table
from precog.engines.calls.caller import Caller
from precog.engines.calls.usage import Usage
from precog.forecasting import grounds
from precog.forecasting.description.read_as import read_as
from precog.judging.rows.unshown import unshown_columns
from precog.judging.students.answer_rows import about_set_aside
from precog.judging.students.answers import ask_student
from precog.judging.students.grading import GRADE_COLUMNS, UNDECIDED, Grade, Grader
from precog.judging.students.question_checks import SHOWN_TO_STUDENTS
from precog.planning.ledger.commitments import PILOT, commit_forecasts, subject_of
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


class NothingScoredError(PrecogError):
    """No answer of a pilot could be scored. It carries the pilot's warnings, which often explain why."""

    def __init__(self, message: str, warnings: list[str]) -> None:
        super().__init__(message)
        self.warnings = warnings


def run_pilot(spec: PilotSpec, caller: Caller, output: Path | None = None) -> PilotResult:
    """Commit the student's forecast, have it answer the sample, and settle the forecast with its score.

    `output` gets the graded answers. A pilot that has run before makes no call and no second entry.
    """
    if output:
        check_table_path(output)
    setup = set_up(spec, caller, output)
    question = spec.question
    _check_engines(caller, "nothing was committed")
    before = setup.before.forecasts()
    facts = setup.before.reading.facts
    asked = {"metric": question.metric or facts.metric, "setup": question.setup, "details": setup.details}
    rerun = _is_mostly_answered(setup, spec) or bool(before[0].reports)
    (entry,) = commit_forecasts(setup.name, subject_of(question), before[:1], kind=PILOT, rerun=rerun, **asked)

    grades = setup.grader.grades(setup.sample, spec.student)
    _check_engines(caller, "the same command goes on from here")
    if caller.allowance.exhausted:
        raise PrecogError("--max-calls was reached; the same command goes on from here")
    warnings = [*setup.warnings, *caller.warnings]
    if output:
        warnings += about_set_aside(_write(output, grades), setup.sample.source)
    counts = PilotCounts.of(grades, facts.lower_is_better)
    error = _why_failed(setup.grader)
    if not counts.scored:
        causes = ", ".join(f"{cause}: {count:,}" for cause, count in counts.unscored.most_common())
        raise NothingScoredError(f"no answer could be scored ({causes}); {error or _advice(counts.unscored)}", warnings)

    warnings += _about_missing(counts)
    if counts.settles:
        entry = ledger.settle(entry.id, counts.score, counts.scored)
    graders = Counter(grade.graded_by for grade in grades if grade.graded_by and not grade.unscored)
    after = spec.session(setup.before.names, counts.evidence)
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
        forecasts=after.forecasts(),
        read_as=read_as(setup.before.reading),
        benchmarks=grounds.related_benchmarks(after),
        entry=entry,
        plan_line=_plan_line(spec.model, counts),
        new_calls=caller.allowance.used,
        error=error,
        path=str(output) if output else None,
        warnings=list(dict.fromkeys(warnings)),
    )


def estimate_pilot(spec: PilotSpec) -> PilotEstimate:
    """Return what a pilot would still have to call. It calls nothing, and writes nothing to the ledger."""
    with Caller(is_dry_run=True) as caller:
        setup = set_up(spec, caller)
        setup.grader.grades(setup.sample, spec.student)
    grader = setup.grader
    first = next(filter(grader.asks, setup.sample.items))
    shown = list(SHOWN_TO_STUDENTS)
    if spec.judge:
        shown += ["reference"] if spec.criteria else ["reference", "criteria"]
    return PilotEstimate(
        model=spec.model,
        drawn=len(setup.sample.items),
        calls=grader.missing_calls,
        judge_calls=grader.judge_usage.unanswered,
        prompt_tokens=grader.missing_prompt_tokens,
        most_completion_tokens=grader.missing_reply_tokens,
        prompt=[turn._asdict() for turn in grader.settings.chat(first)],
        unshown_columns=unshown_columns(setup.sample.whole, shown),
        before=setup.before.forecasts(),
        warnings=list(dict.fromkeys(setup.warnings)),
    )


def _is_mostly_answered(setup: PilotSetup, spec: PilotSpec) -> bool:
    """Say whether the cache holds most of the answers, as it does after a slightly smaller pilot or another grader."""
    asked = [item for item in setup.sample.items if setup.grader.asks(item)]
    usage = Usage()
    with Caller(is_dry_run=True) as cache:
        ask_student(spec.student, asked, setup.grader.settings, cache, usage)
    return ledger.is_mostly_stored(usage.calls, len(asked))


def _check_engines(caller: Caller, outcome: str) -> None:
    for label, cause in caller.down.items():
        raise PrecogError(f"{label}: {cause}; {outcome}")


def _why_failed(grader: Grader) -> str | None:
    if not grader.missing_calls:
        return None
    cause = grader.student_usage.first_error or grader.judge_usage.first_error
    return f"{grader.missing_calls:,} calls failed, the first with {cause}; the same command tries them again"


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


def _advice(unscored: Counter[str]) -> str:
    return _ADVICE.get(unscored.most_common(1)[0][0], "--output shows each cause")


def _plan_line(model: str, counts: PilotCounts) -> str:
    """Return the line that gives a plan this pilot. YAML quotes a name that needs it."""
    mapping = yaml.safe_dump({model: counts.written}, default_flow_style=True, allow_unicode=True, width=math.inf)
    return f"pilot: {mapping.strip()}"


def _write(path: Path, grades: list[Grade]) -> list[str]:
    """Write the graded answers, and return the names of the columns."""
    rows = [grade.as_row() for grade in grades]
    names = [*dict.fromkeys(name for row in rows for name in row if name not in GRADE_COLUMNS), *GRADE_COLUMNS]
    write_table(path, names, rows)
    return names
