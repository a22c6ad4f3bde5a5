"""One thing to be judged, read from a row of the user's table."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from precog.core.parsing.verdict_words import YES
from precog.core.tables.nested_cells import structured
from precog.core.tables.reading import Row, column_key, parse_number
from precog.engines.protocol import Message
from precog.judging.rows.chats import content_text, parted, read_chat, reply_text, transcript, up_to_last_reply
from precog.judging.rows.columns import TEXTS, UNSPLIT_OPTIONS
from precog.judging.rows.literals import passages, verbatim
from precog.judging.rows.options import (
    INDEX_FIELDS,
    LETTERS,
    UNANSWERABLE,
    ItemOptions,
    letter_at,
    letters_of,
    lists_no_answer,
    read_aliases,
    read_options,
    read_references,
)

ROW_NUMBER = "row number"
"""Where a sampled row keeps its number in the file. No column can have this key, because it has a space."""
_DOMAIN_COLUMNS = ("domain", "subset", "category")
RESPONSES = ("response", "response_a", "response_b", "response_2")
_NO_ANSWER = "None. The question has no answer, so only a response that says so is right."
_LONGEST_AUTHOR = 100


class Item(NamedTuple):
    """A row's fields, whatever the row called them."""

    id: str
    texts: dict[str, str]
    """Here `question` is the user's last turn, and `reference` is the first of the references."""
    choices: list[str]
    label: str | None
    """As it was written; the mode says what it means."""
    ratings: list[dict[str, float]]
    """For each turn, by dimension."""
    group: str | None
    domain: str | None
    turns: Sequence[Message] = ()
    """What was said before the question, where the row is a conversation."""
    other_references: Sequence[str] = ()
    is_unanswerable: bool = False
    """The row says that the question has no answer, where a plain reference `None` may be an answer like any other."""

    def stored(self) -> tuple[Any, ...]:
        """Return the item as it is kept on disk. The ledger's ids hash this, so unused fields are omitted its end."""
        if self.is_unanswerable:
            return self
        first_unused = "is_unanswerable" if self.turns or self.other_references else "turns"
        return self[: self._fields.index(first_unused)]

    @classmethod
    def restored(cls, stored: Sequence[Any]) -> "Item":
        """Return the item that `stored` gave, after its way through JSON."""
        item = cls(*stored)
        return item._replace(turns=[Message(*turn) for turn in item.turns]) if item.turns else item

    def text(self, name: str) -> str:
        """Return a field's text, which is empty if the row has none."""
        return self.texts.get(name, "")

    @property
    def last_turn(self) -> str:
        """The question with its options, as a student is asked it after `turns`."""
        options = "  ".join(f"{letter}) {choice}" for letter, choice in zip(LETTERS, self.choices, strict=False))
        return f"{self.text('question')}\n{options}" if options else self.text("question")

    @property
    def question(self) -> str:
        """All that was asked, as one text: the earlier turns, the question and its options."""
        return transcript([*self.turns, Message("user", self.last_turn)]) if self.turns else self.last_turn

    @property
    def cluster(self) -> str:
        """What items share if they may be right or wrong together. A stock question alone doesn't join them."""
        return self.group or (self.question + self.text("evidence")) or self.id

    @property
    def references(self) -> list[str]:
        """The answers of which any one is right. An option is given by its letter, and a set of options as `B, C`."""
        return [self.text("reference"), *self.other_references] if self.text("reference") else []

    @property
    def reference(self) -> str:
        """The references as a judge reads them."""
        if self.is_unanswerable:
            return _NO_ANSWER
        shown = [self._with_options(reference) for reference in self.references]
        if len(shown) > 1:
            return "any one of these is right:" + "".join(f"\n- {reference}" for reference in shown)
        return "".join(shown)

    def _with_options(self, reference: str) -> str:
        """A letter comes with its option, because a student may give either."""
        letters = letters_of(reference, len(self.choices))
        options = [f"{letter}) {self.choices[LETTERS.index(letter)]}" for letter in letters]
        if len(options) > 1:
            return f"all of these options, and no other: {'  '.join(options)}"
        return options[0] if options else reference


def read_item(row: Row, number: int = 0, dimensions: Collection[str] = (), extras: Collection[str] = ()) -> Item:
    """Return the item in a row whose columns have been `renamed`.

    `number` serves as its id if it has none. The `dimensions` of a rubric may have columns of their own, and `extras`
    are the further columns that a prompt shows.
    """
    with row.blamed():
        texts = {name: _text(name, row.values.get(name)) for name in (*TEXTS, *extras)}
        turns, spoken = _conversation(row)
        texts |= spoken
        options = read_options(row.get("choices"))
        references = _references(row, options)
        is_unanswerable = not references and _is_marked_unanswerable(row)
        if is_unanswerable:
            references = [UNANSWERABLE]
        texts["reference"] = references[0] if references else ""
        ratings = [_ratings(row, "ratings", dimensions), _ratings(row, "ratings_2", dimensions)]
        for name in dimensions:
            if name not in ratings[0] and column_key(name) not in TEXTS and (rating := row.number(name)) is not None:
                ratings[0][name] = rating
        domains = (verbatim(row.get(name)) for name in _DOMAIN_COLUMNS if row.get(name) is not None)
        return Item(
            id=own_id(row) or str(row.values.get(ROW_NUMBER, number)),
            texts={name: text for name, text in texts.items() if text},
            choices=options.texts,
            label=row.text("label"),
            ratings=ratings,
            group=verbatim(row.get("group")) or None,
            domain=next(domains, None),
            turns=turns,
            other_references=references[1:],
            is_unanswerable=is_unanswerable,
        )


def _is_marked_unanswerable(row: Row) -> bool:
    reference = row.values.get("reference")
    is_flagged = verbatim(row.get("is_impossible")).lower() in YES
    return lists_no_answer(reference) or (is_flagged and reference is not None)


def _text(name: str, value: Any) -> str:
    if value is None:
        return ""
    if name in RESPONSES:
        return reply_text(up_to_last_reply(value))
    return passages(value) if name in ("evidence", "criteria") else verbatim(value)


def _conversation(row: Row) -> tuple[list[Message], dict[str, str]]:
    """Return the earlier turns, and the texts that follow from them. A response may hold the whole conversation."""
    asked = row.values.get("question")
    chat = read_chat(asked)
    texts = {"question": chat.question if chat else content_text(asked)}
    logs = {
        name: read_chat(up_to_last_reply(row.values.get(name))) for name in ("response", "response_a", "response_b")
    }
    whole = logs["response"] or logs["response_a"]
    other = logs["response_b"]
    if whole and other and whole.asking != other.asking:
        whole, texts["response_a"], texts["response_b"] = parted(whole, other)
    if whole and not chat and any(texts["question"] in turn.content for turn in whole.asking):
        chat = whole
        texts["question"] = whole.question
    if unsplit := verbatim(row.values.get(UNSPLIT_OPTIONS)):
        texts["question"] += f"\nOptions: {unsplit}"
    return chat.earlier if chat else [], texts


def _references(row: Row, options: ItemOptions) -> list[str]:
    for first, name in enumerate(INDEX_FIELDS):
        if verbatim(index := row.values.get(name)):
            return [letter_at(index, first, options)]
    references = read_references(row.values.get("reference"), options)
    if references and not options.texts:
        references += read_aliases(row.get("other_references"))
    return list(dict.fromkeys(references))


def own_id(row: Row) -> str:
    """Return the id that a row gives itself, which is empty if it gives none."""
    return verbatim(row.values.get("id"))


def author(row: Row, side: str = "") -> str | None:
    """Return the model that wrote the response or, with `_a` or `_b`, that side of a pair."""
    columns = (name + side for name in ("student", "model", "system"))
    # A mapping to nothing turns the guessing off, and a long `system` is a prompt.
    name = verbatim(row.get(next((column for column in columns if column in row.values), "student")))
    return name if 0 < len(name) <= _LONGEST_AUTHOR else None


def _ratings(row: Row, column: str, dimensions: Collection[str]) -> dict[str, float]:
    ratings = structured(row.get(column))
    if not isinstance(ratings, dict):
        ratings = {next(iter(dimensions)) if len(dimensions) == 1 else "overall": ratings}
    spelled = {column_key(name): name for name in dimensions}
    given = {spelled.get(column_key(name), str(name)): verbatim(rating) for name, rating in ratings.items()}
    return {name: parse_number(rating, f"the rating of {name}") for name, rating in given.items() if rating}
