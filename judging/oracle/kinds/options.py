"""References that are an option's letter, or a set of them."""

import re
import string
from collections.abc import Sequence
from dataclasses import dataclass

from precog.judging.oracle import vocabulary as words
from precog.judging.oracle.kinds.protocol import Context, Finding, Reference, is_denied
from precog.judging.oracle.kinds.quantities import Quantity
from precog.judging.oracle.notation import SPACED_LETTER, UNSPACED, undecorated
from precog.judging.oracle.statements import Form, Statement

_USUAL_LETTERS = string.ascii_uppercase[:10]
_OPTION = words.any_word("options? choices? letter opción opção opzione вариант", "选项 選択肢")
_WORD_START = rf"(?<!{SPACED_LETTER})(?<![\d'°\\^_-])(?<!\w\.)"
_WORD_END = rf"(?!{SPACED_LETTER}|[\d'#+^_]|-\w|\.\w|\ ?=)"
# `A` and `I` are words too, so before another word they are options only if that word is one of these.
_LINKS = r"(?:is|was|would|seems|fits|because|since|as|or|and|et|und|y|est|ist|es|only)\b"
_LETTER = re.compile(
    rf"""(?x)
      {_OPTION} \ ?\(? (?P<named>[A-Z1-9]|[a-z](?!\ [a-z]{{3}})) {_WORD_END} \)?
    | (?<!\w) [(\[] (?P<bracketed>[A-Za-z]) [)\]]
    | {_WORD_START} (?P<bare> [B-HJ-Z] | [AI] (?!\ (?!{_LINKS})[a-z\d]) ) {_WORD_END} \)?
    """
)
_JOINT = re.compile(rf"[ ,、/&+;]*(?:(?P<either>{words.OR})|{words.AND})?(?: {words.DOUBT})? ?")
_FILLER = re.compile(
    rf"(?i)(?:\W|\b(?:\w+ly|the|both|either|therefore|thus|then|still|indeed|most|la|le|el|die)\b|{words.IS})*"
)
_ENDORSED = re.compile(
    r"(?i)[^,;.]{0,40}?(?:\b(?:is|are) (?:\w+ly )?(?:both )?(?:the )?(?:only )?(?:correct|right|best|true|answer)"
    r"|\bfits\b|正确|が正解|가 정답)"
)
_REJECTED = re.compile(
    r"(?i)[^,;.]{0,40}?(?:\b(?:wrong|incorrect|false|trap|out|not|fails?|eliminated)\b|n't\b|错误|不对)"
)
_CHOOSING = re.compile(
    rf"(?i)(?:{words.IS}|{words.THEREFORE}|\b(?:leaves|leaving|go with|say|choose|pick|select)|选)\W*$"
)
_ENDS_CLAUSE = re.compile(rf"\W*$|[,:;(]| ?[(-]| {words.BECAUSE}|[{UNSPACED}]")
_ENDS_HEADING = re.compile(r"\W*$| ?[.:)-]")
# In `B) iron and C) tin` each letter comes with its text.
_FURTHER_OPTION = re.compile(rf"(?:,|{words.AND}|{words.OR}) (?:\(([A-Z])\)|([A-Z])[).]|([A-Z]) \()(?! is\b)")
_HEDGE = "?"  # it joins the letters of `A or B`, which then equal no reference


@dataclass(frozen=True)
class _Run:
    """Letters that are named together, as in `A, B and D`, and their place in a sentence."""

    letters: frozenset[str]
    start: int
    end: int


@dataclass(frozen=True)
class OptionLetters:
    """The letters of the right options. `texts` holds each option's own text as a reference, where they are known."""

    letters: frozenset[str]
    texts: Sequence[Sequence[Reference]] = ()

    @classmethod
    def read(cls, reference: str, texts: Sequence[Sequence[Reference]] = ()) -> "OptionLetters | None":
        """Return the reference as a set of options, or `None` if it is something else."""
        allowed = string.ascii_uppercase[: len(texts) or None]
        letters = _only_letters(reference.upper() if texts or "(" in reference else reference, len(texts))
        return cls(letters, texts) if letters and letters <= set(allowed) else None

    def compare(self, statement: Statement, context: Context) -> Finding:
        # Where the options are themselves letters, such as x, y and z, a small letter means the text.
        is_small_letter = re.fullmatch(r"[a-z]\.?", statement.text)
        if is_small_letter and (chosen := self._by_text(statement, context)):
            return Finding.of(chosen == self.letters)
        if chosen := self._by_letter(statement, context):
            return Finding.of(chosen == self.letters)
        if chosen := self._by_text(statement, context) or self._by_number(statement):
            return Finding.of(chosen == self.letters)
        if statement.form is not Form.PROSE and re.fullmatch(r"[A-Z][-+#]+\.?", statement.text):
            return Finding.WRONG  # the letter was a grade, a blood group or a language
        right = [found for found in _LETTER.finditer(statement.text) if {_letter(found)} == self.letters]
        if right and all(_is_rejected(found, statement.text) for found in right) and statement.form is not Form.PROSE:
            return Finding.WRONG
        return Finding.ABSENT

    def _by_letter(self, statement: Statement, context: Context) -> frozenset[str]:
        text = statement.text
        is_one_letter = len(text.strip("(). ")) == 1
        letters = _only_letters(text.upper() if is_one_letter else text, len(self.texts))
        if letters and (is_one_letter or statement.form is not Form.PROSE or text == undecorated(context.reply)):
            return letters
        for run in self._runs_in(text):
            before = text[: run.start]
            after = text[run.end :]
            if is_denied(before, after) or re.search(words.DOUBT, re.sub("(?i)either", "", before)):
                continue
            opens = _FILLER.fullmatch(before)
            if opens and statement.form is not Form.PROSE:
                return run.letters | {"".join(groups) for groups in _FURTHER_OPTION.findall(after)}
            is_heading = opens and (text[: run.end].endswith(")") or _ENDS_HEADING.match(after))
            is_dismissed = re.match(rf" {words.IS}", after) and _REJECTED.match(after)
            if is_heading and not is_dismissed and not _goes_through_options(context.reply):
                return run.letters
            is_chosen = _ENDORSED.match(after) or (_CHOOSING.search(before) and _ENDS_CLAUSE.match(after))
            if is_chosen and not _REJECTED.match(after):
                return run.letters
        return frozenset()

    def _runs_in(self, text: str) -> list[_Run]:
        runs: list[_Run] = []
        allowed = string.ascii_uppercase[: len(self.texts) or None]
        for found in _LETTER.finditer(text):
            if _letter(found) not in allowed:
                continue
            run = _Run(frozenset(_letter(found)), found.start(), found.end())
            joint = _JOINT.fullmatch(text, runs[-1].end, run.start) if runs else None
            # In `A, and B is a trap` the second letter begins a clause of its own.
            if joint and not (_REJECTED.match(text, run.end) and "," in joint[0]):
                earlier = runs.pop()
                hedge = {_HEDGE} if joint["either"] else set()
                run = _Run(earlier.letters | run.letters | hedge, earlier.start, run.end)
            runs.append(run)
        return runs

    def _by_text(self, statement: Statement, context: Context) -> frozenset[str]:
        findings = {
            letter: Finding.best(reference.compare(statement, context) for reference in references)
            for letter, references in zip(string.ascii_uppercase, self.texts, strict=False)
        }
        named = frozenset(letter for letter, finding in findings.items() if finding is Finding.RIGHT)
        return named if len(named) == 1 == len(self.letters) else frozenset()

    def _by_number(self, statement: Statement) -> frozenset[str]:
        """Options may be numbered where the reference is a letter. A number in a box is more likely a value."""
        found = re.fullmatch(r"\(?([1-9])\)?\.?", statement.text)
        is_a_value = statement.form is Form.ENCLOSED or any(map(_is_numeric, self.texts))
        if not found or is_a_value or (statement.form is not Form.PROSE and not self.texts):
            return frozenset()
        return frozenset(string.ascii_uppercase[int(found[1]) - 1])


def _is_numeric(references: Sequence[Reference]) -> bool:
    return any(isinstance(reference, Quantity) for reference in references)


def _letter(found: re.Match[str]) -> str:
    label = found["named"] or found["bracketed"] or found["bare"]
    return string.ascii_uppercase[int(label) - 1] if label.isdigit() else label.upper()


def _is_rejected(found: re.Match[str], text: str) -> bool:
    return is_denied(text[: found.start()], text[found.end() :])


def _only_letters(text: str, options: int) -> frozenset[str]:
    """Return the letters of a text that holds nothing else, such as `B`, `(A), (C)` or `BD`."""
    parts = re.split(r"(?:[\s,;、&()\[\]{}'\"。]|\.$|\band\b|\bAND\b|和)+", text)
    joined = "".join(parts)
    if not re.fullmatch("[A-Z]+", joined) or len(set(joined)) < len(joined):
        return frozenset()
    # Letters that are run together are options only if they are in order: `BD` is two options, and `DNA` is not.
    possible = string.ascii_uppercase[:options] or _USUAL_LETTERS
    is_word = any(len(part) > 1 for part in parts) and (list(joined) != sorted(joined) or set(joined) - set(possible))
    return frozenset() if is_word else frozenset(joined)


def _goes_through_options(reply: str) -> bool:
    """Say whether several lines of the reply open with different options, so that none of them is its choice."""
    openings = re.findall(r"(?m)^\W{0,5}(?i:option ?)?\(?([A-Z]|(?<=[a-z ])\d)\W{0,2}[.:)]", reply)
    return len(set(openings)) > 1
