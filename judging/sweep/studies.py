"""Open one data set of a sweep for judges that work on it alone, as a cascade's fit and the audits need it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from precog.core.errors import InputError, PrecogError
from precog.core.io.yaml_files import validated
from precog.engines.calls.caller import RESUMING, Caller
from precog.engines.calls.usage import Usage
from precog.judging.cells.cell import Cell, Panelist
from precog.judging.cells.judgments import Judgment
from precog.judging.cells.panel import Panel
from precog.judging.cells.runner import PARTS_AT_ONCE
from precog.judging.config.sweep_file import TokenBudget
from precog.judging.datasets.item_sets import ItemSet
from precog.judging.prompting.modes import Part
from precog.judging.strategies.single import single_cell
from precog.judging.sweep.build import files_read, read_item_sets
from precog.judging.sweep.file import Sweep
from precog.judging.sweep.jobs import Job


@dataclass
class Study:
    """One data set of a sweep, with the sweep's judges. In a dry run, the caller's `estimate` is its only result."""

    path: Path
    sweep: Sweep
    items: ItemSet
    caller: Caller
    files: list[Path]
    """The files that the study reads."""
    warnings: list[str] = field(default_factory=list)

    def agents(self, names: Sequence[str], budgets: Mapping[str, str]) -> list[Panelist]:
        """Return the named judges, or all of them, each at its stated budget or the sweep's first that it can use."""
        stated = {
            self.sweep.judge(name).label: validated(TokenBudget, budget, "--budget") for name, budget in budgets.items()
        }
        agents = []
        for judge in [self.sweep.judge(name) for name in names] or self.sweep.judges:
            choices = [stated[judge.label]] if judge.label in stated else self.sweep.budgets
            usable = [budget for budget in choices if not (budget.is_quick and self.caller.thinks(judge) == "always")]
            if not usable:
                raise InputError(f"{judge.label} always thinks; give it room, as in --budget {judge.label}=8192")
            agents.append(Panelist(judge, usable[0]))
        if len({agent.judge.label for agent in agents}) < len(agents):
            raise InputError("a judge is named twice; name it once, or list it twice in the sweep under two names")
        return agents

    def cell(self, agent: Panelist, items: ItemSet | None = None) -> Cell:
        """Return the cell in which this judge works alone. `items` may bring other prompts."""
        return single_cell(items or self.items, agent, self.sweep.seed)

    def drawn(self) -> Iterator[int]:
        """Yield the places of the items that can be judged, in a seeded random order."""
        order = np.random.default_rng(self.sweep.seed).permutation(len(self.items)).tolist()
        return (place for place in order if self.items.can_judge(self.items.item(place)))

    def judged(
        self, agent: Panelist, parts: Sequence[Part], items: ItemSet | None = None
    ) -> tuple[list[Judgment], Usage]:
        """Return a judge's judgments of these parts, with pairs in the order that was shown, and what they cost.

        `items` may bring other prompts. A missing reply is an error, unless it was refused or this is a dry run.
        """
        usage = Usage()
        panel = Panel(self.cell(agent, items), self.caller, usage)
        judgments = []
        for start in range(0, len(parts), PARTS_AT_ONCE):
            judgments += panel.ask_alone(agent, parts[start : start + PARTS_AT_ONCE])
        only_refusals = usage.calls and usage.unanswered == usage.refused
        if usage.unanswered and not (self.caller.is_dry_run or only_refusals):
            raise PrecogError(f"{self.caller.why_missing(usage)}. {RESUMING}")
        self.warnings += sorted(usage.notes.difference(self.warnings))
        if usage.refused:
            self.warnings.append(f"{agent.judge.label}: the server refused some items ({usage.first_refusal})")
        return judgments, usage


def open_study(job: Job, caller: Caller) -> Study:
    """Read a job's only data set, and have its students answer. Its `strategies` play no part."""
    if len(job.sweep.prompts) > 1:
        raise InputError(f"{job.path}: it has several prompts; choose one with --prompt")
    job = job.changed(strategies=[])
    (items,) = read_item_sets(job, caller, needs_answers=False)
    return Study(job.path, job.sweep, items, caller, files_read(job, [items]))
