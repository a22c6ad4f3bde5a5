"""Check the description of an evaluation, from a file or from a program."""

from precog.core.errors import InputError

MAX_CHARACTERS = 50_000
SHORTEN = f"shorten the description to {MAX_CHARACTERS:,} characters"


def check_description(text: object, name: str = "description") -> str:
    """Return a description without any opening comment, and refuse one that is empty, too long or not text."""
    if not isinstance(text, str):
        raise InputError(f"{name}: expected text, got {type(text).__name__}; describe the evaluation in words")
    text = text.strip()
    if text.startswith("<!--") and "-->" in text:  # `precog init` writes such a comment.
        text = text.partition("-->")[2].strip()
    if not text:
        raise InputError(f"{name}: empty; describe the evaluation in a few sentences")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{name}: too long at {len(text):,} characters; {SHORTEN}")
    # JSON can carry half a surrogate pair, which no tokenizer accepts.
    return text.encode("utf-8", "replace").decode()
