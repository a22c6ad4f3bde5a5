"""Time a batch of 10,000 rows against one of 1,000. It fails at over 11 times as long.

Every row has a description of its own, so that no work is shared between rows.
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from precog.core.settings import shipped_data
from precog.corpus.shipped import read_cards, read_models

SIZES = (1_000, 10_000)
MOST_RATIO = 11


def main() -> None:
    """Print the time of each batch, and their ratio."""
    cards = read_cards(shipped_data())
    models = read_models(shipped_data())
    chooser = random.Random(0)
    seconds = []
    with tempfile.TemporaryDirectory() as folder:
        for size in SIZES:
            rows = (
                {
                    "id": number,
                    "description": f"{chooser.choice(cards).paraphrases[0]} This is run {number}.",
                    "model": chooser.choice(models).name,
                }
                for number in range(size)
            )
            path = Path(folder, "rows.jsonl")
            path.write_text("".join(json.dumps(row) + "\n" for row in rows))
            start = time.perf_counter()
            command = [sys.executable, "-m", "precog", "forecast", "--batch", str(path), "--json"]
            printed = subprocess.run(command, capture_output=True, check=True).stdout.count(b"\n")
            seconds.append(time.perf_counter() - start)
            print(f"{printed:,} rows: {seconds[-1]:.1f} s", flush=True)
    print(f"ratio: {seconds[1] / seconds[0]:.1f} (limit: {MOST_RATIO})")
    sys.exit(seconds[1] > MOST_RATIO * seconds[0])


if __name__ == "__main__":
    main()
