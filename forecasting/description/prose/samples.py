"""Set a description's sample items apart from its prose, so that what an item says is not taken for a fact."""

import re
from string import ascii_lowercase

from precog.forecasting.description.prose import english

_FENCE = re.compile(r"^[ \t]*(?:```|~~~)(?P<kind>[^\n`]*)\n(?P<item>.*?)^[ \t]*(?:```|~~~)", re.MULTILINE | re.DOTALL)
_NO_ITEM_KINDS = ("bibtex", "bib", "bash", "sh", "shell", "console")
_HOW_TO_RUN = re.compile(r"pip install|git clone|conda |load_dataset|^python3? |@(?:article|inproceedings|misc)", re.M)

_NOUN = r"(?: (?:item|question|problem|input|prompt|task|ticket|puzzle|row|instance))"
_INTRODUCTION = (
    rf"(?:(?:here is|here's) )?(?:an? |one |two |for )?(?:example{_NOUN}?|sample(?!: \d)"
    rf"|(?:sample|typical|representative){_NOUN})"
    r"(?: (?:is|reads|follows|from the \w+(?: set)?))?(?: \d)?(?: \([^()\n]{1,30}\))?"
    rf"|for instance|here(?: is|'s) one|(?:(?:an?|each|one){_NOUN} "
    r"|(?:items|questions|they) )?(?:looks? )?like (?:this|so)"
)
# `Examples: three in the prompt` and `Question: what the model is asked` are fields of a description, and no items.
_WEAK_INTRODUCTION = rf"(?:examples|samples|(?:example|sample){_NOUN}s|e\.g\.|such as)(?=:\s*\n)"
_INTRODUCED = re.compile(
    rf"(?:(?:\*\*)?\b(?:{_INTRODUCTION}|{_WEAK_INTRODUCTION})(?:\*\*)?:(?:\*\*)?|^#+ *(?:example|sample){_NOUN}?s? *$"
    r"|(?=\bQ\d?: |^[ \t]*(?:question|problem): [^\n]{1,2000}\?\s*\n))"
    r"\s*(?P<item>[^\0\s].*?)(?=\n\s*\n(?!\s*(?:\(?[A-J][.)]|answer:|Q\d?:))|\0|\Z)",
    re.IGNORECASE | re.DOTALL | re.MULTILINE,
)
_WITH_LETTERED_LINES = re.compile(
    r"^(?P<item>[^\n\0]*[?？][ \t]*\n+(?:[ \t]*\(?[A-Ja-j][.)][^\n]*(?:\n|\Z)){2,}(?:Answer:[^\n]*)?)", re.MULTILINE
)
_QUOTATION = re.compile(
    r"""(?P<cue>,? \(?(?:such as|like|e\.g\.,?|for (?:example|instance),?) )?"""
    r"""(?<!\w)(?P<item>"[^"]{1,3000}"|“[^”]{1,3000}”|«[^»]{1,3000}»|「[^」]{1,3000}」|„[^“”]{1,3000}[“”])"""
)
# With these words, a text has come back from a sample to describing the task.
_BACK_TO_PROSE = re.compile(
    r"""(?:(?<=[.?!。？"”»)\d]) |\n)"""
    r"""(?=(?:We (?:report|score|measure|use|evaluate|run|grade|check)|The models? |Models """
    r"|(?:The )?(?:[Mm]etric|[Ss]cor(?:e|es|ed|ing))\b|Accuracy\b|Exact.match|\w+-shot\b|Answers are"
    r"|There are \d+ items))"
)
_SENTENCE = re.compile(r"(?:[^.?!。？！\n\0]|[.?!](?=\S))+[.?!。？！]*")
_OPTION_LETTER = re.compile(r"(?<![^\s(\"])([A-Za-z])[.):、]")
_OPTION_FIELD = re.compile(r""""(?:options|choices|candidates)": ?\[((?:\s*"[^"]*",?)+)\s*\]""")
# Where an item stood, until the prose is joined again.
_GAP = "\0"
# With fewer words than this beside it, a sample item is all that there is to read.
_FEWEST_WORDS_OF_PROSE = 3
# A shorter quotation in English is a term or a label.
_FEWEST_QUOTED_WORDS = 6
_TOKENS_IN_A_WORD = 1.3
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff]")


def split_samples(text: str) -> tuple[str, list[str]]:
    """Return a text's prose, and its sample items in any language.

    An item is fenced, quoted, introduced by words such as `Example:`, or written in another language than the prose.
    """
    samples: list[str] = []

    def taken(item: str) -> str:
        samples.append(item.strip())
        return _GAP

    def fenced(found: re.Match[str]) -> str:
        is_no_item = found["kind"].strip().lower() in _NO_ITEM_KINDS or _HOW_TO_RUN.search(found["item"])
        return _GAP if is_no_item else taken(found["item"])

    def introduced(found: re.Match[str]) -> str:
        item, *prose = _BACK_TO_PROSE.split(found["item"], maxsplit=1)
        return " ".join([taken(item), *prose])

    def quoted(found: re.Match[str]) -> str:
        item = found["item"]
        # A name in quotation marks may be long too, but it is neither offered as an example nor a sentence.
        is_offered = found["cue"] or item[-2] in ".?!" or found.string.endswith(": ", 0, found.start())
        is_item = (is_offered and len(item.split()) >= _FEWEST_QUOTED_WORDS) or english.is_foreign(item.lower())
        # A description may quote the instruction in its prompt, which does say how the model is run.
        is_instruction = re.search(r"step by step|answer with|respond with", item, re.IGNORECASE)
        return taken(item[1:-1]) if is_item and not is_instruction else found[0]

    def foreign(found: re.Match[str]) -> str:
        sentence = found[0]
        if not english.is_foreign(sentence.lower()):
            return sentence
        lead, colon, item = sentence.partition(":")
        if colon and lead.isascii() and not english.is_foreign(lead.lower()):
            return f"{lead}.{taken(item)}"
        return sentence if english.describes_a_task(sentence.lower()) else taken(sentence)

    prose = _FENCE.sub(fenced, text.replace(_GAP, " "))
    prose = _WITH_LETTERED_LINES.sub(introduced, _INTRODUCED.sub(introduced, prose))
    prose = _SENTENCE.sub(foreign, _QUOTATION.sub(quoted, prose))
    prose = re.sub(rf"\b(?:{_INTRODUCTION}):\s*{_GAP}", "", prose, flags=re.IGNORECASE)
    prose = re.sub(rf"{_GAP}(?=[.,;])", "", prose).replace(_GAP, " ")
    words = english.WORD.findall(prose)
    is_description = english.describes_a_task(prose.lower()) or english.has_enough_english(prose.lower())
    is_all_english = not english.is_foreign(" ".join(samples).lower())
    if len(words) < _FEWEST_WORDS_OF_PROSE or not (is_description or is_all_english):
        return text, []
    return prose, samples


def options_in(samples: list[str]) -> int | None:
    """Return the number of lettered or listed options that the first sample with any has."""
    for sample in samples:
        count = 0
        for letter in _OPTION_LETTER.findall(sample):
            if ascii_lowercase[count:].startswith(letter.lower()):
                count += 1
        if listed := _OPTION_FIELD.search(sample):
            count = listed[1].count('"') // 2
        if count > 1:
            return count
    return None


def tokens_in(samples: list[str]) -> int:
    """Return about how many tokens the longest sample has."""
    lengths = [len(_UNSPACED.findall(sample)) + _TOKENS_IN_A_WORD * len(sample.split()) for sample in samples]
    return round(max(lengths, default=0))
