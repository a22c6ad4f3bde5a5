"""Find the places where a reply states its conclusion: boxes, JSON fields and tags."""

import re
import unicodedata
from collections.abc import Iterator

from precog.engines.thinking import without_thinking

_LONGEST = 20_000  # a conclusion stands at one end of a reply, and the patterns needn't read a book
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2064\ufeff]")
_IS = r"(?:\s*[:=]|\s+[-–—]|\s+(?:is|would be)\b:?)\s*"
_BOX = re.compile(r"\\?(?:boxed|fbox)\s*\{")
_UNDECIDED = re.compile(
    r"(?i)\b(?:whether|if|unsure|unclear|not (?:sure|certain|clear)|can(?:not|'t) (?:say|tell|be sure|determine|decide)"
    r"|unable to|(?:may|might|could) be|maybe|perhaps)\b"
)
_TEXT_COMMAND = re.compile(r"\\(?:text\w*|math(?:bf|rm|it|sf)|mbox|emph)\s*\{([^{}]*)\}")
_FIELD_VALUE = r"""(?:"((?:[^"\\]|\\.)*)"|'([^'\n]*)'|(\[[^\]\n]*\]|[^\s,}"'{]+))"""


def reply_of(text: str | None, *, fold: bool = True) -> str:
    """Without reasoning or invisible characters. `fold` also turns full-width and styled letters into plain ones."""
    text = _INVISIBLE.sub("", text or "").replace("’", "'").replace("−", "-").replace("\r\n", "\n")
    text = without_thinking(unicodedata.normalize("NFKC", text) if fold else text)
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST // 4]}\n...\n{text[-_LONGEST // 2 :]}"


def boxes(text: str) -> Iterator[tuple[int, str]]:
    """Where each closed `\\boxed{...}` ends, and its content."""
    for opening in list(_BOX.finditer(text))[-50:]:
        depth = 1
        for brace in re.finditer(r"(?<!\\)[{}]", text[opening.end() :]):
            depth += 1 if brace[0] == "{" else -1
            if not depth:
                yield opening.end() + brace.end(), text[opening.end() : opening.end() + brace.start()].strip()
                break


def fields(text: str, names: str) -> Iterator[tuple[int, str, str]]:
    """The end, name and value of each JSON field or XML tag whose name matches. The JSON may be broken."""
    for found in re.finditer(rf"""(?<!\\)["']({names})["']\s*:\s*{_FIELD_VALUE}""", text, re.IGNORECASE):
        value = next(group for group in found.groups()[1:] if group is not None)
        yield found.end(), found[1].lower(), value.replace("\\\\", "\\").strip()
    for found in re.finditer(rf"<({names})>([^<]*)</\1>", text, re.IGNORECASE):
        yield found.end(), found[1].lower(), found[2].strip()


def is_json(text: str) -> bool:
    return bool(re.match(r"""(?:```\w*\s*)?\{\s*["']""", text))


def unstyled(text: str) -> str:
    """Without Markdown emphasis or LaTeX's text commands."""
    for _ in range(3):
        text = _TEXT_COMMAND.sub(r"\1", text)
    return re.sub(r"\*+|`+|(?<![^\W_])_+|_+(?![^\W_])|\\[()\[\]]", "", text).replace("\\ ", " ")


def conclusions(text: str, field_names: str, markers: str) -> list[tuple[str, str]]:
    """The marker and content of each marked conclusion, last first. A box or `[[...]]` has the marker `box`."""
    marks = [(end, "box", content) for end, content in boxes(text)]
    marks += [(found.end(), "box", found[1]) for found in re.finditer(r"\[\[([^\[\]]{1,40})\]\]", text)]
    stated = list(fields(text, field_names))
    if stated and is_json(text):
        marks = []  # anything else is inside the reasons
    else:
        marked = re.finditer(rf"(?i)\b({markers})(?:{_IS}|[ \t]*\n\s*)(?=([^\n]{{1,200}}))", text)
        marks += [(found.end(), found[1].lower(), found[2]) for found in marked]
    return [(marker, content) for _, marker, content in sorted(marks + stated, reverse=True)]


def sentences(text: str) -> list[str]:
    return [sentence for sentence in re.split(r"(?<=[.!?])\s+|\n", text) if sentence.strip()]


def is_tentative(lead_in: str, sentence: str) -> bool:
    """Whether what follows `lead_in` is asked or supposed rather than asserted."""
    return sentence.rstrip().endswith("?") or bool(_UNDECIDED.search(lead_in))
