"""Find the places where a reply states its answer, whatever kind of answer that is."""

import itertools
import re
from dataclasses import dataclass
from enum import IntEnum

from precog.judging.oracle import vocabulary as words
from precog.judging.oracle.notation import undecorated
from precog.judging.replies.text import boxes

_LONGEST_STATEMENT = 600
_MOST_STATEMENTS = 20
_MOST_HEADINGS = 4


class Form(IntEnum):
    """How plainly a piece of text is offered as the answer."""

    PROSE = 0  # any sentence
    CLAIM = 1  # what follows "the answer is"
    LABELLED = 2  # what follows "Answer:"
    ENCLOSED = 3  # a box or a field, which holds the answer and nothing else


@dataclass(frozen=True)
class Statement:
    """A piece of a reply that may be its answer. `end` is its place in the reply."""

    text: str
    form: Form
    end: int = 0


_FIELD_NAME = r"(?:final[ _]?)?answer"
_JSON_FIELD = re.compile(
    rf"""(?ix) (?<!\\) ["']{_FIELD_NAME}["'] \s*:\s*
    (?: "((?:[^"\\]|\\.)*)" | '([^'\n]*)' | (\[[^\]]{{0,{_LONGEST_STATEMENT}}}\] | [^\s,}}"'{{]+) )"""
)
_TAG = re.compile(rf"(?is)<({_FIELD_NAME})>(.{{0,{_LONGEST_STATEMENT}}}?)</\1>")
_GLM_BOX = re.compile(r"<\|begin_of_box\|>([^\n]{0,300}?)<\|end_of_box\|>")
_CHOICE = r"(?i:\b(?:correct|right|best|final)[ ](?:options?|choices?|result))"
_QUALIFIER = r"(?i:[ ](?:to[ ](?:the|this|your)[ ]\w+|here|final\w*|correct\w*|giusta|certa|benar|الصحيحة|النهائية))?"
_MODAL = r"(?i:(?:would|must|should|will|has to|seems to|appears to|is going to) )?"
_LABEL = re.compile(
    rf"""(?mx)
      (?:{words.ANSWER}|{_CHOICE}|答) {_QUALIFIER}
      [*_\ ]{{0,4}} (?:[:=]|\ [-—]\ )
    | ^\#\#\#\# (?=\ *(?i:(?!step\b))[^\n]{{0,3}}\d[^\n]{{0,20}}$)(?!\ *\d+\.\ \w)     # GSM8K's, and not a heading
    | ^[\#*\ ]{{0,6}} (?i:(?:final\ )?answer) [*\ ]{{0,4}}$
    | ^A:(?![^\n]*\n+B:)                                                            # after `Q:`, and not an option
    """
)
_CLAIM = re.compile(
    rf"(?:{words.ANSWER}|{_CHOICE}){_QUALIFIER}[* ]{{0,4}}{_MODAL}{words.IS}[* ]{{0,3}}:?"
    r"|(?i:\bI(?:'d|'ll| would| will)? (?:choose|pick|select|go with))|故选|应选|我选择?"
)
_CORRECTION = re.compile(
    rf"(?:{words.SECOND_THOUGHTS}|\bNo,)[^\n.]{{0,40}}?"
    r"(?i:\b(?:it's|it is|that's|(?:it|that) (?:should|must) be|make that|I meant?)\b)"
)
_BETWEEN_BOXES = re.compile(rf"(?:[\s,;$*]|\\[()\[\], ]|\\q?quad|\\text|[{{}}]|\w(?:_\w)? ?=|{words.AND}|{words.OR})*")
_NEW_QUESTION = re.compile(
    r"""(?imx)
      ^[\#*\[\ ]{0,6} (?:(?:new|next)\ )?
      (?:question|q|problem|exercise|human|user|frage|pregunta|вопрос|问题|問題|题目|질문|문제)
      \ ?\d{0,3} [*\ ]{0,3}[:\]]
    | <\|(?:im_start|im_end|endoftext|eot_id|user)\|>
    | (?<=[.!}\d])\ ?(?-i:Question|Human|Q):
    """
)
_LEAD_IN = re.compile(r"(?i)(?::|\blet(?: me|'s| us)\b[^\n]*)\W*\Z")
_AFTERTHOUGHT = re.compile(
    r"(?i)\W*(?:confidence|certainty|note\b|check\b|source|let me know|feel free|(?:i )?hope|i(?:'m| am) \d+% )"
)
_SENTENCE_END = re.compile(
    r"""(?x)
      (?<=[.!?]) (?<!\b(?:Mr|Dr|St|Mt|Ms|Jr|vs)\.) (?<!\bMrs\.) (?<!approx\.) (?<!\b[A-Z]\.[A-Z]\.)
      (?!(?<=\b[A-Z]\.)\ [A-Z]\.) [*"')]*\s+ (?![a-z]|\d{1,2},\ \d{4})
    | (?<=[。।]) | \n
    """
)


def own_answer(reply: str) -> str:
    """Return the reply up to where it runs on into a new question. A repeat of the question at its start is kept."""
    for heading in itertools.islice(_NEW_QUESTION.finditer(reply), _MOST_HEADINGS):
        before = reply[: heading.start()].strip()
        only_the_question = _NEW_QUESTION.match(before) and not marked_statements(before)
        if before and not only_the_question and not _LEAD_IN.search(before[-_LONGEST_STATEMENT:]):
            return before
    return reply


def sentences(text: str) -> list[str]:
    """Split a text into sentences and lines, and leave out those that hold only punctuation."""
    return [sentence.strip() for sentence in _SENTENCE_END.split(text) if re.search(r"[\wπ∞∅]", sentence)]


def assertions(text: str) -> list[str]:
    """Return the sentences that could hold an answer: no questions, offers of help or notes of confidence."""
    said = sentences(undecorated(text))
    return [sentence for sentence in said if not sentence.endswith("?") and not _AFTERTHOUGHT.match(sentence)]


def marked_statements(reply: str) -> list[Statement]:
    """Return what the reply marks as its answer, last first. A JSON field outranks whatever the reasons say."""
    if fields := _json_fields(reply):
        return fields[-1:]
    enclosed = _boxed(reply)
    enclosed += [_enclosing(found[2], found.end()) for found in _TAG.finditer(reply)]
    enclosed += [_enclosing(found[1], found.end()) for found in _GLM_BOX.finditer(reply)]
    announced = [
        *_announced(reply, _LABEL, Form.LABELLED),
        *_announced(reply, _CLAIM, Form.CLAIM),
        *_announced(reply, _CORRECTION, Form.CLAIM),
    ]
    return sorted([*enclosed, *announced], key=lambda statement: statement.end, reverse=True)


def _json_fields(reply: str) -> list[Statement]:
    """The JSON of a model is often broken, so the field is found by its name."""
    statements = []
    for found in _JSON_FIELD.finditer(reply):
        value = next(group for group in found.groups() if group is not None)
        value = value.replace("\\\\", "\\")
        if value.startswith("[") and '"' in value:
            value = value.strip("[]").replace('"', "")
        statements.append(_enclosing(value, found.end()))
    return statements


def _enclosing(content: str, end: int) -> Statement:
    """A field or a tag may hold a box in its turn."""
    inner = [text for _, text in boxes(content)]
    text = undecorated(inner[-1] if inner else content)[:_LONGEST_STATEMENT]
    return Statement(re.sub("^- ", "-", text), Form.ENCLOSED, end)


def _boxed(reply: str) -> list[Statement]:
    """Boxes that stand side by side are the parts of one answer."""
    statements: list[Statement] = []
    for end, content in boxes(reply):
        box = _enclosing(content, end)
        if not box.text:
            continue  # the instruction to use a box, repeated
        if statements:
            previous = statements[-1]
            between = re.split(r"\\?(?:boxed|fbox)", reply[previous.end : end])[0]
            is_joined = re.search(rf",|{words.AND}|{words.OR}", between) and _BETWEEN_BOXES.fullmatch(between[:100])
            if is_joined and box.text != previous.text:
                joint = " or " if re.search(words.OR, between) else ", "
                box = Statement(statements.pop().text + joint + box.text, Form.ENCLOSED, end)
        statements.append(box)
    return statements


def _announced(reply: str, marker: re.Pattern[str], form: Form) -> list[Statement]:
    statements = []
    for found in list(marker.finditer(reply))[-_MOST_STATEMENTS:]:
        lead_in = re.split(r"[.,;:!?\n]", reply[max(0, found.start() - 60) : found.start()])[-1]
        if re.search(rf"{words.DOUBT}|(?i:\b(?:wrong|incorrect|common|tempting|suppose|assume) )", lead_in):
            continue
        following = sentences(undecorated(reply[found.end() : found.end() + _LONGEST_STATEMENT]))
        # A box in the same sentence is a statement of its own.
        if following and "boxed" not in following[0] and not following[0].endswith("?"):
            statements.append(Statement(following[0].lstrip(":* "), form, found.end()))
    return statements
