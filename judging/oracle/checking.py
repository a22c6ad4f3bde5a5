"""Decide whether a response gives the reference answer."""

import re
from collections.abc import Sequence

from precog.judging.oracle import vocabulary as words
from precog.judging.oracle.kinds.dates import Date, NumberPair, TimeOfDay
from precog.judging.oracle.kinds.maths import Maths
from precog.judging.oracle.kinds.names import Name
from precog.judging.oracle.kinds.options import OptionLetters
from precog.judging.oracle.kinds.protocol import Context, Finding, Reference
from precog.judging.oracle.kinds.quantities import Quantity
from precog.judging.oracle.kinds.yes_no import NoAnswer, YesOrNo
from precog.judging.oracle.notation import normalised, undecorated
from precog.judging.oracle.statements import Form, Statement, assertions, marked_statements, own_answer, sentences
from precog.judging.replies.text import boxes

# A reference is of the first kind that can read the whole of it.
_KINDS = (NoAnswer.read, YesOrNo.read, Date.read, TimeOfDay.read, NumberPair.read, Quantity.read, Maths.read)
_CLOSING_SENTENCES = 3
_LONGEST_SENTENCE = 600
_DECISIONS = {Finding.RIGHT: True, Finding.WRONG: False}


def check_answer(
    reference: str | Sequence[str], response: str | None, *, options: Sequence[str] = (), question: str = ""
) -> bool | None:
    """Say whether the final answer in a response is the reference answer.

    Args:
        reference: An option's letter or a set of them, a number, a quantity, maths, a date, yes or no, or a name.
            A list means that any of its members is right.
        response: What the model wrote. Its reasoning, and any new question that it runs on into, are left out.
        options: The texts of the options, if there are any, so that an option may be answered by its text.
        question: It helps to tell the answer from the numbers that were given.

    Returns:
        `True` or `False`, or `None` where the response has no one answer that can be compared with the reference.
        A response that is empty or declines to answer is `False`.
    """
    written = reference if isinstance(reference, list | tuple) else [reference]
    references = [kind for one in written for kind in _read_reference(str(one), options)]
    if not references:
        return None
    reply = own_answer(normalised(response or ""))
    if not reply:
        return False
    context = Context(reply, normalised(question))
    return _DECISIONS.get(Finding.best(_find(one, context) for one in references))


def answers_match(reference: str | Sequence[str], response: str | None) -> bool:
    """Say whether `check_answer` finds the response right. Use `check_answer` to tell wrong from undecided."""
    return check_answer(reference, response) is True


def _read_reference(written: str, options: Sequence[str]) -> list[Reference]:
    """Return what the reference could be. Most are of one kind, but `2,5` may be a decimal or two solutions."""
    text = normalised(written).rpartition("####")[2]  # a worked solution ends in `#### 72` or in a box
    boxed = [content for _, content in boxes(text)]
    text = undecorated(boxed[-1] if boxed else text).removesuffix(".")
    if not text:
        return []
    texts = [_read_value(undecorated(normalised(str(option))).removesuffix(".")) for option in options]
    if chosen := OptionLetters.read(text, texts):
        return [chosen]
    return _read_value(text)


def _read_value(text: str) -> list[Reference]:
    kind: Reference = next(filter(None, (read(text) for read in _KINDS)), Name.read(text))
    if re.fullmatch(r"-?\d+,\d{1,2}", text):
        return [kind, Maths(text.replace(",", ", "))]
    return [kind]


def _find(reference: Reference, context: Context) -> Finding:
    """The last marked answer of the reference's kind decides. Without one, the prose does."""
    reply = context.reply
    for statement in marked_statements(reply):
        finding = reference.compare(statement, context)
        rest = reply[statement.end :]
        if finding is not Finding.ABSENT:
            return Finding.UNSURE if _is_overturned(reference, finding, statement, context) else finding
        if re.match(rf"\W*{words.REFUSAL}", statement.text):
            return Finding.WRONG
        if statement.form >= Form.LABELLED:
            # This is where the answer should be, so nothing before it counts.
            return Finding.UNSURE if statement.form is Form.ENCLOSED else _find_in_prose(reference, rest, context)
    return _find_in_prose(reference, reply, context)


def _is_overturned(reference: Reference, finding: Finding, statement: Statement, context: Context) -> bool:
    """Say whether the reply goes on to another conclusion, after second thoughts or because it had only begun."""
    rest = context.reply[statement.end :]
    opens_working = statement.form is Form.LABELLED and len(statement.text.split()) > 4 and len(sentences(rest)) > 1
    if not opens_working and not re.search(words.SECOND_THOUGHTS, rest):
        return False
    closing = [_compare_sentence(reference, sentence, context) for sentence in assertions(rest)[-1:]]
    return {*closing, finding} == {Finding.RIGHT, Finding.WRONG}


def _find_in_prose(reference: Reference, text: str, context: Context) -> Finding:
    """An unmarked answer stands at the start of a reply or near its end. The two must not disagree."""
    said = assertions(text)
    if not said:
        return Finding.UNSURE
    opening = _compare_sentence(reference, said[0], context)
    closing = Finding.ABSENT
    last = ""
    for last in reversed(said[1:][-_CLOSING_SENTENCES:]):
        if (closing := _compare_sentence(reference, last, context)) is not Finding.ABSENT:
            break
    has_second_thoughts = re.search(words.SECOND_THOUGHTS, " ".join(said[1:]))
    if closing is Finding.ABSENT and opening is Finding.ABSENT:
        return Finding.WRONG if re.search(words.REFUSAL, text) else Finding.UNSURE
    if closing is Finding.ABSENT:
        return Finding.UNSURE if has_second_thoughts else opening
    if opening in (closing, Finding.ABSENT):
        return closing
    if _is_bare(said[0]) and not has_second_thoughts:
        return opening
    # A reply that works towards its answer mentions other things first.
    concludes = re.search(rf"{words.THEREFORE}|=", last) or _is_bare(last) or has_second_thoughts
    if concludes or (closing is Finding.RIGHT and isinstance(reference, Quantity | Maths)):
        return closing
    if opening is Finding.RIGHT and isinstance(reference, Name | OptionLetters | YesOrNo):
        return opening
    return Finding.UNSURE


def _compare_sentence(reference: Reference, sentence: str, context: Context) -> Finding:
    return reference.compare(Statement(sentence[-_LONGEST_SENTENCE:], Form.PROSE), context)


def _is_bare(sentence: str) -> bool:
    """Say whether a sentence is little more than an answer, as `42.` and `Option 2: Randy` are."""
    if re.match(r"(?i)option ?\w\b|(?:yes|no)[,.!]", sentence):
        return True
    is_heading = re.search(r"(?i):$|^\W*(?:step|1\.$)", sentence)
    return len(sentence.split()) <= 2 and len(sentence) <= 20 and not is_heading and "=" not in sentence
