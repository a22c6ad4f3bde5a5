"""Choose the items that a page shows of one data set, with the filters that pick among them."""

from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any, NamedTuple

import numpy as np

from precog.core.statistics import Flags
from precog.judging.correction.judge_verdicts import JudgeVerdicts
from precog.judging.correction.verdict_tables import VerdictTable
from precog.judging.rows.items import Item

_SHOWN_CHARACTERS = 1200
_PROMPT_CHARACTERS = 4000


def shortened(text: str, most: int = _SHOWN_CHARACTERS) -> str:
    """Return a long text without its middle. The end is kept, because answers and verdicts stand there."""
    half = most // 2
    return text if len(text) <= most else f"{text[:half]} [...] {text[-half:]}"


class ItemFilter(NamedTuple):
    """A kind of item that a reader may want to see alone."""

    title: str
    rows: Flags
    shown: int = 0


class JudgeSaying(NamedTuple):
    """What one judge said of an item."""

    judge: str
    verdict: str
    unmet: list[str]
    """The criteria that it found not to be met."""
    reason: str
    is_miss: bool


class ListedItem(NamedTuple):
    """An item as a page shows it."""

    id: str
    groups: list[str]
    filters: list[int]
    """The numbers of the filters that keep it."""
    texts: dict[str, str]
    label: str | None
    sayings: list[JudgeSaying]
    prompts: list[str]
    """The last turn of each different prompt that was sent about it."""


@dataclass(frozen=True)
class Listing:
    """The items that a page shows of one data set."""

    name: str
    rows: int
    filters: list[ItemFilter]
    items: list[ListedItem]
    openings: list[str]
    """The system messages and examples that come ahead of each item's own prompt."""


def listing_of(table: VerdictTable, splits: dict[str, list[str]], most: int) -> Listing:
    """Return up to `most` items. The filters take turns to add theirs, so that a rare kind isn't crowded out."""
    filters = [kind for kind in _filters(table) if kind.rows.any()]
    was_run = ~np.all([judge.pending for judge in table.judges], axis=0)
    turns = zip_longest(*(np.flatnonzero(kind.rows)[:most].tolist() for kind in filters))
    telling = (place for place in chain.from_iterable(turns) if place is not None)
    places = sorted(list(dict.fromkeys(chain(telling, np.flatnonzero(was_run)[:most].tolist())))[:most])
    openings: dict[str, None] = {}
    items = []
    for place in places:
        item = table.item(place)
        prompts = [prompt for judge in table.judges for prompt in _prompts(judge, place)]
        openings |= dict.fromkeys(opening for opening, _ in prompts if opening)
        items.append(
            ListedItem(
                id=item.id,
                groups=[f"{column}: {values[place]}" for column, values in splits.items() if values[place]],
                filters=[number for number, kind in enumerate(filters) if kind.rows[place]],
                texts=_texts(item),
                label=_label(table, item, place),
                sayings=[_saying(judge, place, table.labels[place]) for judge in table.judges],
                prompts=list(dict.fromkeys(shortened(asking, _PROMPT_CHARACTERS) for _, asking in prompts)),
            )
        )
    counted = [kind._replace(shown=int(kind.rows[places].sum())) for kind in filters]
    return Listing(table.name, len(table.source), counted, items, list(openings))


def _filters(table: VerdictTable) -> list[ItemFilter]:
    verdicts = np.array([judge.whole_values for judge in table.judges])
    differs = np.abs(verdicts - table.labels) > 0  # a missing verdict or label differs from nothing
    filters = [
        ItemFilter("The judges disagree", np.fmax.reduce(verdicts) > np.fmin.reduce(verdicts)),
        ItemFilter("A judge and the label disagree", np.asarray(differs.any(axis=0))),
    ]
    if len(table.judges) > 1:
        names = (judge.name for judge in table.judges)
        filters += [
            ItemFilter(f"{name} and the label disagree", rows) for name, rows in zip(names, differs, strict=True)
        ]
    if table.judged.mode.name != "pairwise":
        filters.append(ItemFilter("A judge fails it", np.asarray((verdicts < 1).any(axis=0))))
    pending = np.array([judge.pending for judge in table.judges])
    return [*filters, ItemFilter("No verdict", np.asarray((np.isnan(verdicts) & ~pending).any(axis=0)))]


def _texts(item: Item) -> dict[str, str]:
    texts = {"question": item.question, **item.texts, "reference": item.reference}
    texts["question"] = item.question.strip()
    return {name.replace("_", " "): shortened(text) for name, text in texts.items() if text}


def _label(table: VerdictTable, item: Item, place: int) -> str | None:
    if np.isnan(table.labels[place]):
        return None
    mode = table.judged.mode
    if not mode.rubric:
        word = mode.word(table.labels[place])
        return word if mode.name == "pairwise" else word.lower()
    return ", ".join(f"{part.name} {part.target:.3g}" for part in mode.parts(item) if part.target is not None)


def _saying(judge: JudgeVerdicts, place: int, label: float) -> JudgeSaying:
    columns: dict[str, Any] = judge.columns_of(place)
    status = columns.get("status") or "no verdict"
    words = [columns["verdict"] or status] if "verdict" in columns else []
    for name, value in columns.items():
        if name.startswith("score "):
            words.append(f"{name.removeprefix('score ')} {status if value is None else format(value, 'g')}")
    unmet = [
        name.removeprefix("verdict: ") for name in columns if name.startswith("verdict: ") and columns[name] == "fail"
    ]
    is_miss = bool(abs(judge.whole_values[place] - label) > 0)
    return JudgeSaying(judge.name, "; ".join(words), unmet, shortened(columns.get("reason") or ""), is_miss)


def _prompts(judge: JudgeVerdicts, place: int) -> list[tuple[str, str]]:
    """Return the opening turns and the last turn of each prompt about a row. A table or a recording has none."""
    cell = judge.cell
    if cell is None or cell.agents[0].judge.is_recorded:
        return []
    item = cell.items.item(place)
    mode = cell.items.mode
    parts = mode.parts(item) if cell.items.can_judge(item) else []
    prompts = []
    for question in chain.from_iterable(map(mode.questions, parts)):
        *opening, asking = cell.first_messages(cell.agents[0], question)
        prompts.append(("\n\n".join(f"[{turn.role}]\n{turn.content}" for turn in opening), asking.content))
    return prompts
