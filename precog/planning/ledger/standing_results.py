"""Of several ledger entries that measure one run, choose the one whose result stands."""

from collections import defaultdict
from collections.abc import Iterable

from precog.core.storage.ledger import Entry, is_mostly_stored
from precog.planning.ledger.commitments import PLAN, run_of


def standing_results(entries: Iterable[Entry]) -> list[Entry]:
    """Return one settled entry for each run, so that no result is learned from twice. `entries` are oldest first."""
    planned: dict[tuple[str, str], Entry] = {}
    others: dict[str, Entry] = {}
    alike: dict[tuple[str, str, str], list[Entry]] = defaultdict(list)
    for entry in entries:
        if entry.settled is None:
            continue
        if entry.kind == PLAN:
            run = entry.name, run_of(entry)
            earlier = planned.get(run)
            if earlier is None or earlier.settled is None or earlier.settled <= entry.settled:
                planned[run] = entry
            continue
        runs = alike[entry.kind, entry.model, entry.setup]
        if repeated := _repeated_by(entry, runs):
            if not is_mostly_stored(entry.items or 0, repeated.items or 0):
                continue  # a small part of an earlier run says less than the whole
            runs.remove(repeated)
            del others[repeated.id]
        runs.append(entry)
        others[entry.id] = entry
    return [*planned.values(), *others.values()]


def _repeated_by(entry: Entry, runs: list[Entry]) -> Entry | None:
    """Return the latest of the runs that `entry` is a rerun of.

    A file with more rows or other labels keeps its name, and a renamed one keeps its description.
    """
    if not entry.rerun:
        return None
    return next((run for run in reversed(runs) if run.name == entry.name or run.description == entry.description), None)
