"""What a cascade's fit and the audits share: one data set of a sweep, and judges that work on it alone."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from precog.core.errors import InputError, PrecogError, unknown_choice
from precog.core.io.yaml_files import validated
from precog.engines.calls.asker import CallEstimate
from precog.engines.calls.caller import Caller
from precog.engines.protocol import CHARACTERS_A_TOKEN
from precog.judging.cells.cell import Cell, Panelist
from precog.judging.cells.judgments import Judgment
from precog.judging.cells.progress import Progress, work_a_call
from precog.judging.cells.runner import CellRunner
from precog.judging.cells.runs import why_unfinished
from precog.judging.cells.usage import Usage
from precog.judging.config.sweep_file import DatasetSpec, Sweep, TokenBudget, read_sweep
from precog.judging.datasets.item_sets import ItemSet
from precog.judging.prompting.modes import Part
from precog.judging.students.answers import Answering
from precog.judging.sweep.build import files_read, read_item_sets

_PARTS_AT_ONCE = 2048


@dataclass
class Study:
    """With an offline caller it is a dry run, which only adds to `estimate`."""

    path: Path
    sweep: Sweep
    items: ItemSet
    caller: Caller
    progress: Progress
    estimate: CallEstimate = field(default_factory=CallEstimate)
    warnings: list[str] = field(default_factory=list)

    @property
    def files(self) -> list[Path]:
        return files_read(self.sweep, self.path, [self.items])

    def agents(self, names: Sequence[str], budgets: Mapping[str, str]) -> list[Panelist]:
        """By default every judge, each at the sweep's first budget that it can use."""
        stated = {self.sweep.judge(name).label: validated(TokenBudget, b, "--budget") for name, b in budgets.items()}
        agents = []
        for judge in [*map(self.sweep.judge, names)] or self.sweep.judges:
            choices = [stated[judge.label]] if judge.label in stated else self.sweep.budgets
            usable = [budget for budget in choices if not (budget.is_quick and self.caller.thinks(judge) == "always")]
            if not usable:
                raise InputError(f"{judge.label} always thinks; give it room, as in --budget {judge.label}=8192")
            agents.append(Panelist(judge, usable[0]))
        if len({agent.judge.label for agent in agents}) < len(agents):
            raise InputError("a judge is named twice; name it once, or list it twice in the sweep under two names")
        return agents

    def cell(self, agent: Panelist, items: ItemSet | None = None) -> Cell:
        return Cell(items or self.items, (agent,), "single", self.sweep.seed)

    def drawn(self) -> Iterator[int]:
        """The places of the items that can be judged, in a seeded random order."""
        order = map(int, np.random.default_rng(self.sweep.seed).permutation(len(self.items)))
        return (place for place in order if self.items.can_judge(self.items.item(place)))

    def judged(
        self, agent: Panelist, parts: Sequence[Part], items: ItemSet | None = None
    ) -> tuple[list[Judgment], Usage]:
        """In the order that was shown. `items` may bring other prompts."""
        unit, arrivals = work_a_call(agent.budget.tokens), []

        def arrived() -> None:
            arrivals.append(unit)
            self.progress.advance(unit)

        bench, judgments = CellRunner(self.cell(agent, items), self.caller, arrived), []
        self.progress.expect(unit * len(parts))
        for start in range(0, len(parts), _PARTS_AT_ONCE):
            judgments += bench.alone(agent, parts[start : start + _PARTS_AT_ONCE])
        self.progress.expect(sum(arrivals) - unit * len(parts))
        usage = bench.usage
        only_refusals = usage.calls and usage.unanswered == usage.refused
        if not (self.caller.offline or only_refusals) and (cause := why_unfinished(bench.cell, usage, self.caller)):
            raise PrecogError(f"{cause}. Replies so far are kept; the same command goes on from here")
        self.warnings += sorted(usage.notes.difference(self.warnings))
        if usage.refused:
            self.warnings.append(f"{agent.judge.label}: the server refused some items ({usage.first_refusal})")
        self.expect(usage.unanswered, usage.unanswered_characters, agent.budget.tokens)
        self.estimate.cached += usage.calls
        return judgments, usage

    def expect(self, calls: int, characters: int, tokens_each: int) -> None:
        self.estimate.calls += calls
        self.estimate.most_calls += calls
        self.estimate.prompt_tokens += characters // CHARACTERS_A_TOKEN
        self.estimate.most_completion_tokens += calls * tokens_each


def one_dataset(sweep: Sweep, name: str | None, path: Path) -> DatasetSpec:
    specs = {spec.label: spec for spec in sweep.datasets}
    if name is None and len(specs) > 1:
        raise InputError(f"{path}: it has {len(specs)} data sets; choose one with --dataset, from {', '.join(specs)}")
    if name is not None and name not in specs:
        raise unknown_choice("data set", name, specs)
    return specs[name] if name else sweep.datasets[0]


def open_study(path: Path, dataset: str | None, caller: Caller, progress: Progress) -> Study:
    """The sweep's `strategies` play no part."""
    sweep = read_sweep(path)
    sweep = sweep.model_copy(update={"datasets": [one_dataset(sweep, dataset, path)], "strategies": []})
    answering = Answering(caller, progress, placeholders=caller.offline)
    (items,) = read_item_sets(sweep, path, answering)
    study = Study(path, sweep, items, caller, progress)
    study.expect(answering.missing_calls, answering.missing_tokens * CHARACTERS_A_TOKEN, answering.max_tokens)
    return study
