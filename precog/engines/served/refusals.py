"""What a server means when it refuses a chat completion. No two of them word it alike."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from httpx import codes

NEAREST_EFFORT = {"none": "minimal", "minimal": "low", "max": "xhigh", "xhigh": "high"}
"""Each model takes only some efforts. In place of one that it refuses, it is asked for the next."""
_INVALID_STATUSES = (codes.BAD_REQUEST, codes.FORBIDDEN, codes.UNPROCESSABLE_ENTITY)
FILTER_STATUSES = (*_INVALID_STATUSES, codes.UNAVAILABLE_FOR_LEGAL_REASONS)
"""The statuses with which content filters turn an input away."""
# Where an error names several parameters, they are given up in this order.
_REFUSABLE = {
    "max_tokens": r"max_tokens",
    "max_completion_tokens": r"max_completion_tokens",
    "top_logprobs": r"top_logprobs.*(?:less than|at most|<=|between|maximum|exceed)|logprobs.*greater than",
    "logprobs": r"log.?prob",
    "temperature": r"temperature",
    "top_p": r"top_p",
    "top_k": r"top_k",
    "seed": r"\bseed\b",
    "reasoning_effort": r"reasoning.?effort|\bthink|reasoning (?:is|cannot|can.t)",
    "chat_template_kwargs": r"chat_template|enable_thinking|chat template.*not supported",
    "tools": r"\btools?\b|tool.?(?:choice|call|use)|function.?call|thought.?signature",
    "system role": r"(?:system|developer)\W+(?:role|messages?|instructions?|prompt)|role.*\bsystem\b|must alternate",
}
_TOO_LONG = re.compile(
    r"(?i)context.(?:length|size|window)|maximum (?:model|prompt) length|max_model_len|too many (?:input )?tokens"
    r"|(?:prompt|input)\w* (?:is |are )?too (?:long|large)|input.token count"
)
_BUDGET = r"max[_ ]?(?:completion|output|new)?[_ ]?tokens"
_BUDGET_TOO_LARGE = re.compile(rf"(?i){_BUDGET}.*(?:too large|at most|<=|less than|exceed|maximum|range)")
_LEAST_BUDGET = re.compile(
    rf"(?i){_BUDGET}.*?(?:>=|at least|greater than or equal to|minimum(?: value)?(?: of| is|:)?) ?(\d{{1,3}})\b"
)
_FILTERED = re.compile(
    r"(?i)flagged|moderation|guardrail|content.?(?:filter|policy|management)|usage polic|prohibited.content"
)
_ABOUT_THE_ACCOUNT = re.compile(r"(?i)\bkey\b|token|credit|billing|quota|limit|account|permission|authori[sz]|expired")
_UNKNOWN_FIELD = re.compile(r"(?i)(?:extra|unknown|unrecogni[sz]ed|unexpected) (?:\w+ )?(?:input|field|param|arg|key)")


def complaint_in(content: str) -> str:
    """Return an error's own words, without the echo of the request, which would name every parameter."""
    with suppress(ValueError, AttributeError, TypeError, RecursionError):
        content = _words_of(json.loads(content)) or content
    return re.split(r"""["']input["']: ?\{""", content)[0]


def _words_of(error: Any) -> str:
    if isinstance(error, list):
        return " ".join(map(_words_of, error))
    if not isinstance(error, dict):
        return error if isinstance(error, str) else ""
    if inner := error.get("error") or error.get("detail"):
        return _words_of(inner)
    keys = ("message", "msg", "loc", "param", "code", "type")
    words = [str(error[key]) for key in keys if isinstance(error.get(key), str | list)]
    # A router such as OpenRouter passes on the provider's own error, which is the one that names the cause.
    metadata = error.get("metadata")
    if isinstance(metadata, dict) and (raw := metadata.get("raw")):
        words.append(complaint_in(raw) if isinstance(raw, str) else _words_of(raw))
    return " ".join(words)


def status_of(http_status: int, content: str) -> int:
    """Return a response's real status. A router may send an error, with its own status, as the body of a 200."""
    if http_status == codes.OK:
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            inner_status = int(json.loads(content)["error"]["code"])
            if inner_status >= codes.BAD_REQUEST:
                return inner_status
    return http_status


def blames_the_request(status: int, parameter: str | None) -> bool:
    """Return whether the same request would fail again. `parameter` is what `refused_parameter` found."""
    if status == codes.INTERNAL_SERVER_ERROR:
        return parameter == "tools"  # llama.cpp refuses tools with a 500
    return status in (*_INVALID_STATUSES, codes.REQUEST_ENTITY_TOO_LARGE, codes.NOT_IMPLEMENTED)


def refused_parameter(complaint: str, body: dict[str, Any], refused: Collection[str]) -> str | None:
    """Return what to leave out of the next attempt, or `None` if nothing more in this body may be at fault."""
    sent = {*body, "system role"} if body["messages"][0]["role"] == "system" else set(body)
    suspects = [name for name, pattern in _REFUSABLE.items() if re.search(pattern, complaint, re.IGNORECASE)]
    if body["messages"][-1]["role"] == "tool" and not says_too_long(complaint):
        suspects.append("tools")  # many servers want their own tool calls back with fields that are theirs alone
    if _UNKNOWN_FIELD.search(complaint):
        suspects += ["chat_template_kwargs", "top_k"]  # these two are not OpenAI's
    parameter = next((name for name in suspects if name in sent and name not in refused), None)
    if parameter == "reasoning_effort" and body[parameter] in NEAREST_EFFORT and re.search(r"\blow\b", complaint):
        # Only this value is refused. Without any, the model would think for longer than a small budget allows.
        value = f"{parameter}={body[parameter]}"
        return parameter if value in refused else value
    return parameter


def says_filtered(complaint: str) -> bool:
    """Return whether this one input was turned away for what it says."""
    return bool(_FILTERED.search(complaint))


def blames_the_account(complaint: str) -> bool:
    """Return whether an error speaks of the key, the credit or the permissions."""
    return bool(_ABOUT_THE_ACCOUNT.search(complaint))


def least_budget(complaint: str) -> int:
    """Return the smallest cap on tokens that the server says it takes, or 0."""
    found = _LEAST_BUDGET.search(complaint)
    return int(found[1]) if found else 0


def says_too_long(complaint: str) -> bool:
    """Return whether an error says that the request exceeds the model's context."""
    return bool(_TOO_LONG.search(complaint))


def says_budget_too_large(complaint: str) -> bool:
    """Return whether an error says that the cap on the reply's tokens is more than the server allows."""
    return bool(_BUDGET_TOO_LARGE.search(complaint))


def says_budget_spent(complaint: str) -> bool:
    """Return whether an error says that reasoning has used up the reply's tokens, as OpenAI's 400 may."""
    return "output limit was reached" in complaint


def says_never_fits(complaint: str) -> bool:
    """Return whether a 429 is for one request that exceeds a whole minute's allowance, so that no wait will help."""
    return "request too large" in complaint.lower()
