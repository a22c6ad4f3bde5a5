"""Tell apart rows that have one name and one response, as two versions often do, whatever their order in the file."""

from collections.abc import Mapping, Sequence

from precog.core.tables.reading import Row
from precog.judging.rows.items import Item, read_item
from precog.judging.rows.literals import verbatim


def shown_texts(item: Item) -> dict[str, str]:
    """Return what a drawn sample shows of an item, by column."""
    texts = item.texts | {"question": item.question, "reference": item.reference}
    return {name: text for name, text in texts.items() if text}


def dealt_keys(rows: Mapping[int, Row], keys: Sequence[str], drawn: Mapping[str, Row]) -> dict[int, str]:
    """Return one of the `keys` for each of these alike rows, by place. `drawn` has a sample's rows, by key.

    The keys go out in the order of the rows' cells, from the left, so the columns that an export adds change nothing.
    But the rows may differ in what a labeller saw, such as the passage, and a key that was drawn stays with that.
    """
    free = sorted(rows, key=lambda place: [verbatim(cell) for cell in rows[place].original.values()])
    in_order = dict(zip(keys, free, strict=True))
    shown = {
        place: {(name, " ".join(text.split())) for name, text in shown_texts(read_item(row)).items()}
        for place, row in rows.items()
    }
    labelled = {
        key: {(name, " ".join(verbatim(cell).split())) for name, cell in drawn[key].values.items()}
        for key in keys
        if key in drawn
    }
    if all(shown[in_order[key]] <= cells for key, cells in labelled.items()):
        return {place: key for key, place in in_order.items()}
    dealt = {}
    for key, cells in labelled.items():
        differences = [(len(shown[place] - cells), place != in_order[key]) for place in free]
        dealt[free.pop(differences.index(min(differences)))] = key
    return dealt | dict(zip(free, (key for key in keys if key not in labelled), strict=True))
