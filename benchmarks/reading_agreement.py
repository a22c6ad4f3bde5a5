"""How often the oracle and the readers agree with the labels of real replies, and how often they can't tell.

python benchmarks/reading_agreement.py JUDGING_FOLDER
"""

import argparse
import json
from pathlib import Path
from typing import Any

from precog.judging import check_answer, read_choice

LABELS = {"gsm8k": "label", "winogrande": "label", "gsm8k_modern": "derived_label", "math": "derived_label"}
SWAPPED = {"A": "B", "B": "A", "tie": "tie"}


def rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def report(name: str, readings: list[tuple[object, object]]) -> None:
    """Print the shares of undecided and of differing readings. Each reading comes with its label."""
    undecided = sum(reading is None for reading, _ in readings)
    differing = sum(reading is not None and reading != label for reading, label in readings)
    total = len(readings)
    print(f"{name}: of {total:,}, {undecided / total:.2%} undecided and {differing / total:.2%} ({differing}) differ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds <set>/items.jsonl and recorded/<set>/outputs.jsonl")
    folder = parser.parse_args().folder
    for name, label in LABELS.items():
        items = [item for item in rows(folder / name / "items.jsonl") if item[label] is not None]
        report(f"oracle, {name}", [(check_answer(item["reference"], item["response"]), item[label]) for item in items])
    for name in ("llmbar", "judgebench"):
        readings: list[tuple[object, object]] = []
        for row in rows(folder / "recorded" / name / "outputs.jsonl"):
            if row.get("text") and row["verdict"]:
                # A recorded verdict is in the original order, but its text is as the judge saw the pair.
                verdict = SWAPPED.get(row["verdict"], "tie") if row["swapped"] else row["verdict"]
                readings.append((read_choice(row["text"]), verdict))
        report(f"choices, {name}", readings)


if __name__ == "__main__":
    main()
