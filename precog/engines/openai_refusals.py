"""What a server means when it refuses a chat completion. No two of them word it alike."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

EFFORTS = ("none", "minimal", "low")
"""Of reasoning, least first. Each model takes only some."""
# In the order in which they are given up, where an error names several.
_REFUSABLE = {
    "max_tokens": r"max_tokens",
    "max_completion_tokens": r"max_completion_tokens",
    "top_logprobs": r"top_logprobs.*(?:less than|at most|<=|between|maximum|exceed)|logprobs.*greater than",
    "logprobs": r"log.?prob",
    "temperature": r"temperature",
    "top_p": r"top_p",
    "top_k": r"top_k",
    "seed": r"\bseed\b",
    "reasoning_effort": r"reasoning.?effort|\bthink",
    "chat_template_kwargs": r"chat_template_kwargs|enable_thinking",
    "tools": r"\btools?\b|tool.?(?:choice|call|use)|function.?call",
    "system role": r"(?:system|developer)\W+(?:role|messages?|instructions?|prompt)|role.*\bsystem\b|must alternate",
}
_TOO_LONG = re.compile(
    r"(?i)context.(?:length|size|window)|maximum (?:model|prompt) length|max_model_len|too many (?:input )?tokens"
    r"|(?:prompt|input)\w* (?:is |are )?too (?:long|large)|input.token count"
)
_BUDGET_TOO_LARGE = re.compile(
    r"(?i)max_(?:completion_)?tokens.*(?:too large|at most|<=|less than|exceed|maximum|range)"
)


def complaint_in(content: str) -> str:
    """An error's own words. Some servers echo the whole request beside them, which names every parameter."""
    with suppress(ValueError, AttributeError, TypeError, RecursionError):
        error = json.loads(content)
        error = error.get("error") or error.get("detail") or error
        parts = error if isinstance(error, list) else [error if isinstance(error, dict) else {"message": error}]
        keys = ("message", "msg", "loc", "param", "code", "type")
        words = " ".join(str(part[key]) for part in parts for key in keys if isinstance(part.get(key), str | list))
        content = words or content
    return re.split(r"""["']input["']: ?\{""", content)[0]


def refused_parameter(complaint: str, body: dict[str, Any], refused: Collection[str]) -> str | None:
    sent = {*body, "system role"} if body["messages"][0]["role"] == "system" else set(body)
    named = (name for name, pattern in _REFUSABLE.items() if name in sent and re.search(pattern, complaint, re.I))
    parameter = next((name for name in named if name not in refused), None)
    if parameter == "reasoning_effort" and body[parameter] in EFFORTS[:-1] and re.search(r"\blow\b", complaint):
        # Only this value is refused. Without any, the model would think for longer than a small budget allows.
        return value if (value := f"{parameter}={body[parameter]}") not in refused else parameter
    return parameter


def says_too_long(complaint: str) -> bool:
    return bool(_TOO_LONG.search(complaint))


def says_budget_too_large(complaint: str) -> bool:
    return bool(_BUDGET_TOO_LARGE.search(complaint))


def says_budget_spent(complaint: str) -> bool:
    """OpenAI may answer so, with a 400, when reasoning has used up the reply's tokens."""
    return "output limit was reached" in complaint


def says_never_fits(complaint: str) -> bool:
    """A 429 for one request that is larger than a whole minute's allowance. No wait will help it."""
    return "request too large" in complaint.lower()
