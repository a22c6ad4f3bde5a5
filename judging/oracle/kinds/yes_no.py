"""References that are yes or no, or that mark a question as having no answer."""

import re
from dataclasses import dataclass

from precog.judging.oracle import vocabulary as words
from precog.judging.oracle.kinds.protocol import Context, Finding, is_denied
from precog.judging.oracle.statements import Form, Statement

_YES = words.any_word("yes yep yeah true oui vrai ja wahr sí sì sim да evet", "是的 ^是 ^对 はい ^네 ^예")
_NO = words.any_word("no nope false non faux nein falsch falso não нет hayır", "^不是 ^否 いいえ 아니요 아니오")
# The word must end its clause: `no doubt` and `the true cause` answer nothing.
_WORD = re.compile(
    rf"(?:(?P<yes>{_YES})|{_NO})(?=\W*$|\s*[,.;:!。(—-]| {words.BECAUSE}| {words.OR}| (?:it|there|they)\b)"
)
_OPENS_CLAUSE = re.compile(rf"(?:^|[,:;—]|{words.IS}|{words.THEREFORE}|{words.NOT}|{words.OR}|\bsay|ly)\W*$")
_LONGEST_ANSWER = 4  # words
_UNANSWERABLE = re.compile(
    r"""(?ix)
      \b(?:can(?:not|'t)|impossible\ to|unable\ to|not\ possible\ to|no\ way\ to)\ (?:be\ )?(?:\w+ly\ )?
      (?:determin|answer|solv|calculat|know|tell)
    | \b(?:not|n't)\ (?:\w+\ )?enough\ information | \b(?:insufficient|missing)\ information
    | (?:\bnot|n't)\ (?:say|said|state|mention|specif|provide|given) | \bno\ answer
    | \bunanswerable | ^\W*(?:none|unknown|undetermined|n/a|indeterminate)\W*$
    """
)


@dataclass(frozen=True)
class YesOrNo:
    """A reference such as `yes` or `False`."""

    is_yes: bool

    @classmethod
    def read(cls, reference: str) -> "YesOrNo | None":
        """Return the reference as yes or no, or `None` if it is something else."""
        found = _WORD.fullmatch(reference)
        return cls(bool(found["yes"])) if found else None

    def compare(self, statement: Statement, context: Context) -> Finding:
        text = statement.text
        said = set()
        for found in _WORD.finditer(text):
            before = text[: found.start()]
            if _OPENS_CLAUSE.search(before) and not re.search(words.DOUBT, before):
                said.add(bool(found["yes"]) != is_denied(before, ""))
        if len(said) == 1:
            return Finding.of(said == {self.is_yes})
        if said:
            return Finding.UNSURE
        is_maybe = statement.form is not Form.PROSE and re.fullmatch(rf"\W*{words.DOUBT}\W*", text)
        return Finding.WRONG if is_maybe else Finding.ABSENT


@dataclass(frozen=True)
class NoAnswer:
    """The reference `None`, with which GSM-Plus and others mark a question that can't be answered."""

    @classmethod
    def read(cls, reference: str) -> "NoAnswer | None":
        return cls() if reference == "None" else None

    def compare(self, statement: Statement, context: Context) -> Finding:
        if _UNANSWERABLE.search(statement.text):
            return Finding.RIGHT
        is_short = len(statement.text.split()) <= _LONGEST_ANSWER and not re.search(words.NOT, statement.text)
        if statement.form is Form.PROSE:
            is_answer = re.search(r"\d", statement.text) or (is_short and statement.text == context.reply)
            return Finding.WRONG if is_answer and not _UNANSWERABLE.search(context.reply) else Finding.ABSENT
        return Finding.WRONG if is_short or re.search(r"\d", statement.text) else Finding.UNSURE
