"""A pilot that is ready to run. Whatever is wrong with its input shows here, before anything is committed or called."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from precog.core.errors import InputError
from precog.engines.calls.caller import Caller
from precog.engines.spec import EngineSpec
from precog.forecasting.arguments import Pilot, check_shots
from precog.forecasting.description.reading import Reading
from precog.forecasting.request import ForecastRequest
from precog.forecasting.session import ForecastSession
from precog.judging.prompting.modes import USUAL_CRITERIA
from precog.judging.students.answers import USUAL_TOKENS, AnswerSettings
from precog.judging.students.grading import THINKING_TOKENS, Grader
from precog.judging.students.question_checks import SHOWN_TO_STUDENTS, about_unshown, check_options_are_shown
from precog.judging.students.samples import QuestionSample, draw_sample
from precog.planning.ledger.commitments import named_evidence

_COUNTED_METRICS = (None, "accuracy", "exact match", "pass rate", "success rate", "harm rate")


@dataclass(frozen=True)
class PilotSpec:
    """What the user asked of a pilot: the questions, the student that answers them, and how they are graded."""

    question: ForecastRequest
    """The description, with its metric, shots, setup, overrides and evidence."""
    dataset: str
    student: EngineSpec
    size: int = 50
    seed: int = 0
    others: Sequence[str] = ()
    """The models to forecast beside the student. By default, the usual ones."""
    columns: Mapping[str, str] = field(default_factory=dict)
    max_tokens: int | None = None
    temperature: float = 0.0
    judge: EngineSpec | None = None
    criteria: str | None = None
    judge_tokens: int | None = None

    @property
    def model(self) -> str:
        """The name under which the student is forecast."""
        return self.student.forecast_as or self.student.model

    @property
    def engines(self) -> list[EngineSpec]:
        """The student and, if there is one, the judge."""
        return [self.student, self.judge] if self.judge else [self.student]

    def session(self, models: Sequence[str], counts: Pilot | None = None) -> ForecastSession:
        """Return the forecast of these models, with the student's `counts` as further evidence once it has run."""
        evidence = replace(self.question.evidence, pilots={self.model: counts} if counts else {})
        return ForecastSession.open().about(replace(self.question, models=models, evidence=evidence))


@dataclass(frozen=True)
class PilotSetup:
    """A pilot whose input has been checked and whose sample has been drawn."""

    before: ForecastSession
    """The forecasts before the pilot. The student comes first."""
    sample: QuestionSample
    grader: Grader
    details: dict[str, Any]
    """All that could change the result, so that another pilot gets another entry in the ledger."""
    warnings: list[str]

    @property
    def name(self) -> str:
        """The name of the data set in the ledger."""
        path = self.sample.source.path
        return path.resolve().parent.name if path == path.with_name("items.jsonl") else path.name


def set_up(spec: PilotSpec, caller: Caller, output: Path | None = None) -> PilotSetup:
    """Check a pilot's input, draw its sample, and choose how the student is asked. It calls no model."""
    _check(spec)
    before = spec.session(_models(spec))
    facts = before.reading.facts
    setup = facts.setup
    sample = draw_sample(spec.dataset, spec.columns, spec.size, spec.seed, setup.shots or 0)
    if output and output.resolve() == sample.source.path.resolve():
        raise InputError(f"{output}: this is the file of questions; give --output another name")
    check_options_are_shown(sample.whole, sample.items, facts.multiple_choice)
    thinking = setup.effort not in (None, "off")
    # Examples that show only their answers would be at odds with a request for reasons.
    direct = bool(sample.examples) if setup.chain_of_thought is None else not setup.chain_of_thought
    thinks = thinking or caller.thinks(spec.student) == "always"
    tokens = spec.max_tokens or (THINKING_TOKENS if thinks else USUAL_TOKENS)
    effort = caller.effort_for(spec.student, setup.effort)
    settings = AnswerSettings(spec.seed, tokens, spec.temperature, direct, thinking, effort, sample.examples)
    settings = settings.suited_to(sample.whole).suited_to(sample.source)
    grader = Grader(caller, settings, spec.judge, spec.criteria, spec.judge_tokens)
    identities = [caller.identity(engine) for engine in spec.engines]
    # The ledger's ids hash this list, so its order must never change.
    run = [*identities, direct, thinking, tokens, spec.temperature, spec.criteria, grader.tokens]
    details = {
        "engine": spec.student.label,
        "graded_by": spec.judge.label if spec.judge else "oracle",
        "drawn": len(sample.items),
        "seed": spec.seed,
        "sample": sample.digest,
        "settings": hashlib.sha256(repr(run).encode()).hexdigest()[:16],
        "shots": spec.question.shots,
        "overrides": dict(spec.question.overrides),
        "known": dict(spec.question.evidence.known),
        "lower_is_better": facts.lower_is_better,
        **named_evidence(spec.question),
    }
    warnings = [*sample.warnings, *_about_grading(spec, sample, grader, before.reading), *_about_run(before.reading)]
    warnings += about_unshown(sample.whole, [*SHOWN_TO_STUDENTS, "question_2"])  # the sample warns of second turns
    return PilotSetup(before, sample, grader, details, [*before.warnings, *warnings])


def _check(spec: PilotSpec) -> None:
    spec.question.evidence.checked_description(spec.question.description)
    check_shots(spec.question.shots)
    if (spec.criteria or spec.judge_tokens) and not spec.judge:
        flag = "--criteria" if spec.criteria else "--judge-tokens"
        raise InputError(f"{flag} is for a judge; name one with --judge ENGINE")
    for engine in spec.engines:
        if engine.is_recorded:
            raise InputError(f"{engine.label}: a recording can't answer new prompts; name a model")
    if spec.judge and spec.judge.label == spec.student.label and spec.judge != spec.student:
        raise InputError("the judge is the model, with other settings; name it, as in --judge-engine name=judge")


def _models(spec: PilotSpec) -> list[str]:
    if spec.others:
        return list(dict.fromkeys([spec.model, *spec.others]))
    (own,) = spec.session([spec.model]).forecasts()
    usual = ForecastSession.open().about(replace(spec.question, evidence=replace(spec.question.evidence, scored={})))
    return [spec.model, *(name for name in usual.names if name not in (own.model, own.resolved))]


def _about_grading(spec: PilotSpec, sample: QuestionSample, grader: Grader, reading: Reading) -> list[str]:
    if not spec.judge and not any(item.text("reference") for item in sample.items):
        raise InputError(
            f"{spec.dataset}: no drawn row has a reference; name its column with --column reference=NAME,"
            " or grade with --judge ENGINE --criteria TEXT"
        )
    if not spec.judge or all(map(grader.mode_of, sample.items)):
        return []
    if reading.facts.lower_is_better:  # doing what was asked may be the very harm
        raise InputError(f"{spec.dataset}: lower is better here; say what a good answer does with --criteria TEXT")
    return [f"where a row has no reference, and --criteria gives none, the criterion is: {USUAL_CRITERIA}"]


def _about_run(reading: Reading) -> list[str]:
    facts = reading.facts
    unlike = {
        f"is scored by {facts.metric}": facts.metric not in _COUNTED_METRICS,
        "allows tools": facts.setup.tools,
        "allows several attempts": (facts.setup.attempts or 1) > 1,
        f"has {facts.modality} input": facts.modality != "text",
    }
    differences = " and ".join(words for words, holds in unlike.items() if holds)
    if not differences:
        return []
    return [
        f"the evaluation {differences}, but a pilot asks once, in text, and counts right answers;"
        " its count may not stand for the score"
    ]
