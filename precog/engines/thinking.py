"""Tell a model's reply from the reasoning that came before it."""

import re

_TAG = r"(?:think|thinking|thought|reasoning|scratchpad)"
_CLOSING = re.compile(rf"</\s*{_TAG}\s*>|\[/THINK\]|<\|channel\|>final<\|message\|>", re.IGNORECASE)
_OPENING = re.compile(rf"<\s*{_TAG}\s*>|\[THINK\]|<\|channel\|>analysis", re.IGNORECASE)


def without_thinking(text: str) -> str:
    """Some chat templates supply the opening tag, so a closing one alone ends a block. An open block has no reply."""
    pieces = _CLOSING.split(text)
    # Text ahead of an opening tag is part of the reply; the rest of a closed piece is reasoning.
    ahead = [_OPENING.split(piece)[0] for piece in pieces[:-1] if _OPENING.search(piece)]
    return "\n".join([*ahead, _OPENING.split(pieces[-1])[0]]).strip()
