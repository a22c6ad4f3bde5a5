"""How often the oracle and the readers agree with the labels of real replies.

python benchmarks/reading_agreement.py JUDGING_FOLDER
"""

import argparse
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from precog.judging import answers_match, read_choice

LABELS = {"gsm8k": "label", "winogrande": "label", "gsm8k_modern": "derived_label", "math": "derived_label"}


def rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def report(name: str, agreements: Iterable[bool]) -> None:
    outcomes = list(agreements)
    print(f"{name}: {sum(outcomes) / len(outcomes):.1%} of {len(outcomes):,}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds <set>/items.jsonl and recorded/<set>/outputs.jsonl")
    folder = parser.parse_args().folder
    for name, label in LABELS.items():
        items = [item for item in rows(folder / name / "items.jsonl") if item[label] is not None]
        report(f"oracle, {name}", (answers_match(item["reference"], item["response"]) == item[label] for item in items))
    for name in ("llmbar", "judgebench"):
        replies = [
            row for row in rows(folder / "recorded" / name / "outputs.jsonl") if row.get("text") and row["verdict"]
        ]
        # A recorded verdict is in the original order, but its text is as the judge saw the pair.
        seen = [{"A": "B", "B": "A"}.get(r["verdict"], "tie") if r["swapped"] else r["verdict"] for r in replies]
        report(
            f"choices, {name}", (read_choice(r["text"]) == verdict for r, verdict in zip(replies, seen, strict=True))
        )


if __name__ == "__main__":
    main()
