"""Have student models answer a data set's questions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from precog.core.errors import InputError
from precog.core.tables.reading import Row
from precog.engines.calls.caller import Caller
from precog.engines.calls.usage import Usage
from precog.engines.protocol import Message, Reply, Request, defused, seed_for
from precog.engines.spec import EngineSpec
from precog.engines.thinking import without_thinking
from precog.judging.datasets.item_sets import oracle_label
from precog.judging.rows.disk_list import DiskList
from precog.judging.rows.items import Item, read_item
from precog.judging.rows.options import letters_of
from precog.judging.rows.sources import DatasetSource
from precog.judging.students.answer_rows import PLACEHOLDER, answer_columns, question_columns

USUAL_TOKENS = 1024
_TOP_P = 0.9
_ROWS_AT_ONCE = 2048


@dataclass(frozen=True)
class AnswerSettings:
    """How a student is asked. The defaults are SLMJury's: a question stands alone, and reasons are asked for."""

    seed: int = 0
    max_tokens: int = USUAL_TOKENS
    temperature: float = 0.7
    direct: bool = False
    """Whether the student is told to give its answer without reasons."""
    thinking: bool = False
    effort: str | None = None
    """How hard the model is asked to think, as a request takes it."""
    examples: tuple[Item, ...] = ()
    """They are shown with their first references, as earlier turns."""
    several_options: bool = False
    """Whether any question has several right options. All are told so, or the wording would give away which."""

    def suited_to(self, source: DatasetSource) -> "AnswerSettings":
        """Return these settings with the instruction that the data set's options call for."""
        items = (question_at(source, place) for place in source.spread())
        return replace(self, several_options=self.several_options or any(map(_has_several_options, items)))

    def chat(self, item: Item) -> tuple[Message, ...]:
        """Return the turns that ask the question: the row's system prompt, the examples, and the row's own turns."""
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

    def request(self, chat: tuple[Message, ...]) -> Request:
        """Return the request for a student's next turn in this chat."""
        greedy = Request(chat, self.max_tokens, thinking=self.thinking, effort=self.effort)
        if not self.temperature:
            return greedy
        return replace(greedy, temperature=self.temperature, top_p=_TOP_P, seed=seed_for(chat, self.seed))

    def _asking(self, item: Item, direct: bool) -> Message:
        passage = f"{item.text('evidence')}\n\n" if item.text("evidence") else ""
        several = self.several_options or _has_several_options(item)
        return Message("user", passage + item.last_turn + _instruction(item, direct, several))


def question_at(source: DatasetSource, place: int) -> Item:
    """Read the row at this place as a question, without any ratings."""
    return read_item(source.row(place), place + 1, (), ())


def check_question(row: Row, item: Item) -> None:
    """Refuse a row that has no question, or whose reference the oracle would refuse once there is an answer."""
    with row.blamed():
        if not item.last_turn:
            raise InputError("no question; fill it in, or name its column")
        if item.text("reference"):
            oracle_label(item._replace(texts={"reference": item.text("reference")}))


def answer_questions(
    source: DatasetSource, students: Sequence[EngineSpec], settings: AnswerSettings, caller: Caller, usage: Usage
) -> DatasetSource:
    """Return a data set with a row for each question and student. An answer that is missing has no row."""
    answers = DiskList()
    for student in students:
        caller.progress.announce(f"{student.label} answers {len(source):,} questions")
        name = student.name or student.model
        for start in range(0, len(source), _ROWS_AT_ONCE):
            places = range(start, min(start + _ROWS_AT_ONCE, len(source)))
            rows = [source.row(place) for place in places]
            items = [question_at(source, place) for place in places]
            for row, item in zip(rows, items, strict=True):
                check_question(row, item)
            replies = ask_student(student, items, settings, caller, usage)
            for row, item, own in zip(rows, items, replies, strict=True):
                if own:
                    answer = question_columns(row, item, source) | answer_columns(item, own, name)
                    if len(students) > 1:
                        answer["id"] = f"{item.id}-{name}"
                    answers.append([row.place, answer])
    return replace(source, on_disk=answers, columns={}, total=source.total * len(students))


def ask_student(
    student: EngineSpec, items: Sequence[Item], settings: AnswerSettings, caller: Caller, usage: Usage
) -> list[list[Reply]]:
    """Return, for each item, a reply to each of its turns, or an empty list if any of them is missing.

    In a dry run, a placeholder of the usual size stands for a missing reply, so that later calls can be estimated.
    """

    def ask(chats: Sequence[tuple[Message, ...]]) -> list[Reply | None]:
        stand_in = Reply(PLACEHOLDER) if caller.is_dry_run else None
        replies = caller.ask(student, [settings.request(chat) for chat in chats], usage)
        return [reply if reply and reply.finish != "failed" else stand_in for reply in replies]

    chats = [settings.chat(item) for item in items]
    replies = [[reply] if reply else [] for reply in ask(chats)]
    going_on = [index for index, item in enumerate(items) if replies[index] and item.text("question_2")]
    follow_ups = [
        (
            *chats[index],
            Message("assistant", defused(without_thinking(replies[index][0].text))),
            Message("user", defused(items[index].text("question_2"))),
        )
        for index in going_on
    ]
    for index, reply in zip(going_on, ask(follow_ups), strict=True):
        replies[index] = [*replies[index], reply] if reply else []
    return replies


def _has_several_options(item: Item) -> bool:
    return any(len(letters_of(reference, len(item.choices))) > 1 for reference in item.references)


def _instruction(item: Item, direct: bool, several_options: bool) -> str:
    opening = "Reply with only" if direct else "Think it through, then end with"
    if item.choices and several_options:
        return f'\n\nOne or more options are right. {opening} "The answer is" and the letters of all of them.'
    if item.choices:
        return f'\n\n{opening} "The answer is" and the letter of your choice.'
    if not item.text("reference"):
        return ""
    if direct:
        return "\n\nReply with only your final answer, in \\boxed{}."
    return "\n\nThink it through, then give your final answer in \\boxed{}."
