"""Find the numbers in a sentence, and which of them is its answer."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from precog.judging.oracle import vocabulary as words
from precog.judging.oracle.kinds.number_words import with_digits
from precog.judging.oracle.kinds.numbers import NUMBER, Number, number_of, writes_decimal_commas
from precog.judging.oracle.kinds.protocol import Context, before_explanation, is_denied
from precog.judging.oracle.statements import Form, Statement

_OPERATOR_BEFORE = re.compile(
    r"""(?x) (?:
        [\d)}]\ ?[-+*/×÷·^:] | \d\ x          # a sum goes on
      | \\[a-z]+ | [√{^_±] | [a-z]\(          # it is the argument of a command or a function
      | \b[a-z]\ ?[-+*/^]                     # it acts on a variable
    ) \ ?[({]?$"""
)
_OPERATOR_AFTER = re.compile(
    r"""(?x)
      \ ?[-+*/×÷·:]\ ?[-$\d(\\√π] | \ x\ \d   # a sum goes on
    | \ ?[\\√π^_±] | \(\d | \} | !\ ?[-+*/=]  # it is a factor, a base or an argument
    | [a-fi-knp-rt-z](?![a-zA-Z/])            # it is the coefficient of a letter that is no usual unit
    """
)
_NOT_AN_AMOUNT = re.compile(r"(?im)\b(?:step|part|case) \d+|^\d+[.)] (?=\w)|<<[^<>]*>>")
_ASSIGNMENT = re.compile(r"(?<![\w+*/^-])(?<![-+*/] )[a-zA-Z](?:_\{?\w\}?)? ?= ?(?=[^=]*$|[^=]*(?:,|\bor\b|\band\b))")
_EQUALS = re.compile(r"(?<![<>!])=|≈|\\approx|\bequals\b")
# A reason or an aside lasts to the end of its clause.
_REASON = re.compile(
    rf"(?:(?!which){words.BECAUSE}|{words.NOT}(?<=, not))(?:[^,;]|,(?=\d))*| \((?=[^()]*[a-z]{{3}}|[^()]*=)[^()]*\)"
)
_CONCLUSION = re.compile(rf", ?(?:and )?(?:{words.THEREFORE}|making|totall?ing|which (?:is|gives|means))|{words.BUT}")
_OPERATION = re.compile(
    r"(?i)\b(?:add(?:ing)?|sum(?:ming| of)|subtract\w*|multipl(?:y|ying|ied)|divid(?:e|ed|ing)"
    r"|need to (?:find|calculate))\b"
)
_GIVES_RESULT = re.compile(
    rf"(?i)(?:=|{words.IS}|\b(?:g[ei]ts?|gives?|giving|yields?|leaves|results? in|has|have|of))\D{{0,25}}\d"
)
_JOINT = re.compile(rf"(?: ?[^\W\d]+)?(?:,? ?(?:{words.OR}|{words.AND})(?: {words.DOUBT})? ?|, ?|-| to )")
_BOUND = re.compile(r"(?i)(?:(?:more|less|fewer|greater) than|at (?:least|most)|over|under|[<>≤≥]|\\[lg]eq?) ?$")
_CIRCUMSTANCE = re.compile(
    r"(?i)\b(?:for|in|after|over|per|each|every|all|the|his|her|their|these|those|on|at|by|from|during|within|among"
    r"|across|into|out of|than|buy|buying) $"
)
_RESULT = re.compile(rf"(?:{words.IS}|(?i:\b(?:total of|gets?|gives|makes|leaves|to))|[:有])(?: \w+ly| about)? ?$")


@dataclass(frozen=True)
class Mention:
    """A number in a sentence, with the text on either side of it. One that is part of a formula is an `operand`."""

    number: Number | None
    before: str
    after: str
    currency: str
    end: int

    @property
    def value(self) -> Fraction | None:
        return self.number.value if self.number else None

    @property
    def is_operand(self) -> bool:
        return self.number is None or bool(_OPERATOR_BEFORE.search(self.before) or _OPERATOR_AFTER.match(self.after))

    @property
    def is_denied(self) -> bool:
        return is_denied(self.before, self.after)

    @property
    def is_a_bound(self) -> bool:
        """Whether the sentence gives it as a limit, as in `more than 5`."""
        return bool(_BOUND.search(self.before))

    @property
    def is_a_circumstance(self) -> bool:
        """Whether it tells when, for what or of what, as in `for 5 days` and `each of the 3 boxes`."""
        return bool(_CIRCUMSTANCE.search(self.before))

    @property
    def unit_text(self) -> str:
        """The words that follow it, up to the next number."""
        return re.split(r"(?<![\^{-])\d", self.after)[0].strip().removeprefix("-")


def result_part(statement: Statement, context: Context) -> str:
    """Return the part of a statement that gives a result, without its working and its reasons."""
    text = _NOT_AN_AMOUNT.sub("", statement.text)
    # Where a reply writes digits, a number in words is seldom its answer: `the first three days`.
    if not re.search(r"\d", context.reply if statement.form is Form.PROSE else text):
        text = with_digits(text)
    if statement.form is Form.PROSE:
        text = _kept_if_numbered(_REASON.sub("", text), text)
    else:
        text = before_explanation(text, NUMBER)
    text = _ASSIGNMENT.sub("", text)
    text = _kept_if_numbered(_EQUALS.split(text)[-1], text)
    return _kept_if_numbered(_CONCLUSION.split(text)[-1], text).strip()


def _kept_if_numbered(part: str, whole: str) -> str:
    return part if re.search(r"\d", part) else whole


def is_still_working(sentence: str) -> bool:
    """Say whether a sentence describes a calculation without giving its result."""
    operations = list(_OPERATION.finditer(sentence))
    return bool(operations) and not _GIVES_RESULT.search(sentence, operations[-1].end())


def mentions_in(text: str, context: Context) -> list[Mention]:
    """Return every number in the text, in order."""
    decimal_comma = writes_decimal_commas(context.reply)
    mentions = []
    for found in NUMBER.finditer(text):
        is_unit = found["suffix"] and not found["currency"] and found["suffix"] != "k"
        end = found.start("suffix") if is_unit else found.end()
        if re.search(r"[a-zA-Z]\^\{?$", text[: found.start()]):
            continue  # the power of a unit or a variable
        currency = (found["currency"] or "").strip()
        mentions.append(Mention(number_of(found, decimal_comma), text[: found.start()], text[end:], currency, end))
    return mentions


def are_listed(first: Mention, second: Mention) -> bool:
    """Say whether two numbers are offered together, as in `3 or 4`."""
    return bool(_JOINT.fullmatch(second.before[first.end :]))


def likeliest(mentions: list[Mention], statement: Statement, context: Context) -> list[Mention]:
    """Narrow a sentence's numbers down to those that could be its answer. One is left if the sentence is clear."""
    if statement.form is not Form.PROSE and not re.search(r"\w{2}.*\w{2}.*\w{2}", mentions[0].before):
        return mentions[:1]
    emphasised = {
        value for text in re.findall(r"\*\*([^*\n]{1,40})\*\*", context.reply)[-1:] for value in _values(text)
    }
    results = _EQUALS.split(_NOT_AN_AMOUNT.sub("", context.reply))[1:]
    last_result = set(_values(results[-1])[:1]) if results else set()
    given = set(_values(context.question))
    signs: tuple[Callable[[Mention], object], ...] = (
        lambda mention: mention.value in emphasised,
        lambda mention: mention.value not in given,
        lambda mention: not mention.is_a_circumstance,
        lambda mention: mention.value in last_result,
        lambda mention: _RESULT.search(mention.before),
    )
    for sign in signs:
        mentions = [mention for mention in mentions if sign(mention)] or mentions
    return mentions


def _values(text: str) -> list[Fraction]:
    numbers = map(number_of, NUMBER.finditer(text))
    return [number.value for number in numbers if number]
