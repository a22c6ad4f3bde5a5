"""Say how a data set was read, and what a judge would first be sent."""

from collections.abc import Sequence

from precog.engines.protocol import Message
from precog.judging.cells.cell import Cell
from precog.judging.cells.results import DatasetPreview, DatasetReading
from precog.judging.datasets.item_sets import ItemSet
from precog.judging.rows.unshown import unshown_columns


def reading_of(items: ItemSet) -> DatasetReading:
    """Describe the rows that were taken from a data set, and the columns that were read or left out."""
    inferred = {field: [column] for field, column in items.source.inferred.items() if column}
    return DatasetReading(
        name=items.name,
        mode=items.mode.name,
        rows=len(items),
        total=items.source.total,
        sample=items.source.about_limit(),
        guessed_columns=items.source.guessed() | inferred,
        unshown_columns=unshown_columns(items.source, items.prompts.shown()),
    )


def preview_of(items: ItemSet, cells: Sequence[Cell]) -> DatasetPreview:
    """Describe a data set, with the first prompt of its first cell exactly as it would be sent."""
    cell = next((cell for cell in cells if cell.items is items), None)
    item = next(filter(items.can_judge, map(items.item, range(len(items)))), None)
    messages: tuple[Message, ...] = ()
    if cell and item:
        question = items.mode.questions(items.mode.parts(item)[0])[0]
        messages = cell.first_messages(cell.agents[0], question)
    return DatasetPreview(
        **reading_of(items).model_dump(),
        prompt=[message._asdict() for message in messages],
        student_prompt=[message._asdict() for message in items.student_prompt],
    )
