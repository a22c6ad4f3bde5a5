"""What counts as a description, from a file or from a program."""

from pathlib import Path

from precog.core.errors import InputError
from precog.core.io import files

MAX_CHARACTERS = 50_000
_ADVICE = f"shorten the description to {MAX_CHARACTERS:,} characters"


def check_description(text: object, name: str = "description") -> str:
    if not isinstance(text, str):
        raise InputError(f"{name}: expected text, got {type(text).__name__}; describe the evaluation in words")
    text = text.strip()
    if text.startswith("<!--") and "-->" in text:  # such as the one that `precog init` writes
        text = text.partition("-->")[2].strip()
    if not text:
        raise InputError(f"{name}: empty; describe the evaluation in a few sentences")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{name}: too long at {len(text):,} characters; {_ADVICE}")
    # JSON can carry half a surrogate pair, which no tokenizer accepts.
    return text.encode("utf-8", "replace").decode()


def read_description(path: str | Path) -> str:
    name = files.label(path)
    content = files.read_bytes(path, 8 * MAX_CHARACTERS, _ADVICE)
    return check_description(files.unfenced(files.decode(content, name)), name)
