"""Score the paper reader, with no language model, on papers that each have one labelled table.

python benchmarks/paper_tables.py PAPERS_FOLDER [--verbose]

A cell counts when its model, data set and value are all right. Precision is over the records of the labelled table,
down to the last row that the labels cover.
"""

import argparse
import csv
import json
import re
from collections import Counter, defaultdict
from pathlib import Path

from precog.core.parsing.names import mentions, name_key
from precog.corpus.papers.extraction import extract
from precog.corpus.papers.formats.opening import open_paper
from precog.corpus.papers.tables.values import number_of


def alike(ours: str, theirs: str) -> bool:
    """Say whether two names agree. One may add a size, a variant or an abbreviation to the other."""
    one = name_key(ours)
    other = name_key(theirs)
    return bool(one and other) and (one in other or other in one)


def matches(record, cell: dict, meta: dict) -> bool:
    """Say whether a record has the labelled cell's value, model and data set."""
    spellings = [cell["model"], *meta["gold"].get("model_as_printed", {}).get(cell["model"], "").split(", ")]
    return (
        number_of(record.printed) == number_of(cell["value"].replace("−", "-"))
        and any(alike(record.model, name) for name in spellings)
        and alike(record.dataset, cell["dataset"])
    )


def in_labelled_table(records: list, cells: list[dict], meta: dict) -> list:
    """Return the records of the labelled table. One without a caption is found by its values."""
    wanted = meta["gold"]["table"]
    named = [r for r in records if r.label == wanted or re.match(rf"{re.escape(r.table)}\b", wanted)]
    if named or not wanted.startswith("uncaptioned"):
        return named
    values = {number_of(cell["value"]) for cell in cells}
    votes = Counter(
        (r.table, r.label) for r in records if not r.table.startswith("Table") and number_of(r.printed) in values
    )
    return [record for record in records if votes and (record.table, record.label) == votes.most_common(1)[0][0]]


def leaks(description: str, cells: list[dict], meta: dict) -> bool:
    """Say whether a description holds one of the paper's names or labelled values."""
    names = {name_key(name) for name in (*meta["identifiers"], *(cell["model"] for cell in cells))}
    figures = set(re.findall(r"\d*\.\d+", description))
    return mentions(description, names) or any(cell["value"].rstrip("%") in figures for cell in cells)


def score(folder: Path, verbose: bool) -> tuple[str, Counter]:
    """Read one paper, and return its kind of format and its counts of right, wrong and described cells."""
    meta = json.loads((folder / "meta.json").read_text())
    with (folder / "gold.csv").open() as file:
        cells = list(csv.DictReader(file))
    records = [record for record in extract(open_paper(folder), lambda *_: None).records if not record.mark]
    left = in_labelled_table(records, cells, meta)
    found = []
    missed = []
    for cell in cells:
        if record := next((record for record in left if matches(record, cell, meta)), None):
            found.append(record)
            left = [other for other in left if other is not record]
        else:
            missed.append(cell)
    if not meta["gold"]["complete"] and found:
        left = [record for record in left if record.row <= max(other.row for other in found)]
    descriptions = [record.description or "" for record in found]
    counts = Counter(cells=len(cells), right=len(found), wrong=len(left))
    counts.update(described=sum(len(text.split()) >= 30 for text in descriptions))
    counts.update(leaks=sum(leaks(text, cells, meta) for text in descriptions))
    if verbose:
        print(folder.name, meta["format"], dict(counts))
        for cell in missed[:3]:
            print("    missed:", cell["model"], "|", cell["dataset"], "|", cell["value"])
        for record in left[:3]:
            print("    wrong: ", record.model, "|", record.dataset, "|", record.printed)
    return "PDF" if meta["format"] == "pdf" else "LaTeX and HTML", counts


def main() -> None:
    """Print recall and precision for each kind of format."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds <id>/meta.json and gold.csv beside each paper")
    parser.add_argument("--verbose", action="store_true")
    arguments = parser.parse_args()
    totals = defaultdict(Counter)
    for gold in sorted(arguments.folder.glob("*/gold.csv")):
        kind, counts = score(gold.parent, arguments.verbose)
        totals[kind].update(counts)
    for kind, counts in sorted(totals.items()):
        right = counts["right"]
        print(
            f"{kind}: recall {right / counts['cells']:.1%} of {counts['cells']} cells,"
            f" precision {right / max(right + counts['wrong'], 1):.1%},"
            f" {counts['described'] / max(right, 1):.1%} described in 30 words or more, {counts['leaks']} leaks"
        )


if __name__ == "__main__":
    main()
