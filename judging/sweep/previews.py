"""Say how a data set was read, and what a judge would first be sent."""

from collections.abc import Sequence

from precog.judging.cells.cell import Cell
from precog.judging.cells.results import DatasetPreview, DatasetReading, Turn
from precog.judging.datasets.item_sets import ItemSet
from precog.judging.rows.unshown import unshown_columns


def reading_of(items: ItemSet) -> DatasetReading:
    """Describe the rows that were taken from a data set, and the columns that were read or left out."""
    return DatasetReading(
        name=items.name,
        mode=items.mode.name,
        rows=len(items),
        total=items.source.total,
        sample=items.source.about_limit(),
        guessed_columns=items.source.guessed(),
        unshown_columns=unshown_columns(items.source, items.prompts.shown()),
    )


def preview_of(items: ItemSet, cells: Sequence[Cell]) -> DatasetPreview:
    """Add the first prompt of the data set's first cell, exactly as it would be sent."""
    agent = next((cell.agents[0] for cell in cells if cell.items is items), None)
    item = next(filter(items.can_judge, map(items.item, range(len(items)))), None)
    messages = (
        items.prompts.messages(items.mode.parts(item)[0], agent.budget.is_quick, agent.persona)
        if agent and item
        else ()
    )
    return DatasetPreview(
        **reading_of(items).model_dump(),
        prompt=[Turn(**message._asdict()) for message in messages],
        student_prompt=[Turn(**message._asdict()) for message in items.student_prompt],
    )
