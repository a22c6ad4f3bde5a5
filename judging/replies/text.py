"""Turn a model's reply into plain text."""

import re
import unicodedata
from collections.abc import Iterator

from precog.engines.thinking import without_thinking

_LONGEST = 20_000  # a conclusion stands at one end of a reply, and the patterns needn't read a book
_KEPT_OPENING = _LONGEST // 4
_KEPT_ENDING = _LONGEST // 2
_MOST_BOXES = 50
_DEEPEST_STYLE = 3
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2064\ufeff]")
_BOX = re.compile(r"\\?(?:boxed|fbox)\s*\{")
_BRACE = re.compile(r"(?<!\\)[{}]")
_TEXT_COMMAND = re.compile(r"\\(?:text\w*|math(?:bf|rm|it|sf)|mbox|emph)\s*\{([^{}]*)\}")
_STYLE = re.compile(
    r"""
      \*+ | `+
    | (?<!\w)_+ | (?<!_)_++(?!\w)       # underscores round a word, but not inside a name
    | \\[()\[\]]                        # LaTeX's delimiters of maths
    """,
    re.VERBOSE,
)


def reply_of(text: str | None, *, fold: bool = True) -> str:
    """Return the reply without reasoning or invisible characters, and without its middle if it is very long.

    `fold` also turns full-width and styled letters into plain ones.
    """
    text = _INVISIBLE.sub("", text or "")
    text = text.replace("’", "'").replace("−", "-").replace("\r\n", "\n")
    if fold:
        text = unicodedata.normalize("NFKC", text)
    text = without_thinking(text)
    if len(text) <= _LONGEST:
        return text
    return f"{text[:_KEPT_OPENING]}\n...\n{text[-_KEPT_ENDING:]}"


def boxes(text: str) -> Iterator[tuple[int, str]]:
    """Yield where each closed `\\boxed{...}` ends, and its content."""
    for opening in list(_BOX.finditer(text))[-_MOST_BOXES:]:
        depth = 1
        for brace in _BRACE.finditer(text, opening.end()):
            depth += 1 if brace[0] == "{" else -1
            if not depth:
                yield brace.end(), text[opening.end() : brace.start()].strip()
                break


def unstyled(text: str) -> str:
    """Return the text without Markdown's emphasis or LaTeX's text commands."""
    for _ in range(_DEEPEST_STYLE):
        text = _TEXT_COMMAND.sub(r"\1", text)
    return _STYLE.sub("", text).replace("\\ ", " ")
