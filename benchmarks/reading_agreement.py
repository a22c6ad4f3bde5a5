"""How often the oracle and the readers agree with the labels of real replies, and how often they can't tell.

python benchmarks/reading_agreement.py JUDGING_FOLDER
"""

import argparse
import json
import re
from pathlib import Path
from typing import Any

from precog.judging import check_answer, read_choice, read_score, read_verdict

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


def reading_of(case: dict[str, Any]) -> object:
    if case["kind"] == "oracle":
        return check_answer(case["reference"], case["response"])
    if case["kind"] == "score":
        return read_score(case["text"], *case["scale"])
    return read_verdict(case["text"]) if case["kind"] == "verdict" else read_choice(case["text"])


def reasons_of(response: str) -> str | None:
    """Return the prose of a response in JSON, without the field that marks its answer."""
    found = re.search(r"\{.*\}", response, re.DOTALL)
    try:
        reasons = json.loads(found[0] if found else "", strict=False).get("reasoning")
    except ValueError:
        return None
    return reasons if isinstance(reasons, str) else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds <set>/items.jsonl and recorded/<set>/outputs.jsonl")
    folder = parser.parse_args().folder
    for name, label in LABELS.items():
        items = [item for item in rows(folder / name / "items.jsonl") if item[label] is not None]
        report(f"oracle, {name}", [(check_answer(item["reference"], item["response"]), item[label]) for item in items])
    # The rules for prose were written on the even rows.
    items = rows(folder / "gsm8k_modern" / "items.jsonl")[1::2] + rows(folder / "math" / "items.jsonl")[1::2]
    unmarked = [
        (check_answer(item["reference"], reasons), item["derived_label"])
        for item in items
        if item["derived_label"] is not None and (reasons := reasons_of(item["response"]))
    ]
    report("oracle, unmarked prose", unmarked)
    cases = [case for case in rows(Path(__file__).with_name("reading_cases.jsonl")) if case["expect"] is not None]
    report("model-written cases", [(reading_of(case), case["expect"]) for case in cases])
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
