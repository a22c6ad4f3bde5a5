"""References that are a number, with or without a unit."""

import difflib
import itertools
import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from precog.judging.oracle import vocabulary as words
from precog.judging.oracle.kinds import units
from precog.judging.oracle.kinds.dates import NumberPair, with_years_only
from precog.judging.oracle.kinds.maths import Maths
from precog.judging.oracle.kinds.mentions import (
    Mention,
    are_listed,
    is_still_working,
    likeliest,
    mentions_in,
    result_part,
)
from precog.judging.oracle.kinds.number_words import with_digits
from precog.judging.oracle.kinds.numbers import Number, compare_numbers
from precog.judging.oracle.kinds.protocol import Context, Finding
from precog.judging.oracle.notation import UNSPACED
from precog.judging.oracle.statements import Form, Statement

_PERCENT = re.compile(r"(?i) ?(?:%|per ?cent\b|pour ?cent|por ?ciento|prozent|процент|퍼센트|パーセント)")
_COUNTED_THING = re.compile(r"(?:st|nd|rd|th)|[^\W\dA-Z_]{3,}(?: [^\W\dA-Z_]+)?|[^\x00-\u2fff]{1,4}")
_ORDINAL = re.compile("st|nd|rd|th")
_ENDS_AMOUNT = re.compile(rf"\W|$|{words.IS}|です|입니다|(?:in|for|of|on|at|each|per|an?|and|total|left|altogether)\b")
_SAME_WORD = 0.83  # a plural is as like its singular, and `metres` is less like `kilometres`
_ASKS_IN_SCALE = re.compile(r"(?i)\b(?:in|many) (?:thousand|million|billion)|[多几]少?[万亿]")
_CONVERSION_SLACK = Fraction(1, 100)  # people round what they convert


@dataclass(frozen=True)
class Quantity:
    """A number with Pint's `unit` if it has one, or else with the `noun` that follows it, as in `12 apples`."""

    number: Number
    is_percentage: bool = False
    unit: Any = None
    noun: str = ""

    @classmethod
    def read(cls, reference: str) -> "Quantity | None":
        """Return the reference as a quantity, or `None` if it is something else."""
        text = reference if re.search(r"\d", reference) else with_digits(reference)
        mentions = mentions_in(text.removeprefix("+"), Context(""))
        if not mentions or mentions[0].before or (number := mentions[0].number) is None:
            return None
        first = mentions[0]
        if re.fullmatch(r"\d+0'?s", text):
            return None  # a decade
        if not first.after and not first.currency:
            return cls(number)
        if _PERCENT.fullmatch(first.after):
            return cls(number, is_percentage=True)
        if len(mentions) > 1:
            total = _sum_of_parts(mentions)
            return cls(total[0], unit=total[1]) if total else None
        # In `2x` and `3n` the letter is a variable, whatever Pint knows it as.
        if re.fullmatch(r"[a-fi-knp-rt-z](?:\^.*)?| ?(?:\\?pi|π)", first.after):
            return None
        if first.currency or (unit := units.unit_named(first.after.strip())) is not None:
            return cls(number, unit=units.unit_named(first.currency) if first.currency else unit)
        return cls(number, noun=first.unit_text) if _COUNTED_THING.fullmatch(first.after.strip()) else None

    def compare(self, statement: Statement, context: Context) -> Finding:
        text = result_part(Statement(with_years_only(statement.text), statement.form), context)
        if statement.form is Form.PROSE and is_still_working(statement.text):
            return Finding.UNSURE
        if statement.form is not Form.PROSE and NumberPair.read(text.removesuffix(".")):
            return Finding.WRONG  # a range is no subtraction
        if statement.form is Form.ENCLOSED and re.fullmatch(r"\d+!", text):
            return self._compare_formula(text, statement, context)
        mentions = mentions_in(text, context)
        asserted = [mention for mention in mentions if not mention.is_denied]
        if mentions and not asserted:
            denies_it = any(mention.value == self.number.value for mention in mentions)
            return Finding.WRONG if denies_it else Finding.ABSENT
        amounts = [mention for mention in asserted if not mention.is_operand]
        opens_with_formula = asserted and asserted[0].is_operand and statement.form is not Form.PROSE
        if not amounts or opens_with_formula:
            return self._compare_formula(text, statement, context)
        if self.unit is not None and (total := _sum_of_parts(amounts)):
            return self._compare_measure(*total)
        candidates = likeliest(self._of_this_dimension(amounts), statement, context)
        for first, second in itertools.pairwise(amounts):
            if are_listed(first, second) and first.value != second.value and {first, second} & set(candidates):
                return self._compare_several(first, second, statement, context)
        findings = {self._compare_one(mention, context) for mention in candidates}
        if findings == {Finding.WRONG} and statement.form is Form.PROSE and self._is_passed_over(statement, context):
            return Finding.UNSURE
        return findings.pop() if len(findings) == 1 else Finding.UNSURE

    def _is_passed_over(self, statement: Statement, context: Context) -> bool:
        """Say whether the reference stands in the sentence's conclusion, though another number seemed the answer."""
        conclusion = re.split(words.THEREFORE, statement.text)[-1]
        for mention in mentions_in(conclusion, context):
            is_candidate = not (mention.is_operand or mention.is_denied or mention.is_a_circumstance)
            if is_candidate and self._compare_one(mention, context) is Finding.RIGHT:
                return True
        return False

    def _compare_formula(self, text: str, statement: Statement, context: Context) -> Finding:
        if not re.search(r"\d|\\[a-z]|[π∞]", text):
            return Finding.ABSENT
        if self.unit is not None or (statement.form is Form.PROSE and not re.search(r"[\\√π^]", text)):
            return Finding.UNSURE
        value = self.number.value
        exact = Maths(f"\\frac{{{value.numerator}}}{{{value.denominator}}}", self.number)
        return exact.compare(Statement(text, statement.form), context)

    def _of_this_dimension(self, mentions: list[Mention]) -> list[Mention]:
        if self.unit is None or len(mentions) == 1:
            return mentions
        measured = [
            mention for mention in mentions if (unit := _unit_of(mention)) and unit.is_compatible_with(self.unit)
        ]
        return measured or mentions

    def _compare_several(self, first: Mention, second: Mention, statement: Statement, context: Context) -> Finding:
        """Two answers to a question that has one are wrong, unless the second could be the first in another form."""
        findings = {self._compare_one(first, context), self._compare_one(second, context)}
        if len(findings) == 1:
            return findings.pop()
        joint = second.before[first.end :]
        have_one_unit = first.unit_text.split()[:1] == second.unit_text.split()[:1]
        are_bare = not re.sub(rf"{words.OR}|{words.AND}|{words.DOUBT}|\bto\b|\W", "", joint)
        is_offered = statement.form is not Form.PROSE or re.search(words.OR, joint)
        return Finding.WRONG if is_offered and (are_bare or have_one_unit) else Finding.UNSURE

    def _compare_one(self, mention: Mention, context: Context) -> Finding:
        assert mention.number is not None
        finding = self._compare_amount(mention.number, mention, context)
        return Finding.UNSURE if mention.is_a_bound and finding is Finding.RIGHT else finding

    def _compare_amount(self, given: Number, mention: Mention, context: Context) -> Finding:
        if self.unit is not None and (unit := _unit_of(mention)) is not None:
            return self._compare_measure(given, unit)
        if bool(_PERCENT.match(mention.after)) != self.is_percentage:
            return self._compare_with_percentage(given, context)
        if given.scale > 1 and self.number.scale == 1 and _ASKS_IN_SCALE.search(context.question):
            return compare_numbers(self.number, given.times(Fraction(1, given.scale)))
        finding = compare_numbers(self.number, given)
        if finding is Finding.WRONG and self._could_be_in_another_unit(given, mention):
            return Finding.UNSURE
        if finding is Finding.RIGHT and self._is_of_something_else(mention):
            return Finding.UNSURE
        return finding

    def _is_of_something_else(self, mention: Mention) -> bool:
        """Say whether the number is followed by other words than the reference's, such as a unit that Pint lacks."""
        expected = self.noun or str(self.unit or "")
        if not expected or _ORDINAL.fullmatch(expected) or _ENDS_AMOUNT.match(mention.unit_text):
            return False
        given = mention.unit_text.casefold()
        if re.match(f"[{UNSPACED}]", expected):
            return not given.startswith(expected)
        candidates = re.findall(r"\w+", given)[: len(expected.split()) + 1]  # an adjective may come first
        return not all(difflib.get_close_matches(word, candidates, 1, _SAME_WORD) for word in expected.split())

    def _could_be_in_another_unit(self, given: Number, mention: Mention) -> bool:
        """A bare reference of 0.5 may count dollars, which `50 cents` would give rightly."""
        return self.unit is None and given.value == 100 * self.number.value and mention.unit_text.startswith("cents")

    def _compare_measure(self, given: Number, unit: Any) -> Finding:
        if unit == self.unit:
            return compare_numbers(self.number, given)
        value = units.converted(given.value, unit, self.unit)
        if value is None:
            is_money = unit == units.unit_named("pound") and self.unit == units.unit_named("£")
            return compare_numbers(self.number, given) if is_money else Finding.WRONG
        if value == self.number.value:
            return Finding.RIGHT
        is_close = abs(value - self.number.value) <= _CONVERSION_SLACK * abs(self.number.value)
        return Finding.UNSURE if is_close else Finding.WRONG

    def _compare_with_percentage(self, given: Number, context: Context) -> Finding:
        """One side has a per cent sign. The other may be the same share, or the same figure without the sign."""
        factor = Fraction(100) if self.is_percentage else Fraction(1, 100)
        as_share = compare_numbers(self.number, given.times(factor))
        # A bare figure below one is a share, so `0.5` is not `0.5%` unless a percentage was asked for.
        if abs(given.value) < 1 and not re.search(r"(?i)per ?cent|%", context.question):
            return as_share
        return Finding.best([as_share, compare_numbers(self.number, given)])


def _unit_of(mention: Mention) -> Any | None:
    return units.unit_named(mention.currency) if mention.currency else units.leading_unit(mention.unit_text)


def _sum_of_parts(mentions: list[Mention]) -> tuple[Number, Any] | None:
    """Return `2 hours and 30 minutes` as one number in the last unit, or `None` if the numbers are not such parts."""
    if len(mentions) < 2:
        return None
    found = [units.unit_named(re.sub(r",? and$|,$", "", mention.unit_text)) for mention in mentions[:-1]]
    found.append(units.leading_unit(mentions[-1].unit_text))
    if any(unit is None for unit in found) or len(set(found)) < len(found):
        return None
    total = Fraction(0)
    for mention, unit in zip(mentions, found, strict=True):
        value = None if mention.value is None else units.converted(mention.value, unit, found[-1])
        if value is None:
            return None
        total += value
    return Number(total), found[-1]
