"""Time a cold `precog forecast` against a script that loads sentence-transformers and embeds the same text.

It fails above a quarter of that time, or at 1 GB. It needs the [local] extra, on Linux or macOS.
"""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

DESCRIPTION = Path(__file__).parent.parent / "examples" / "korean-law.txt"
REFERENCE = """
import sys
from sentence_transformers import SentenceTransformer
SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2").encode(open(sys.argv[1]).read())
"""
COMMANDS = {"precog forecast": ["-m", "precog", "forecast"], "sentence-transformers": ["-c", REFERENCE]}
RUNS = 5
MOST_RATIO = 0.25
MOST_MEGABYTES = 1000


def measure(arguments: list[str], offline: bool) -> tuple[float, float]:
    """Run Python with these arguments, and return its seconds and its peak megabytes."""
    environment = os.environ | {"HF_HUB_OFFLINE": str(int(offline)), "HF_HUB_DISABLE_TELEMETRY": "1"}
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, *arguments, DESCRIPTION], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=environment
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"python {' '.join(arguments)} failed; run it yourself to see why")
    return time.perf_counter() - start, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def main() -> None:
    """Run the two commands in turn, and print their median times."""
    for arguments in COMMANDS.values():
        measure(arguments, offline=False)  # This downloads the models, so that the timed runs wait for no network.
    seconds: dict[str, list[float]] = {name: [] for name in COMMANDS}
    peaks = dict.fromkeys(COMMANDS, 0.0)
    for _ in range(RUNS):
        for name, arguments in COMMANDS.items():
            elapsed, peak = measure(arguments, offline=True)
            seconds[name].append(elapsed)
            peaks[name] = max(peaks[name], peak)
    for name in COMMANDS:
        print(f"{name}: {statistics.median(seconds[name]):.2f} s, {peaks[name]:.0f} MB")
    ours, theirs = map(statistics.median, seconds.values())
    print(f"ratio: {ours / theirs:.2f}")
    sys.exit(ours / theirs > MOST_RATIO or peaks["precog forecast"] >= MOST_MEGABYTES)


if __name__ == "__main__":
    main()
