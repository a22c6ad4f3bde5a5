"""The bodies of chat completions: what is sent, and what comes back."""

import json
import math
import re
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from precog.engines.logprobs import ALTERNATIVES, Token, label_probabilities
from precog.engines.protocol import NO_EFFORT, Reply, Request
from precog.engines.served.refusals import NEAREST_EFFORT
from precog.engines.spec import EngineSpec
from precog.engines.thinking import without_thinking

# These are known to think unless they are told not to, which saves a call. Others are found out from their replies.
_NEEDS_NO_EFFORT = re.compile(r"(?i)qwen3[\w.-]*:|^qwen3[\d.]*$|gpt-5")
_ONE_QUERY = {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]}
_FEWER_ALTERNATIVES = 5
_MOST_TOKENS_READ = 200
_FILTERED_ENDINGS = ("content_filter", "safety", "prohibited", "recitation", "guardrail")
_CUT_OFF_ENDINGS = ("length", "max_tokens", "model_length", "repetition")
_SHORTEST_CONTEXT = 505
# Text averages under 5 characters a token, so many more suggest that a prompt was cut. Fewer are enough where the
# count of tokens lies within a few of a power of two, which is a usual size of a context.
_SUSPECT_CHARACTERS_A_TOKEN = 8
_SUSPECT_CHARACTERS_A_TOKEN_AT_A_LIMIT = 6
_TOKENS_NEAR_A_LIMIT = 4


def body_of(spec: EngineSpec, request: Request, refused: Collection[str]) -> tuple[dict[str, Any], list[str]]:
    """Return the body to send, and which of the `refused` parameters this request would have used."""
    messages = [message._asdict() for message in request.messages]
    messages += _written_turns(request) if "tools" in refused else _tool_turns(request)
    wanted: dict[str, Any] = {"max_tokens": request.max_tokens, "temperature": request.temperature}
    if "max_tokens" in refused:
        wanted["max_completion_tokens"] = request.max_tokens
    if request.temperature and request.top_p < 1:
        wanted["top_p"] = request.top_p
    if request.temperature and request.top_k:
        wanted["top_k"] = request.top_k
    if request.seed is not None:
        wanted["seed"] = request.seed
    if request.labels:
        wanted["logprobs"] = True
    if request.tools:
        wanted["tools"] = [
            {"type": "function", "function": {**tool._asdict(), "parameters": _ONE_QUERY}} for tool in request.tools
        ]
    if not spec.is_at_openai:
        wanted["chat_template_kwargs"] = {"enable_thinking": request.thinking}
    effort = request.effort or None
    if not effort and not request.thinking and _NEEDS_NO_EFFORT.search(spec.model):
        effort = NO_EFFORT
    if effort:
        wanted["reasoning_effort"] = _nearest_taken(effort, refused)
    dropped = [name for name in wanted if name in refused]
    if wanted.get("reasoning_effort") != effort:
        dropped.append(f"reasoning_effort={effort}")
    body = {name: value for name, value in wanted.items() if name not in refused}
    if "logprobs" in body:
        body["top_logprobs"] = _FEWER_ALTERNATIVES if "top_logprobs" in refused else ALTERNATIVES
    if "system role" in refused and messages[0]["role"] == "system":
        messages[:2] = [{"role": "user", "content": f"{messages[0]['content']}\n\n{messages[1]['content']}"}]
        dropped.append("system role")
    return {**body, **spec.options, "model": spec.model, "messages": messages}, dropped


def _nearest_taken(effort: str, refused: Collection[str]) -> str:
    while f"reasoning_effort={effort}" in refused:
        effort = NEAREST_EFFORT[effort]
    return effort


def _written_turns(request: Request) -> list[dict[str, Any]]:
    """Return the calls of tools and their results as plain turns, for a server that refuses tools."""
    turns: list[dict[str, Any]] = []
    for said, calls, results in request.exchanges:
        actions = [f"Action: {call.name}\nAction Input: {call.arguments}" for call in calls]
        turns.append({"role": "assistant", "content": "\n".join([said, *actions]).strip()})
        turns.append({"role": "user", "content": "\n\n".join(results)})
    return turns


def _tool_turns(request: Request) -> list[dict[str, Any]]:
    """Return the calls of tools and their results as OpenAI's turns."""
    turns: list[dict[str, Any]] = []
    for number, (said, calls, results) in enumerate(request.exchanges):
        # The ids are ours, so that a conversation repeats exactly. Mistral wants nine letters and digits.
        ids = [f"call{number:02}{place:03}" for place in range(len(calls))]
        made = [{"id": i, "type": "function", "function": call._asdict()} for i, call in zip(ids, calls, strict=True)]
        turns.append({"role": "assistant", "content": said or None, "tool_calls": made})
        turns += [{"role": "tool", "tool_call_id": i, "content": text} for i, text in zip(ids, results, strict=True)]
    return turns


def reply_in(completion: Any, request: Request, dropped: list[str], seconds: float) -> Reply:
    """Return the reply in a chat completion. Raise `LookupError`, `TypeError` or `AttributeError` if it is none."""
    choice = completion["choices"][0]
    ending = _text(choice.get("finish_reason")).lower()
    if ending.startswith(_FILTERED_ENDINGS):
        return Reply(finish="failed", error="the server's content filter stopped the reply", refused=True)
    if ending in ("error", "abort"):
        raise LookupError("the server gave up on the reply")
    cut_off = ending in _CUT_OFF_ENDINGS
    # A budget that went wholly on hidden thinking may leave no message at all.
    message = (choice.get("message") or {}) if cut_off else choice["message"]
    prompt_tokens = _count(completion.get("usage"), "prompt_tokens")
    text = _text(message.get("content")) or _text(message.get("refusal"))
    reasoning = _text(message.get("reasoning_content") or message.get("reasoning"))
    reply = Reply(
        text=text,
        finish="length" if cut_off else "stop",
        reasoning=reasoning,
        probabilities=_probabilities(choice.get("logprobs"), request, text, reasoning),
        prompt_tokens=prompt_tokens,
        completion_tokens=_count(completion.get("usage"), "completion_tokens"),
        seconds=round(seconds, 4),
        dropped=tuple(dropped),
        model=_text(completion.get("model")) or None,
        fingerprint=_text(completion.get("system_fingerprint")) or None,
        tool_calls=_tool_calls(message.get("tool_calls")),
    )
    if _was_shortened(request, prompt_tokens):
        error = f"the server read {prompt_tokens} tokens of the prompt, so it probably cut it"
        return replace(reply, finish="too long", error=error)
    return reply


def _tool_calls(calls: Any) -> tuple[tuple[str, str], ...]:
    """Return each call's name and its arguments as JSON. Some servers give the arguments as an object."""
    found = []
    for call in calls if isinstance(calls, list) else []:
        function = call.get("function") if isinstance(call, dict) else None
        if isinstance(function, dict):
            given = function.get("arguments")
            found.append((_text(function.get("name")), given if isinstance(given, str) else json.dumps(given)))
    return tuple(found)


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "".join(_text(part.get("text")) for part in content if isinstance(part, dict))
    return content if isinstance(content, str) else ""


def _count(usage: Any, name: str) -> int | None:
    count = usage.get(name) if isinstance(usage, dict) else None
    return count if isinstance(count, int) and count > 0 else None


def _was_shortened(request: Request, prompt_tokens: int | None) -> bool:
    """Return whether the server counted too few tokens for this prompt. Some silently read only what fits."""
    if not prompt_tokens or prompt_tokens < _SHORTEST_CONTEXT:
        return False
    nearest_limit = 2 ** round(math.log2(prompt_tokens))
    is_at_a_limit = abs(prompt_tokens - nearest_limit) <= _TOKENS_NEAR_A_LIMIT
    most = prompt_tokens * (_SUSPECT_CHARACTERS_A_TOKEN_AT_A_LIMIT if is_at_a_limit else _SUSPECT_CHARACTERS_A_TOKEN)
    # Runs of one character are cheap in tokens, so they count once.
    squeezed = (len(re.sub(r"(.)\1+", r"\1", message.content, flags=re.DOTALL)) for message in request.messages)
    return request.characters > most and sum(squeezed) > most


def _probabilities(logprobs: Any, request: Request, text: str, reasoning: str) -> dict[str, float] | None:
    """Return the labels' probabilities, or `None` if the log-probabilities are missing or malformed."""
    try:
        tokens = [
            Token(step["token"], [(other["token"], other["logprob"]) for other in step.get("top_logprobs") or [step]])
            for step in logprobs["content"]
        ]
        said = without_thinking(text)
        if said and (reasoning or said != text.strip()):
            tokens = _last_that_spell(said, tokens[-_MOST_TOKENS_READ:])
        return label_probabilities(tokens[:_MOST_TOKENS_READ], request.labels) if request.labels else None
    except (LookupError, TypeError, AttributeError):
        return None


def _last_that_spell(said: str, tokens: list[Token]) -> list[Token]:
    """Return the tokens of the reply alone. Those of the thinking come before them, and may name a label too."""
    for start in reversed(range(len(tokens))):
        if said in "".join(token.text for token in tokens[start:]):
            return tokens[start:]
    return []
