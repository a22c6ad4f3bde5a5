"""From a sweep's file to its cells. Whatever is wrong with the input shows here, before any judge is called."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from precog.core.errors import InputError, PrecogError
from precog.engines.recorded.log import read_log
from precog.judging.cells.cell import Cell
from precog.judging.config.sweep_file import DatasetSpec, Sweep, located, read_sweep
from precog.judging.datasets.guesses import hiding
from precog.judging.datasets.item_sets import ItemSet, read_item_set
from precog.judging.datasets.label_files import is_drawn_sample
from precog.judging.rows.items import read_item
from precog.judging.rows.sources import DatasetSource, open_source
from precog.judging.students.answers import Answering
from precog.judging.sweep.grid import grid


@dataclass(frozen=True)
class BuiltSweep:
    item_sets: list[ItemSet]
    cells: list[Cell]
    seed: int
    warnings: list[str]
    files: list[Path]
    """Those that were read."""


def lay_out(path: Path, answering: Answering) -> BuiltSweep:
    sweep = read_sweep(path)
    item_sets = read_item_sets(sweep, path, answering)
    try:
        cells, notes = grid(sweep, item_sets, path.parent, answering.caller)
    except InputError as error:
        raise InputError(f"{path}, strategies: {error}") from None
    if not cells:
        raise InputError(f"{path}: no cell is left, as {notes[0]}; add a reasoned budget")
    warnings = [*(warning for items in item_sets for warning in items.warnings + items.about_labels), *notes]
    return BuiltSweep(item_sets, cells, sweep.seed, warnings, files_read(sweep, path, item_sets))


def read_item_sets(sweep: Sweep, path: Path, answering: Answering) -> list[ItemSet]:
    """`path` is the sweep's file."""
    answering.seed, item_sets = sweep.seed, []
    for judge in sweep.judges:
        if judge.is_recorded:
            read_log(judge)
    sources = [sweep_source(sweep, spec, path) for spec in sweep.datasets]
    for spec, source in zip(sweep.datasets, sources, strict=True):
        # A column such as `output` may well hold the wanted answer, so it doesn't keep the students from answering.
        has_responses = (source.has("response") and "response" not in source.guessed()) or source.has("response_a")
        if has_responses or not sweep.students:
            item_sets.append(read_item_set(spec, source, path.parent))
            continue
        answers = _answered(replace(source, keeps_numbers=not _shuffle(sweep, spec)), sweep, answering)
        if not answering.placeholders and (reason := answering.why_unfinished()):
            raise PrecogError(f"{spec.label}: {reason}; `precog judge run {path}` goes on from there")
        items = read_item_set(spec, answers, path.parent, answered=True)
        if answering.missing_calls:
            items.about_labels = []  # they would be about the placeholders
        items.student_prompt = answering.manner.suited_to(source).chat(read_item(source.row(0), 1, (), ()))
        item_sets.append(items)
    return item_sets


def _answered(questions: DatasetSource, sweep: Sweep, answering: Answering) -> DatasetSource:
    """The answers' rows come without the mapping, so a column that it had a use for must not be taken for another."""
    answers = answering.answered(questions, sweep.students)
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
    named = [sweep.debate_prompt, *(strategy.cascade for strategy in sweep.strategies)]
    named += [name for spec in sweep.datasets for name in (spec.prompt, spec.shots, spec.label_file)]
    logs = [judge.recording[0] for judge in sweep.judges if judge.is_recorded]
    return [path, *(items.source.path for items in item_sets), *(located(n, path.parent) for n in named if n), *logs]


def check_destinations(destinations: Iterable[Path | None], read: Iterable[Path]) -> None:
    inputs, seen = {*map(Path.resolve, read)}, set[Path]()
    for destination in filter(None, destinations):
        if destination.resolve() in inputs:
            raise InputError(f"{destination}: the sweep reads this file; write to another")
        if destination.resolve() in seen:
            raise InputError(f"{destination}: it is named for two outputs; give each its own file")
        if is_drawn_sample(destination):
            raise InputError(f"{destination}: this is a sample of labels, and was left as it is; write to another")
        seen.add(destination.resolve())
