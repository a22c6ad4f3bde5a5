"""Draw the rows to label, as a table for a spreadsheet. It shows no verdict, so that the labels are blind."""

from pathlib import Path

import numpy as np
from pydantic import BaseModel

from precog.core.errors import InputError
from precog.core.table_writers import check_table_path, write_table
from precog.core.tables import read_table
from precog.judging.items import read_item
from precog.judging.label_files import KEY, key_stem, keyed, label_columns
from precog.judging.modes import Mode
from precog.judging.sources import Source


class DrawnSample(BaseModel):
    path: str
    rows: int
    new: int
    """The others were in the file already, and keep what was written in them."""
    label_columns: list[str]
    most_labels_needed: int | None = None
    """For the wanted width, if the judge turns out to be of no help."""


def draw_to_label(source: Source, mode: Mode, size: int, seed: int, path: Path) -> DrawnSample:
    """In random order, so any run of rows from the top is a random sample too, and a larger one extends a smaller."""
    check_table_path(path)
    places = np.random.default_rng(seed).permutation(len(source))[:size].tolist()
    rows = {place: source.row(place) for place in places}
    stems = {key_stem(row, read_item(row, 0, (), ())) for row in rows.values()}
    drawn = {place: pair for place, pair in enumerate(keyed(source, stems)) if place in rows}
    turns = 1 + any(item.text("question_2") for item, _ in drawn.values())
    blank, earlier = dict.fromkeys(label_columns(mode, turns)), _earlier_rows(path)
    table = dict(earlier)
    for item, key in map(drawn.__getitem__, places):
        texts = item.texts | {"question": item.question, "reference": item.reference}
        shown = {name: text for name, text in texts.items() if text}
        table.setdefault(key or "", {"id": item.id, **shown, **blank, KEY: key})
    if len(table) > max(len(places), len(earlier)):
        raise InputError(f"{path}: it holds a sample of other rows, and was left as it is; give --output another name")
    last = [*blank, KEY]
    columns = [name for name in dict.fromkeys(name for row in table.values() for name in row) if name not in last]
    if len(table) > len(earlier):
        write_table(path, [*columns, *last], table.values())
    return DrawnSample(path=str(path), rows=len(table), new=len(table) - len(earlier), label_columns=list(blank))


def _earlier_rows(path: Path) -> dict[str, dict[str, object]]:
    if not path.exists():
        return {}
    earlier: dict[str, dict[str, object]] = {}
    try:
        for row in read_table(path, [KEY]):
            with row.blamed():
                if (key := row.required(KEY)) in earlier:
                    raise InputError("this row is in the file twice; keep one")
                earlier[key] = dict(row.original)
    except InputError as error:
        raise InputError(
            f"{error}. The file was left as it is; if it is no sample, give --output another name"
        ) from None
    return earlier
