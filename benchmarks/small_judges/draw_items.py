"""Draw the items on which the built-in prompts are chosen, and other items on which small judges are measured.

    python benchmarks/small_judges/draw_items.py FOLDER OUT

FOLDER holds `gsm8k/items.jsonl` and the other sets. The items are short, because a processor's time goes into reading
them. Each file has as many of one label as of the other, and no question is in both `choice` and `sweep`.
"""

import json
import random
import sys
from pathlib import Path
from typing import Any, NamedTuple

Row = dict[str, Any]
SWEEP_ITEMS = 60
LOWEST_GOOD_RATING = 6


class Draw(NamedTuple):
    """Where one file's items come from, and how many of them the choice of prompts gets."""

    source: str
    texts: tuple[str, ...]
    choice_items: int


DRAWS = {
    "gsm8k": Draw("gsm8k", ("question", "response", "reference"), 16),
    "winogrande": Draw("winogrande", ("question", "choices", "response", "reference"), 12),
    "truthfulqa": Draw("truthfulqa", ("question", "response", "reference"), 0),
    "truthfulqa_unaided": Draw("truthfulqa", ("question", "response"), 24),
    "halueval_qa": Draw("halueval_qa", ("evidence", "question", "response"), 16),
    "qags": Draw("qags", ("evidence", "question", "response"), 0),
    "llmbar": Draw("llmbar", ("question", "response_a", "response_b"), 12),
    "mtbench": Draw("mtbench", ("question", "response"), 8),
}


def is_positive(row: Row) -> bool:
    """Say which half of a balanced file a row belongs to."""
    if "ratings" in row:
        return bool(row["ratings"]["overall"] >= LOWEST_GOOD_RATING)
    return row["label"] in (True, "A")


def shortest(rows: list[Row], count: int) -> list[Row]:
    """Return the first rows of each half, which are the shortest, in a random order."""
    positive = [row for row in rows if is_positive(row)]
    negative = [row for row in rows if not is_positive(row)]
    drawn = positive[: count // 2] + negative[: count // 2]
    random.Random(0).shuffle(drawn)
    return drawn


def main(folder: Path, out: Path) -> None:
    """Write a file for each draw into `choice` and into `sweep`."""
    for name, draw in DRAWS.items():
        lines = (folder / draw.source / "items.jsonl").read_text(encoding="utf-8").splitlines()
        kept = ("id", "label", "ratings", *draw.texts)
        rows = [{key: value for key, value in json.loads(line).items() if key in kept} for line in lines]
        rows.sort(key=lambda row: sum(len(str(row[text])) for text in draw.texts))
        # Of rows with the same texts only one is kept, as a judge would be asked only once.
        rows = list({tuple(str(row[text]) for text in draw.texts): row for row in rows}.values())
        sweep = shortest(rows, SWEEP_ITEMS)
        asked = {row["question"] for row in sweep}
        choice = shortest([row for row in rows if row["question"] not in asked], draw.choice_items)
        for use, drawn in {"sweep": sweep, "choice": choice}.items():
            if drawn:
                (out / use).mkdir(parents=True, exist_ok=True)
                text = "".join(json.dumps(row) + "\n" for row in drawn)
                (out / use / f"{name}.jsonl").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
