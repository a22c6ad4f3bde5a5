"""References that are an option's letter, or a set of them."""

import re
import string
from collections.abc import Sequence
from dataclasses import dataclass

from precog.judging.oracle import vocabulary as words
from precog.judging.oracle.kinds import Context, Finding, Reference, is_denied
from precog.judging.oracle.notation import SPACED_LETTER
from precog.judging.oracle.statements import Form, Statement

_USUAL_LETTERS = string.ascii_uppercase[:10]
_OPTION = words.any_word("options? choices? letter opción opção opzione вариант", "选项 選択肢")
_ALONE = rf"(?<!{SPACED_LETTER})(?<![\d'°\\^_-])(?<!\w\.)", rf"(?!{SPACED_LETTER}|[\d'#+^_]|-\w|\.\w|\ ?=)"
_LINKS = r"(?:is|was|would|seems|fits|because|since|as|or|and|et|und|y|est|ist|es|only)\b"
_LETTER = re.compile(
    rf"""(?x)
      {_OPTION.replace(" ", "[ ]")} \ ?\(? (?P<named>[A-Z1-9]|[a-z](?!\ [a-z]{{3}})) {_ALONE[1]} \)?
    | (?<!\w) [(\[] (?P<bracketed>[A-Za-z]) [)\]]
    | {_ALONE[0]} (?P<bare> [B-HJ-Z] | [AI] (?!\ (?!{_LINKS})[a-z\d]) ) {_ALONE[1]} \)?    # `A` and `I` are words too
    """
)
_JOINT = re.compile(rf"[ ,、/&+;]*(?:(?P<either>{words.OR})|{words.AND})?(?: {words.DOUBT})? ?")
_FILLER = re.compile(
    rf"(?i)(?:\W|\b(?:\w+ly|the|both|either|therefore|thus|then|still|indeed|most|la|le|el|die)\b|{words.IS})*"
)
_ENDORSED = re.compile(
    rf"(?i)[^,;.]{{0,40}}?(?:\b(?:is|are) (?:\w+ly )?(?:both )?(?:the )?(?:only )?(?:correct|right|best|true|answer)"
    r"|\bfits\b|正确|が正解|가 정답)"
)
_REJECTED = re.compile(
    r"(?i)[^,;.]{0,40}?(?:\b(?:wrong|incorrect|false|trap|out|not|fails?|eliminated)\b|n't\b|错误|不对)"
)
_CHOOSING = re.compile(
    rf"(?i)(?:{words.IS}|{words.THEREFORE}|\b(?:leaves|leaving|go with|say|choose|pick|select)|选)\W*$"
)


@dataclass(frozen=True)
class Options:
    """The letters of the right options. `texts` holds each option's own text as a reference, where they are known."""

    letters: frozenset[str]
    texts: Sequence[Sequence[Reference]] = ()

    @classmethod
    def read(cls, reference: str, texts: Sequence[Sequence[Reference]] = ()) -> "Options | None":
        """Return the reference as a set of options, or `None` if it is something else."""
        allowed = string.ascii_uppercase[: len(texts) or None]
        letters = _only_letters(reference.upper() if texts or "(" in reference else reference, len(texts))
        return cls(letters, texts) if letters and letters <= set(allowed) else None

    def compare(self, statement: Statement, context: Context) -> Finding:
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
        is_whole_answer = statement.form is not Form.PROSE or len(text) >= len(context.reply.strip()) - len("**.**")
        lone = _only_letters(text.upper() if len(text.strip("(). ")) == 1 else text, len(self.texts))
        if lone and (is_whole_answer or len(lone) == 1):
            return lone
        for letters, start, end in self._lists_in(text):
            before = text[:start]
            after = text[end:]
            if is_denied(before, after) or re.search(words.DOUBT, re.sub("(?i)either", "", before)):
                continue
            opens = _FILLER.fullmatch(before)
            if opens and statement.form is not Form.PROSE:
                return letters | self._listed_with_texts(after, letters)
            if _REJECTED.match(after) and not re.match(r"[.:)]", text[end - 1 :].lstrip(string.ascii_letters + "12")):
                continue
            is_heading = opens and re.match(
                r"\W*$|\s?[.:)\n-]", text[end - 1 :].lstrip(string.ascii_letters + "123456789")
            )
            if is_heading and not _goes_through_options(context.reply):
                return letters
            if _ENDORSED.match(after) or (
                _CHOOSING.search(before) and re.match(rf"\W*$|[,:;(]| ?[(-]| {words.BECAUSE}|[^\x00-\u2fff]", after)
            ):
                return letters
        return frozenset()

    def _lists_in(self, text: str) -> list[tuple[frozenset[str], int, int]]:
        """Return each run of letters such as `A, B and D`, with where it starts and ends."""
        lists: list[tuple[frozenset[str], int, int]] = []
        allowed = string.ascii_uppercase[: len(self.texts) or None]
        for found in _LETTER.finditer(text):
            if _letter(found) not in allowed:
                continue
            letters = frozenset(_letter(found))
            joint = _JOINT.fullmatch(text, lists[-1][2], found.start()) if lists else None
            # In `A, and B is a trap` the second letter begins a clause of its own.
            if joint and not (_REJECTED.match(text, found.end()) and "," in joint[0]):
                earlier, start, _ = lists.pop()
                # Offering a choice of options is no answer, even where both are right.
                lists.append((earlier | letters | set("?" if joint["either"] else ""), start, found.end()))
            else:
                lists.append((letters, found.start(), found.end()))
        return lists

    def _listed_with_texts(self, after: str, first: frozenset[str]) -> frozenset[str]:
        """Return the further letters of an answer such as `B) iron and C) tin`."""
        further = re.findall(rf"(?:,|{words.AND}|{words.OR}) (?:\(([A-Z])\)|([A-Z])[).]|([A-Z]) \()(?! is\b)", after)
        return frozenset("".join(groups) for groups in further)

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
    return any(hasattr(reference, "number") for reference in references)


def _letter(found: re.Match[str]) -> str:
    label = found["named"] or found["bracketed"] or found["bare"]
    return string.ascii_uppercase[int(label) - 1] if label.isdigit() else label.upper()


def _is_rejected(found: re.Match[str], text: str) -> bool:
    return is_denied(text[: found.start()], text[found.end() :])


def _only_letters(text: str, options: int) -> frozenset[str]:
    """Return the letters of a text that holds nothing else, such as `B`, `(A), (C)` or `BD`."""
    parts = re.split(rf"(?:[\s,;、&()\[\]{{}}'\"。]|\.$|\band\b|\bAND\b|和)+", text)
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
