"""References that are a name or another short text."""

import difflib
import re
import unicodedata
from dataclasses import dataclass

from precog.judging.oracle import vocabulary as words
from precog.judging.oracle.kinds.protocol import Context, Finding, is_denied
from precog.judging.oracle.notation import SPACED_LETTER, UNSPACED
from precog.judging.oracle.statements import Form, Statement

# A sign at the end of a word belongs to it: `O+` is not `O-`, and `C#` is not `C`.
_WORD = re.compile(rf"[{UNSPACED}]|(?:{SPACED_LETTER}|\d|[\u0300-\u036f\u0900-\u0963])+(?:[+#]+|-(?![\w-]))?")
_ARTICLES = frozenset("the a an le la les l el los las il der die das".split())
_TITLES = frozenset("mount mt lake river ocean sea city planet dr mr mrs ms sir king queen president saint st".split())
_LEADS_TO_ANSWER = re.compile(
    rf"""(?x)(?: ^ | [:—"“«「] | \ - | {words.IS} | {words.BUT} | {words.THEREFORE}
    | (?i:\b(?:by|in|on|at|called|named|as|say|think|choose|par|por|von|de)) )
    (?i: \W | \b(?:\w+ly|the|an?|le|la|les|l|el|los|las|il|der|die|das|of\ course|{"|".join(_TITLES)})\b )* $"""
)
_ASIDE = re.compile(
    rf"(?:{words.BECAUSE}(?<!known as)(?<!to as)"
    r"|(?i:\b(?:than|near|(?:many|some|most) (?:people )?(?:think|assume|believe))\b))[^,;]*"
    r"| \([^()]*\)"
)
_PREPOSITION = re.compile(r"\b(?:of|to|from|with|for|and|like|after|before|around|about|between|beside)(?: the)? $")
_PREDICATED_NAME = re.compile(r"\b(?:is|was) (?:the )?\W{0,2}([A-Z]\w+(?: [A-Z]\w+){0,3})\W{0,2}(?:[.,!]|$)")
_LONGEST_NAME = 5  # words; a longer reference is free text, which has many right wordings
_LONGEST_TERM = 2  # the same, for words that are no proper name
_SIMILAR_SPELLING = 0.8


@dataclass(frozen=True)
class Name:
    """A reference to be matched word for word. `key` is its words without case, accents or articles."""

    written: str
    key: tuple[str, ...]

    @classmethod
    def read(cls, reference: str) -> "Name":
        """Any text can be read as a name."""
        return cls(reference, _key(reference))

    def compare(self, statement: Statement, context: Context) -> Finding:
        text = statement.text
        if not self.key:
            return Finding.RIGHT if text.strip(" .") == self.written else Finding.UNSURE
        if "".join(_key(text)) == "".join(self.key):
            return Finding.RIGHT
        main_clauses = text if _ASIDE.search(self.written) else _ASIDE.sub("", text)
        findings = [
            self._compare_mention(main_clauses[:start], main_clauses[end:], context)
            for start, end in self._places_in(main_clauses)
        ]
        if findings:
            return Finding.best(findings)
        if not self._is_free_text() and self._is_a_namesake(text):
            return Finding.WRONG
        if self._is_free_text() or self._resembles(text):
            return Finding.UNSURE
        is_whole_answer = statement.form is not Form.PROSE and len(_key(main_clauses)) <= 2 * _LONGEST_NAME
        return Finding.WRONG if is_whole_answer or not self._resembles(context.reply) else Finding.ABSENT

    def _places_in(self, text: str) -> list[tuple[int, int]]:
        found = [word for word in _WORD.finditer(text) if _folded(word[0]) not in _ARTICLES or word[0] == self.written]
        keys = tuple(_folded(word[0]) for word in found)
        size = len(self.key)
        starts = [start for start in range(len(keys)) if keys[start : start + size] == self.key]
        return [(found[start].start(), found[start + size - 1].end()) for start in starts]

    def _compare_mention(self, before: str, after: str, context: Context) -> Finding:
        """The sentence holds the reference's words. Decide whether it gives them as its one answer."""
        if is_denied(before, after) or re.match(rf" (?:{words.IS} )?(?:{words.NOT}|wrong|incorrect)", after):
            return Finding.WRONG
        if re.match(rf",? ?{words.OR}", after) or re.search(rf"{words.OR}(?: {words.DOUBT})?(?: the)? ?$", before):
            # After a comma, `or` may give another name for the same thing.
            return Finding.UNSURE if after.startswith(",") else Finding.WRONG
        clause = re.split(rf"[,;]|{words.BUT}", before)[-1]
        if _goes_on(after) or re.search(rf"{words.NOT}|{words.DOUBT}", clause):
            return Finding.UNSURE
        if _follows_another_answer(before, clause):
            return Finding.UNSURE
        if re.search(rf"\w|[{UNSPACED}]", clause) and _LEADS_TO_ANSWER.search(clause):
            return Finding.RIGHT
        # As the subject or the object of a sentence, it is the answer unless the reply says that another thing is.
        is_object = re.search(r"\b[a-z]+ $", clause) and not _PREPOSITION.search(clause) and not after.strip(" .!")
        if not is_object and not _LEADS_TO_ANSWER.search(clause):
            return Finding.UNSURE
        rivals = [name for name in _PREDICATED_NAME.findall(context.reply) if not self._resembles(name)]
        is_alone = not re.search(r"\w", before + after)
        return Finding.UNSURE if rivals and not is_alone else Finding.RIGHT

    def _is_a_namesake(self, text: str) -> bool:
        """Say whether the text has the name with another last word, as `Apollo 13` has for `Apollo 11`."""
        stem, _, last = self.written.rpartition(" ")
        found = re.search(rf"\b{re.escape(stem)} (\w+)(?:[.!,]|$)", text) if stem else None
        if not found or _folded(found[1]) in _TITLES or self.key[-1] in _TITLES or stem.lower() in _ARTICLES:
            return False
        if re.fullmatch(r"[\dIVX]+", last):
            return last.isdigit() == found[1].isdigit()
        return last.islower() == found[1].islower() and not self.read(last)._resembles(found[1])

    def _is_free_text(self) -> bool:
        is_proper = self.written[1:] != self.written[1:].lower()
        words_in_it = len(self.key) / 2 if re.search(f"[{UNSPACED}]", self.written) else len(self.key)
        return words_in_it > (_LONGEST_NAME if is_proper else _LONGEST_TERM)

    def _resembles(self, text: str) -> bool:
        """Say whether the text may hold a part, an abbreviation, another spelling or a translation of the name."""
        given = _key(text)
        if not given or _script(self.written) not in map(_script, given):
            return True
        telling = [word for word in self.key if word not in _TITLES and (len(word) > 2 or len(self.key) == 1)]
        if self.key[0].isdigit() and self.key[0] in given:
            return True  # the same number, with a unit or an era in other words
        if re.search(f"[{UNSPACED}]", self.written):
            return "".join(self.key) in "".join(given) or "".join(given) in "".join(self.key)
        if any(difflib.get_close_matches(word, set(given), 1, _SIMILAR_SPELLING) for word in telling):
            return True
        if len(self.key) > 1 and _initials(self.written) in given:
            return True
        if self.written.islower() and re.fullmatch(r"[A-Z][A-Z\d]+\.?", text):
            return True  # a symbol or a formula, such as CO2
        is_abbreviation = self.written.isupper() and self.written.isalpha() and len(self.written) > 1
        return is_abbreviation and self.key[0][:2] in _initials(text) + " " + "".join(word[0] for word in given)


def _goes_on(after: str) -> bool:
    """Say whether a name is only the start of a longer name, or of a list."""
    if re.match(r"[\u3400-\u9fffの]", after):
        return not re.match("[是为為市]", after)
    if re.match(rf"'s\b|-\w| {words.AND} (?:the )?[A-Z]", after):
        return True
    next_word = re.match(r" ([A-Z]\w*|\d+)", after)
    return bool(next_word and _folded(next_word[1]) not in _TITLES)


def _follows_another_answer(before: str, clause: str) -> bool:
    """In `it is Lyon, in France` and `Lyon, Paris` the answer has been given already."""
    earlier = before.removesuffix(clause)
    if re.search(rf"{words.NOT}|{words.BUT}", before) or re.search(words.IS, clause):
        return False
    if re.match(r"(?i)(?:yes|no|well|sure|so|therefore|thus|hence|\w+ly),", earlier):
        return False
    return bool(re.search(rf"(?:^|{words.IS} )(?:the )?[A-Z]\w+(?: [A-Z]\w+)*, ?$", earlier))


def _folded(word: str) -> str:
    decomposed = unicodedata.normalize("NFD", word.casefold())
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", decomposed))


def _key(text: str) -> tuple[str, ...]:
    text = re.sub(r"\b((?:[A-Z]\.){2,})", lambda dotted: dotted[1].replace(".", ""), text).replace("&", " and ")
    text = re.sub(r"\b([ABO])[- ](?i:(positive)|negative)", lambda group: group[1] + ("+" if group[2] else "-"), text)
    every_word = tuple(_folded(word) for word in _WORD.findall(text))
    return tuple(word for word in every_word if word not in _ARTICLES) or every_word


def _initials(text: str) -> str:
    return "".join(re.findall(r"\b[A-Z]", text)).lower()


def _script(text: str) -> str:
    letter = next((character for character in text if character.isalpha()), "a")
    return unicodedata.name(letter, "").partition(" ")[0]
