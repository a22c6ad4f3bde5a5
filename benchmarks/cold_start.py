"""A cold `precog forecast` against a script that loads sentence-transformers and embeds the same text.

Targets: at most a quarter of the time, in under 500 MB. Needs the [local] extra, on Linux or macOS.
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


def measure(arguments: list[str], offline: bool) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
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
    for arguments in COMMANDS.values():
        measure(arguments, offline=False)  # downloads the models; the timed runs wait for no network
    runs = [[measure(arguments, offline=True) for arguments in COMMANDS.values()] for _ in range(RUNS)]
    seconds = [statistics.median(run[place][0] for run in runs) for place in range(2)]
    peaks = [max(run[place][1] for run in runs) for place in range(2)]
    for name, median, peak in zip(COMMANDS, seconds, peaks, strict=True):
        print(f"{name}: {median:.2f} s, {peak:.0f} MB")
    print(f"ratio: {seconds[0] / seconds[1]:.2f} (target: at most 0.25, in under 500 MB)")
    sys.exit(seconds[0] > 0.25 * seconds[1] or peaks[0] >= 500)


if __name__ == "__main__":
    main()
