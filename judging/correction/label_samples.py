"""Draw the rows to label, as a table for a spreadsheet. It shows no verdict, so that the labels are blind."""

from pathlib import Path

from pydantic import BaseModel

from precog.core.errors import InputError
from precog.core.io.outputs import is_forced
from precog.core.tables.reading import Row, read_table
from precog.core.tables.writing import check_table_suffix, rewrite_users_table, write_table
from precog.judging.datasets.alike_rows import shown_texts
from precog.judging.datasets.draw_order import draw_order, sample_seed
from precog.judging.datasets.label_files import KEY, is_drawn_sample, keyed, label_columns, match_rows, with_seed
from precog.judging.prompting.modes import Mode
from precog.judging.rows.items import read_item
from precog.judging.rows.sources import DatasetSource


class DrawnSample(BaseModel):
    """The result of `precog judge correct --draw`."""

    path: str
    rows: int
    new: int
    """The others were in the file already, and keep what was written in them."""
    label_columns: list[str]
    most_labels_needed: int | None = None
    """For the wanted width, if the judge turns out to be of no help."""


def draw_to_label(source: DatasetSource, mode: Mode, size: int, seed: int | None, path: Path) -> DrawnSample:
    """Make the file hold a random sample of `size` of today's rows, by adding those that it lacks.

    They are in random order, so any run of them from the top is a random sample too. Without a `seed`, a file that
    exists keeps its own.
    """
    check_table_suffix(path)
    if path.resolve() == source.path.resolve():
        raise InputError(
            f"{path}: these are the rows to draw from, so it was left as it is; give --output another name"
        )
    is_replaced = is_forced() and not is_drawn_sample(path)
    earlier = [] if is_replaced else _earlier_rows(path)
    matches = match_rows(source, earlier) if earlier else []
    held = {match.place for match in matches if match and not match.is_stale}
    own_seed = sample_seed(earlier)
    if seed is None:
        seed = own_seed or 0
    if earlier and (not held or own_seed not in (None, seed)):
        raise InputError(f"{path}: it holds a sample of other rows, and was left as it is; give --output another name")

    keys = keyed(source, earlier)
    wanted = draw_order(keys, seed, earlier, matches).places[:size].tolist()
    added = {place: read_item(source.row(place), place + 1) for place in wanted if place not in held}
    has_second_turn = any(read_item(source.row(place)).text("question_2") for place in wanted)
    blank = dict.fromkeys(label_columns(mode, turns=2 if has_second_turn else 1))
    table = [dict(row.original) for row in earlier]
    for place, item in added.items():
        table.append({"id": item.id, **shown_texts(item), **blank, KEY: with_seed(keys[place].key, seed)})
    if added:
        last = [*blank, KEY]
        columns = [name for name in dict.fromkeys(name for row in table for name in row) if name not in last]
        write = rewrite_users_table if earlier else write_table
        write(path, [*columns, *last], table)
    return DrawnSample(path=str(path), rows=len(table), new=len(added), label_columns=list(blank))


def _earlier_rows(path: Path) -> list[Row]:
    """Return the rows that a sample holds already, and refuse a file that is no sample."""
    if not path.exists():
        return []
    earlier: dict[str, Row] = {}
    try:
        for row in read_table(path, [KEY]):
            with row.blamed():
                if (key := row.required(KEY)) in earlier:
                    raise InputError("this row is in the file twice; keep one")
                earlier[key] = row
    except InputError as error:
        raise InputError(
            f"{error}. The file was left as it is; if it is no sample, give --output another name, or --force"
        ) from None
    return list(earlier.values())
