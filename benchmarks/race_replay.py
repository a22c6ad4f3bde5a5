"""Replay races on recorded verdicts: how often is the pick within a point of the best, and at what cost?

python benchmarks/race_replay.py JUDGING_FOLDER
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

import numpy as np

from precog.judging.cells.race import race


def credits_in(path: Path, keep) -> np.ndarray:
    """Return a row of credits for each judge and prompt: the mean of both orders, with ties and nulls as wrong."""
    credit: dict[tuple[str, str], dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for row in filter(keep, map(json.loads, path.read_bytes().splitlines())):
        credit[row["judge"], row["prompt"]][row["id"]] += (row["verdict"] == row["label"]) / 2
    ids = sorted(next(iter(credit.values())))
    return np.array([[by_item[item] for item in ids] for by_item in credit.values()])


def main() -> None:
    """Replay the races of each recorded field, and print how they did."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds recorded/<set>/outputs.jsonl")
    parser.add_argument("--replays", type=int, default=200)
    arguments = parser.parse_args()
    fields = {
        "llmbar": ("llmbar", lambda row: True),
        "judgebench, GPT-4o pairs": ("judgebench", lambda row: "claude" not in row["judge"]),
        "judgebench, reward models": ("judgebench", lambda row: row["prompt"] == "reward_model"),
    }
    for name, (folder, keep) in fields.items():
        credits = credits_in(arguments.folder / "recorded" / folder / "outputs.jsonl", keep)
        means = credits.mean(axis=1)
        contestants, items = credits.shape
        finishes = [
            race(lambda row, places, credits=credits: credits[row, places], contestants, items, seed)
            for seed in range(arguments.replays)
        ]
        good = np.mean([means[finish.pick] >= means.max() - 0.01 for finish in finishes])
        share = np.mean([finish.judged.sum() / credits.size for finish in finishes])
        print(f"{name}: {contestants} contestants, {items} items; within a point {good:.1%}; calls used {share:.1%}")


if __name__ == "__main__":
    main()
