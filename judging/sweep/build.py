"""From a sweep's file to its cells. Whatever is wrong with the input shows here, before any judge is called."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from precog.core.errors import InputError, PrecogError
from precog.engines.calls.caller import Caller
from precog.engines.calls.usage import Usage
from precog.engines.recorded.log import read_log
from precog.judging.cells.cell import Cell
from precog.judging.config.sweep_file import DatasetSpec, located
from precog.judging.datasets.guesses import hiding
from precog.judging.datasets.item_sets import ItemSet, read_item_set
from precog.judging.datasets.label_files import is_drawn_sample
from precog.judging.rows.sources import DatasetSource, open_source
from precog.judging.students.answers import AnswerSettings, answer_questions, question_at
from precog.judging.sweep.file import Sweep, read_sweep
from precog.judging.sweep.grid import grid


@dataclass(frozen=True)
class BuiltSweep:
    """A sweep whose data sets have been read, and whose cells are ready to run."""

    item_sets: list[ItemSet]
    cells: list[Cell]
    seed: int
    warnings: list[str]
    files: list[Path]
    """The files that were read."""
    student_usage: Usage


def build_sweep(path: Path, caller: Caller, *, needs_answers: bool = True) -> BuiltSweep:
    """Read a sweep's file and its data sets, have its students answer, and make its cells.

    `read_item_sets` explains `needs_answers`.
    """
    sweep = read_sweep(path)
    usage = Usage()
    item_sets = read_item_sets(sweep, path, caller, usage, needs_answers=needs_answers)
    try:
        cells, notes = grid(sweep, item_sets, path.parent, caller)
    except InputError as error:
        raise InputError(f"{path}, strategies: {error}") from None
    if not cells:
        raise InputError(f"{path}: no cell is left, as {notes[0]}; add a reasoned budget")
    warnings = [warning for items in item_sets for warning in items.warnings + items.about_labels]
    return BuiltSweep(item_sets, cells, sweep.seed, warnings + notes, files_read(sweep, path, item_sets), usage)


def read_item_sets(
    sweep: Sweep, path: Path, caller: Caller, usage: Usage | None = None, *, needs_answers: bool = True
) -> list[ItemSet]:
    """Read the data sets of the sweep at `path`. Its students answer those without responses, and add to `usage`.

    A missing answer is an error. Only a dry run that doesn't need the answers goes on, with placeholders for them.
    """
    for judge in sweep.judges:
        if judge.is_recorded:
            read_log(judge)
    usage = usage or Usage()
    sources = [sweep_source(sweep, spec, path) for spec in sweep.datasets]
    item_sets = []
    for spec, source in zip(sweep.datasets, sources, strict=True):
        # A column such as `output` may well hold the wanted answer, so it doesn't keep the students from answering.
        has_responses = (source.has("response") and "response" not in source.guessed()) or source.has("response_a")
        if has_responses or not sweep.students:
            item_sets.append(read_item_set(spec, source, path.parent))
            continue
        questions = replace(source, keeps_numbers=not _shuffle(sweep, spec))
        settings = AnswerSettings(seed=sweep.seed).suited_to(questions)
        answers = answer_questions(questions, sweep.students, settings, caller, usage)
        if usage.unanswered and (needs_answers or not caller.is_dry_run):
            missing = f"{usage.unanswered:,} answers are missing ({caller.why_missing(usage)})"
            raise PrecogError(f"{spec.label}: {missing}; `precog judge run {path}` goes on from there")
        items = read_item_set(spec, _without_new_guesses(answers, questions), path.parent, answered=True)
        if usage.unanswered:
            items.about_labels = []  # they would be about the placeholders
        items.student_prompt = settings.chat(question_at(source, 0))
        item_sets.append(items)
    return item_sets


def _without_new_guesses(answers: DatasetSource, questions: DatasetSource) -> DatasetSource:
    """The answers' rows come without the mapping, so a column that it had a use for must not be taken for another."""
    known = {"response", *questions.guessed()}
    return hiding(answers, [field for field in answers.guessed() if field not in known])


def _shuffle(sweep: Sweep, spec: DatasetSpec) -> bool | None:
    return sweep.shuffle if spec.shuffle is None else spec.shuffle


def sweep_source(sweep: Sweep, spec: DatasetSpec, path: Path) -> DatasetSource:
    """Read one of a sweep's data sets, within its limit. `path` is the sweep's file."""
    shuffle = _shuffle(sweep, spec)
    # The ledger's entries for `shuffle: true` are about the rows that a permutation draws.
    return open_source(
        spec, path.parent, spec.limit or sweep.limit, shuffle is not False, sweep.seed, permuted=bool(shuffle)
    )


def files_read(sweep: Sweep, path: Path, item_sets: list[ItemSet]) -> list[Path]:
    """Return every file that the sweep at `path` reads."""
    named = [sweep.debate_prompt]
    named += [name for strategy in sweep.strategies for name in strategy.files()]
    named += [name for spec in sweep.datasets for name in (spec.prompt, spec.shots, spec.label_file)]
    tables = [items.source.path for items in item_sets]
    logs = [judge.recording[0] for judge in sweep.judges if judge.is_recorded]
    return [path, *tables, *logs, *(located(name, path.parent) for name in named if name)]


def check_destinations(destinations: Iterable[Path | None], read: Iterable[Path]) -> None:
    """Refuse an output that would replace one of the files that are `read`, another output, or a sample of labels."""
    inputs = {path.resolve() for path in read}
    seen = set()
    for destination in filter(None, destinations):
        if destination.resolve() in inputs:
            raise InputError(f"{destination}: the sweep reads this file; write to another")
        if destination.resolve() in seen:
            raise InputError(f"{destination}: it is named for two outputs; give each its own file")
        if is_drawn_sample(destination):
            raise InputError(f"{destination}: this is a sample of labels, and was left as it is; write to another")
        seen.add(destination.resolve())
