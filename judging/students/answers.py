"""Have student models answer a data set's questions, and the oracle label the answers."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

from precog.core.errors import InputError
from precog.core.tables.reading import Row, column_key
from precog.engines.calls.caller import Caller
from precog.engines.protocol import CHARACTERS_A_TOKEN, Finish, Message, Reply, Request, defused, seed_for
from precog.engines.spec import EngineSpec
from precog.engines.thinking import without_thinking
from precog.judging.cells.progress import Progress, work_a_call
from precog.judging.datasets.item_sets import oracle_label
from precog.judging.rows.disk_list import DiskList
from precog.judging.rows.items import Item, read_item
from precog.judging.rows.options import letters_of
from precog.judging.rows.sources import DatasetSource

_ROWS_AT_ONCE = 2048
_USUAL_ANSWER_TOKENS = 250
PLACEHOLDER = " ".join(["..."] * _USUAL_ANSWER_TOKENS)
"""In a dry run, it stands for an answer that is still to be asked for."""
# These were about another response, if the row had one.
_STALE = {
    "id", "response", "response_2", "student", "final_answer",
    "label", "labelled_by", "derived_label", "ratings", "ratings_2",
}  # fmt: skip


@dataclass(frozen=True)
class AnswerStyle:
    """How a question is put. By default it stands alone, and reasons are asked for."""

    direct: bool = False
    thinking: bool = False
    examples: tuple[Item, ...] = ()
    """They are shown with their first references, as earlier turns."""
    several_options: bool = False
    """Whether any question has several right options. All are told so, or the wording would give away which."""
    effort: str | None = None
    """How hard the model is asked to think, as a request takes it."""

    def suited_to(self, source: DatasetSource) -> "AnswerStyle":
        """Give this manner with the instruction that the data set's options call for."""
        items = (read_item(source.row(place), place + 1, (), ()) for place in source.spread())
        return replace(self, several_options=self.several_options or any(map(_has_several_options, items)))

    def chat(self, item: Item) -> tuple[Message, ...]:
        """Give the turns that ask the question: the row's system prompt, the examples, and the row's own turns."""
        turns = [turn for turn in item.turns if turn.role == "system"]
        for example in self.examples:
            # An example's own system prompt can't stand in the middle of a chat, so the user says it.
            earlier = [turn for turn in example.turns if turn.role != "system" or turn not in item.turns]
            turns += [turn._replace(role="user") if turn.role == "system" else turn for turn in earlier]
            reference = example.text("reference")
            answer = f"The answer is {reference}." if example.choices else f"\\boxed{{{reference}}}"
            turns += [self._asking(example, direct=True), Message("assistant", answer)]
        turns += [turn for turn in item.turns if turn.role != "system"]
        turns.append(self._asking(item, self.direct))
        # Many chat templates refuse two turns of one role in a row.
        return tuple(
            Message(role, defused("\n\n".join(turn.content for turn in run)))
            for role, run in groupby(turns, key=lambda turn: turn.role)
        )

    def _asking(self, item: Item, direct: bool) -> Message:
        passage = f"{item.text('evidence')}\n\n" if item.text("evidence") else ""
        several = self.several_options or _has_several_options(item)
        return Message("user", passage + item.last_turn + _instruction(item, direct, several))


@dataclass
class Answering:
    """The settings are SLMJury's. With `placeholders`, a missing answer is made up in its usual size, for estimates."""

    caller: Caller
    progress: Progress
    seed: int = 0
    max_tokens: int = 1024
    temperature: float = 0.7
    placeholders: bool = False
    missing_calls: int = 0
    missing_tokens: int = 0
    errors: list[str] = field(default_factory=list)
    manner: AnswerStyle = field(default_factory=AnswerStyle)

    def answered(self, source: DatasetSource, students: Sequence[EngineSpec]) -> DatasetSource:
        """A row for each question and student. Those whose call is still to be made are left out, and counted."""
        spool = DiskList()
        manner = self.manner.suited_to(source)
        for student in students:
            self.progress.announce(f"{student.label} answers {len(source):,} questions")
            for start in range(0, len(source), _ROWS_AT_ONCE):
                places = range(start, min(start + _ROWS_AT_ONCE, len(source)))
                rows = [source.row(place) for place in places]
                items = [read_item(row, place + 1, (), ()) for place, row in zip(places, rows, strict=True)]
                for row, item in zip(rows, items, strict=True):
                    check_question(row, item)
                for row, item, replies in zip(rows, items, self._replies(student, items, manner), strict=True):
                    if replies:
                        spool.append([row.place, _with_answer(row, source, item, replies, student, len(students) > 1)])
        return replace(source, spool=spool, columns={}, total=source.total * len(students))

    def first_prompt(self, source: DatasetSource, item: Item) -> list[dict[str, str]]:
        """Give the turns that `answered` sends for this item of the source."""
        return [turn._asdict() for turn in self.manner.suited_to(source).chat(item)]

    def _replies(self, student: EngineSpec, items: list[Item], manner: AnswerStyle) -> list[list[Reply]]:
        """For each item, a reply to each of its turns, or none at all."""
        chats = [*map(manner.chat, items)]
        replies = [[reply] if reply else [] for reply in self._ask(student, chats)]
        going_on = [row for row, item in enumerate(items) if replies[row] and item.text("question_2")]
        follow_ups = [
            (
                *chats[row],
                Message("assistant", defused(without_thinking(replies[row][0].text))),
                Message("user", defused(items[row].text("question_2"))),
            )
            for row in going_on
        ]
        for row, reply in zip(going_on, self._ask(student, follow_ups), strict=True):
            replies[row] = [*replies[row], reply] if reply else []
        return replies

    def _ask(self, student: EngineSpec, chats: Sequence[tuple[Message, ...]]) -> list[Reply | None]:
        requests = [
            Request(chat, self.max_tokens, self.temperature, 0.9, seed=seed_for(chat, self.seed))
            if self.temperature
            else Request(chat, self.max_tokens)
            for chat in chats
        ]
        requests = [replace(request, thinking=self.manner.thinking, effort=self.manner.effort) for request in requests]
        unit, arrivals = work_a_call(self.max_tokens), []

        def arrived() -> None:
            arrivals.append(unit)
            self.progress.advance(unit)

        self.progress.expect(unit * len(requests))
        replies = self.caller.ask(student, requests, arrived)
        self.progress.expect(sum(arrivals) - unit * len(requests))
        for row, (request, reply) in enumerate(zip(requests, replies, strict=True)):
            if reply is None or reply.finish == "failed":
                self.missing_calls += 1
                self.missing_tokens += request.characters // CHARACTERS_A_TOKEN
                self.errors += [reply.error] if reply and reply.error and not self.errors else []
                replies[row] = Reply(PLACEHOLDER) if self.placeholders else None
        return replies

    def why_unfinished(self) -> str | None:
        if not self.missing_calls:
            return None
        causes = [*(f"{label}: {cause}" for label, cause in self.caller.down.items()), *self.errors]
        cause = (
            "--max-calls was reached"
            if self.caller.allowance.exhausted
            else next(iter(causes), "they were never asked")
        )
        return f"{self.missing_calls:,} answers are missing ({cause})"


def check_question(row: Row, item: Item) -> None:
    with row.blamed():
        if not item.last_turn:
            raise InputError("no question; fill it in, or name its column")
        if item.text("reference"):
            oracle_label(item._replace(texts={"reference": item.text("reference")}))  # fails now, if it would later


def _has_several_options(item: Item) -> bool:
    return any(len(letters_of(reference, len(item.choices))) > 1 for reference in item.references)


def _instruction(item: Item, direct: bool, several_options: bool) -> str:
    if item.choices and several_options:
        reply = "Reply with only" if direct else "Think it through, then end with"
        return f'\n\nOne or more options are right. {reply} "The answer is" and the letters of all of them.'
    if direct and item.choices:
        return '\n\nReply with only "The answer is" and the letter of your choice.'
    if direct and item.text("reference"):
        return "\n\nReply with only your final answer, in \\boxed{}."
    if item.choices:
        return '\n\nThink it through, then end with "The answer is" and the letter of your choice.'
    return "\n\nThink it through, then give your final answer in \\boxed{}." if item.text("reference") else ""


def _with_answer(
    row: Row, source: DatasetSource, item: Item, replies: list[Reply], student: EngineSpec, pooled: bool
) -> dict[str, Any]:
    """Mapped columns are copied to precog's names, because a column such as `label` is about to be replaced."""
    texts = {
        name: without_thinking(reply.said) for name, reply in zip(("response", "response_2"), replies, strict=False)
    }
    kept = {name: cell for name, cell in row.original.items() if column_key(name) not in source.columns}
    kept |= {name: row.values[column_key(name)] for name in source.columns}
    if source.first_option is not None and item.choices and item.references:
        # A few rows of indices may not tell where the counting starts.
        kept["reference"] = item.references if item.other_references else item.text("reference")
    if row.values.get("question") is None:  # it was part of the response that is about to be replaced
        kept["question"] = [turn._asdict() for turn in (*item.turns, Message("user", item.text("question")))]
    finish: Finish = next((reply.finish for reply in replies if reply.finish != "stop"), "stop")
    return {
        "id": f"{item.id}-{student.name or student.model}" if pooled else item.id,
        **{name: cell for name, cell in kept.items() if column_key(name) not in _STALE},
        **texts,
        "student": student.name or student.model,
        "finish": finish,
        "label": _label(item._replace(texts=item.texts | texts), finish),
    }


def _label(answered: Item, finish: Finish) -> bool | None:
    """An answer that is cut off or empty is a miss. One that the oracle can't decide, or never came, has no label."""
    if not answered.text("reference") or finish not in ("stop", "length"):
        return None
    if finish == "length" or answered.text("response").strip() in ("", PLACEHOLDER):
        return False
    return oracle_label(answered)
