"""From a sweep's file to its cells. Whatever is wrong with the input shows here, before any judge is called."""

from dataclasses import dataclass
from pathlib import Path

from precog.core.errors import InputError, PrecogError
from precog.engines.recorded_log import read_log
from precog.judging.answers import Answering
from precog.judging.cells import Cell, grid
from precog.judging.item_sets import ItemSet, read_item_set
from precog.judging.sources import open_source
from precog.judging.sweep_file import located, read_sweep


@dataclass(frozen=True)
class Layout:
    item_sets: list[ItemSet]
    cells: list[Cell]
    seed: int
    warnings: list[str]
    files: list[Path]
    """Those that were read."""


def lay_out(path: Path, answering: Answering) -> Layout:
    sweep, folder, item_sets = read_sweep(path), path.parent, []
    answering.seed = sweep.seed
    recorded = [judge for judge in sweep.judges if judge.is_recorded]
    for judge in recorded:
        read_log(judge)
    sources = [
        open_source(
            spec, folder, spec.limit or sweep.limit, sweep.shuffle if spec.shuffle is None else spec.shuffle, sweep.seed
        )
        for spec in sweep.datasets
    ]
    for spec, source in zip(sweep.datasets, sources, strict=True):
        if sweep.students and not (source.has("response") or source.has("response_a")):
            source = answering.answered(source, sweep.students)
            if not answering.placeholders and (reason := answering.why_unfinished()):
                raise PrecogError(f"{spec.label}: {reason}; `precog judge run {path}` goes on from there")
        item_sets.append(read_item_set(spec, source, folder))
    try:
        cells, notes = grid(sweep, item_sets, folder, answering.caller)
    except InputError as error:
        raise InputError(f"{path}, strategies: {error}") from None
    if not cells:
        raise InputError(f"{path}: no cell is left, as {notes[0]}; add a reasoned budget")
    named = [sweep.debate_prompt, *(name for spec in sweep.datasets for name in (spec.prompt, spec.shots))]
    files = [path, *(source.path for source in sources), *(located(name, folder) for name in named if name)]
    files += [judge.recording[0] for judge in recorded]
    return Layout(item_sets, cells, sweep.seed, [*(w for items in item_sets for w in items.warnings), *notes], files)
