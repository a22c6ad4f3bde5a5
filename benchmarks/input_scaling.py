"""Time each reader on an input and on ten times as much. It fails where the time grows more than twelvefold."""

import gc
import json
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from precog.core.io.yaml_files import read_yaml
from precog.core.tables.reading import read_table
from precog.core.tables.writing import write_table
from precog.forecasting.service import forecast
from precog.judging import answers_match, read_choice, read_score, read_verdict
from precog.judging.correction.estimators import prediction_powered

PROSE = "The student first adds {} and 4, which is not wrong, and so response A may be better than B by 2 points. "
MOST_RATIO = 12
Work = Callable[[], object]


def prose(sentences: int) -> str:
    """Return a text of so many sentences, which mention numbers and verdicts."""
    return "".join(map(PROSE.format, range(sentences)))


def table(folder: Path, suffix: str, rows: int) -> Work:
    """Write a table, and return the work of reading it."""
    cells = ({"id": f"{n:07}", "response": PROSE.format(n), "score": n / 7} for n in range(rows))
    path = folder / f"{rows}{suffix}"
    write_table(path, ["id", "response", "score"], cells)
    return partial(read_table, path, ["id"])


def document(folder: Path, entries: int) -> Work:
    """Write a YAML file, and return the work of reading it."""
    path = folder / f"{entries}.yaml"
    path.write_text(json.dumps([{"name": n, "text": PROSE} for n in range(entries)]))
    return partial(read_yaml, path)


def replies(sentences: int) -> Work:
    """Return the work of reading a judge's long reply in every way."""
    text = prose(sentences)
    return lambda: (read_verdict(text), read_choice(text), read_score(text, 1, 5), answers_match("7", text))


def correction(rows: int) -> Work:
    """Return the work of correcting a judge's verdicts with labels on a tenth of them."""
    verdicts = np.random.default_rng(0).integers(2, size=rows).astype(float)
    return partial(prediction_powered, verdicts, np.where(np.arange(rows) % 10, np.nan, verdicts), np.arange(rows))


def seconds(work: Work) -> float:
    """Return the shortest time of three runs."""
    return min(timeit.repeat(work, setup=gc.enable, number=1, repeat=3))


def main() -> None:
    """Print the time of each case, and how it grew."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        ratios = []
        cases: dict[str, tuple[Callable[[int], Work], int]] = {
            **{f"rows of {kind}": (partial(table, folder, kind), 20_000) for kind in (".csv", ".jsonl", ".parquet")},
            "rows of .xlsx": (partial(table, folder, ".xlsx"), 5000),
            "entries of YAML": (partial(document, folder), 500),
            "sentences of a reply": (replies, 1000),
            "sentences of a description": (lambda size: partial(forecast, prose(size)), 45),
            "verdicts to correct": (correction, 100_000),
        }
        for case, (prepared, size) in cases.items():
            small = seconds(prepared(size))
            large = seconds(prepared(10 * size))
            ratios.append(large / small)
            print(f"{10 * size:,} {case}: {large:.2f} s, {ratios[-1]:.1f} times a tenth of them")
    raise SystemExit(max(ratios) > MOST_RATIO)


if __name__ == "__main__":
    main()
