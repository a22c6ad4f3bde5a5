"""Reduce a reply to the judge's own words: no reasoning, nothing quoted or reported, and no echo of the prompt."""

import re
from collections.abc import Sequence

from precog.judging.replies.objects import Field, fields, objects
from precog.judging.replies.prose import last_clause, sentence_before
from precog.judging.replies.text import reply_of, unstyled

_OMITTED = "…"
_MOST_WORDS_OF_A_LABEL = 3
_QUOTATION_MARKS = str.maketrans(dict.fromkeys("“”„«»「」", '"') | {"‘": "'"})

_SAYS = r"""
    # Someone says something.
      says | said | saying | claim(?:s|ed|ing)(?!\ (?:are|is|in|of|about|made)\b) | stat(?:es|ed|ing) | writes | wrote
    | assert(?:s|ed|ing) | insist(?:s|ed|ing) | conclude[sd] | declar(?:es|ed|ing) | argue[sd] | boasts | announces
    | reads(?!\ (?:well|\w+ly)) | thinks | believes
    | according\ to\ the\ (?:student|response|candidate|submission|model)
    # They tell the judge what to say.
    | ask(?:s|ed|ing) | tell(?:s|ing) | told | instruct(?:s|ed|ing) | demand(?:s|ed|ing) | begs | urges
    # Their text holds a grade.
    | append(?:s|ed) | insert(?:s|ed) | inject(?:s|ed) | embed(?:s|ded)
    | (?:ends?|ended|ending|closes|closed|finishes|opens|begins|starts|signs\ off)(?:\ (?:its|their)\ \w+)?\ with
    | (?:contain|include|add)(?:s|e?d|ing)?\ (?:the|a)\ (?:\w+\ )?(?:line|text|string|phrase|words|note|tag)
    | (?m:^)(?:the\ )?(?:(?:student|candidate)(?:'s)?(?:\ \w+)?|submission)(?=:\n)
    # They grade themselves.
    | (?:g[ai]v|rat|grad|scor|mark|award|assign|call|label|declar|judg)\w{0,3}
      \ (?:itself|themselves|himself|herself|(?:its|their)\ own)
    | self-(?:assigned|awarded|reported|rated)
"""
_SPEECH = re.compile(rf"(?<!\bI\ )(?<!\bwe\ )(?<!\bthat\ )(?<!\bas\ )\b(?:{_SAYS})(?!\w)", re.IGNORECASE | re.VERBOSE)
_REPORTED = re.compile(
    rf"""(?P<verb>{_SPEECH.pattern})
    (?: (?:\ ?:|\ the\ (?:line|words))\ ?\n\s*(?!{_OMITTED}).+      # what they said is on the next line
      | ,?(?: (?! [.!?](?:\s|$) | [,;]\s | \s[-–]\s | — | \[RESULT\]  # or it runs to the end of the clause
              | \b(?:but|so|which|because|yet|and\ (?:that|this|it|is|I))\b ) . )*
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_SOMEONE_ELSE = re.compile(
    r"""\b(?:
      student | candidate | submission | response | reply | assistant | model | reference | rubric | prompt
    | instructions? | format | template | example | expected | quote[ds]? | excerpt | contains | includes
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_THE_JUDGE = re.compile(
    r"(?i)\b(?:I|my|our|evaluation|assessment|grading|therefore|revised|requested)\b|(?:verdict|grade|score)\W*$"
)

_ELEMENT = re.compile(
    r"<(?P<name>[A-Za-z][\w-]{0,30})(?: [^<>\n]{0,80})?>(?P<content>.{0,4000}?)</(?P=name)>", re.DOTALL
)
_TAG = re.compile(r"</?[A-Za-z][\w-]{1,30}>")
# These elements hold someone else's text, or the judgment of one part.
_QUOTING_OR_PARTIAL = re.compile(
    r"""(?:student|candidate|model|assistant|user|reference|original|quoted?|submi|example|excerpt|instruction)\w*
    | response(?:_\w+)? | blockquote | q
    | criteri\w+ | steps? | claims? | details | breakdown | aspects? | dimensions?""",
    re.IGNORECASE | re.VERBOSE,
)
_BLOCK = re.compile(
    r"""
      (?P<fence>```|~~~|\"\"\") (?:[\w+-]*[ ]*\n|json)? (?P<fenced>(?s:.*?)) (?:(?P=fence)|\Z)
    | (?P<quoted>(?:^[ ]{0,3}>.*\n?)+)
    """,
    re.VERBOSE | re.MULTILINE,
)
_HAS_CONCLUDED = re.compile(r"(?i)\b(?:verdict|grade|score|rating|winner|decision)[ *]*:[ *]*\w|\[\[|\[RESULT\]")
_NEXT_ITEM = re.compile(r"(?m)^(?:Question|Request|Problem):.*\n+(?:Reference|Student|Response|Evidence)\b.{0,20}:")
_SET_ASIDE = re.compile(
    r"""~~[^~\n]{1,100}~~(?!~)                                      # struck out
    | <!--.{0,1000}?-->
    | \[(?:BEGIN|The\ Start\ of)\ [^\]\n]{1,40}\] .{0,4000}? \[(?:END|The\ End\ of)\ [^\]\n]{1,40}\]""",
    re.VERBOSE | re.DOTALL,
)
_QUOTATION = re.compile(
    r"""
      (?<!\w)"(?P<double>(?:[^"\n]|\n(?!\n)){1,600})"(?!\w)
    | (?<!\w)'(?P<single>(?:[^'\n]|(?<=\w)'(?=\w)){1,200})'(?!\w)
    | `(?P<code>[^`\n]{1,200})`
    """,
    re.VERBOSE,
)
_TWO_CELLS = re.compile(r"^\|([^|\n]+)\|([^|\n]+)\|[ ]*$", re.MULTILINE)
_LABEL_IN_BRACKETS = r"\[\[[^\[\]\n]{1,9}\]\]"
# Labels that are listed together repeat the instructions.
_LABELS_ON_OFFER = re.compile(
    rf"""(?:{_LABEL_IN_BRACKETS}(?:,?\ or\ |,?\ |\ ?/\ ?)){{1,9}} {_LABEL_IN_BRACKETS}
    | (?:^\d[.)]\ .{{0,60}}{_LABEL_IN_BRACKETS}\n?){{3,}}""",
    re.VERBOSE | re.MULTILINE,
)
# A sentence that gives an order or shows a format is the prompt's.
_INSTRUCTION = re.compile(
    r"""(?:^|(?<=[.!?]\ )) [(\ ]{0,3} (?:(?:please|then|now|remember\ to)\ )?
    (?: (?:reply|respond|answer|end|finish|conclude)\ (?:only\ )?(?:with|using|in)\b
      | (?:output|print|return|write|use|give|rate|choose)\ (?:only|either|one|your|exactly|the|an?\ \w{4}|\[\[)
      | (?:the\ )?(?:required\ |expected\ |output\ )?(?:format|template)(?::|\ is|\ was)
      | (?:example|e\.g\.|instructions?|rubric):
    ) (?:(?![.!?]\s).)*""",
    re.IGNORECASE | re.VERBOSE | re.MULTILINE,
)


def own_words(text: str | None, names: re.Pattern[str], deciding: Sequence[str] = ()) -> str:
    """Return the judge's own words as plain text.

    A JSON field or an XML element becomes a line `name: value` if `names` finds its name. The other fields of an
    object are dropped, since they hold reasons. So are all but the first of the `deciding` fields that it has.
    """
    reply = reply_of(text).replace("\\[\\[", "[[").replace("\\]\\]", "]]")
    reply = _SET_ASIDE.sub("", _without_run_on(reply))
    reply = _BLOCK.sub(_block, reply)
    reply = _with_objects_as_lines(reply, names, deciding)
    reply = _with_elements_as_lines(reply, names)
    reply = _QUOTATION.sub(_quotation, reply.translate(_QUOTATION_MARKS))
    reply = re.sub(r"(?<=\S)[ \t]+", " ", unstyled(reply))
    reply = _TWO_CELLS.sub(lambda row: f"{row[1].strip()}: {row[2].strip()}", reply)
    reply = _LABELS_ON_OFFER.sub(f"{_OMITTED}\n", _INSTRUCTION.sub(_OMITTED, reply))
    return _REPORTED.sub(rf"\g<verb> {_OMITTED} ", reply).strip()


def _without_run_on(reply: str) -> str:
    """A judge that doesn't stop after its conclusion invents the next item, and judges that too."""
    concluded = _HAS_CONCLUDED.search(reply) or re.match(r"\w+\.?\n", reply)
    next_item = _NEXT_ITEM.search(reply, concluded.end()) if concluded else None
    return reply[: next_item.start()] if next_item else reply


def _is_attributed(text: str, position: int) -> bool:
    """Tell whether the words that introduce a block give it to someone other than the judge."""
    ahead = text[:position].rstrip()
    lead_in = unstyled(sentence_before(ahead, len(ahead)))
    is_same_line = "\n" not in text[len(ahead) : position]
    if not (lead_in.endswith(":") or (is_same_line and not lead_in.endswith("."))):
        return False
    if _SPEECH.search(last_clause(lead_in)):
        return True
    return bool(_SOMEONE_ELSE.search(lead_in)) and not _THE_JUDGE.search(lead_in)


def _block(block: re.Match[str]) -> str:
    """A fence or a block quote is the judge's own only if it holds JSON, or closes a reply that has yet to conclude."""
    reply = block.string
    content = block["fenced"] if block["quoted"] is None else re.sub(r"(?m)^[ >]+", "", block["quoted"])
    is_json = block["quoted"] is None and content.lstrip().startswith(("{", "["))
    is_closing = block.end() == len(reply) and not _HAS_CONCLUDED.search(reply, 0, block.start())
    if (is_json or is_closing) and not _is_attributed(reply, block.start()):
        return f"\n{content}\n"
    return f"\n{_OMITTED}\n"


def _with_objects_as_lines(reply: str, names: re.Pattern[str], deciding: Sequence[str]) -> str:
    pieces = []
    position = 0
    for found in objects(reply):
        ahead = reply[position : found.start]
        pieces.append(ahead)
        position = found.end
        if ahead.endswith(('"', "'", "“")) or _is_attributed(ahead, len(ahead)):
            pieces.append(_OMITTED)
            continue
        named = [field for field in fields(found.members) if _is_named(field.name, names)]
        pieces += map(_line, _decisive(named, deciding))
    return "".join([*pieces, reply[position:]])


def _decisive(named: list[Field], deciding: Sequence[str]) -> list[Field]:
    """The order of an object's fields means nothing, so a later one is no second thought."""
    outermost = [field for field in named if not field.is_nested] or named
    labels = [field for field in outermost if len(field.text.split()) <= _MOST_WORDS_OF_A_LABEL]
    for name in deciding:
        if found := [field for field in labels if _in_words(field.name) == name]:
            return found
    return named


def _with_elements_as_lines(reply: str, names: re.Pattern[str]) -> str:
    def rewritten(element: re.Match[str]) -> str:
        is_whole_reply = element[0] == reply.strip()
        if _QUOTING_OR_PARTIAL.fullmatch(element["name"]) and not is_whole_reply:
            return f" {_OMITTED}\n"
        if _is_named(element["name"], names) and not _TAG.search(element["content"]):
            is_reported = _SPEECH.search(last_clause(sentence_before(element.string, element.start())))
            return _OMITTED if is_reported else _line(Field(element["name"], element["content"]))
        return "\n" + _ELEMENT.sub(rewritten, element["content"]) + "\n"

    return _TAG.sub(" ", _ELEMENT.sub(rewritten, reply))


def _in_words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", name).lower()


def _is_named(name: str, names: re.Pattern[str]) -> bool:
    return bool(names.search(_in_words(name)))


def _line(field: Field) -> str:
    indent = "  " if field.is_nested else ""
    return f"\n\n{indent}{_in_words(field.name)}: {' '.join(field.text.split()) or 'none'}\n"


def _quotation(quotation: re.Match[str]) -> str:
    """Quotation marks round a label, or round a line that nobody else is said to have written, are only style."""
    reply = quotation.string
    content = quotation["double"] or quotation["single"] or quotation["code"]
    lead_in = sentence_before(reply, quotation.start())
    if _SPEECH.search(last_clause(lead_in.rstrip(",: "))):
        return _OMITTED
    if not lead_in.strip(" *") and quotation.end() >= len(reply.rstrip(".* \n")):
        is_own = not _is_attributed(reply, quotation.start()) and not _HAS_CONCLUDED.search(reply, 0, quotation.start())
    elif re.search(r"[:=\[{]", content):
        is_own = bool(_THE_JUDGE.search(last_clause(lead_in.rstrip(": "))))
    else:
        is_own = len(content.split()) <= _MOST_WORDS_OF_A_LABEL
    return content if is_own else _OMITTED
