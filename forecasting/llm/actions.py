"""Find the searches that a model asks for: as native tool calls, or written out in its text."""

import json
import re
from contextlib import suppress
from typing import NamedTuple

from precog.engines.protocol import Reply
from precog.engines.thinking import without_thinking

_QUERY_CHARACTERS = 300
_WRITTEN = re.compile(
    r"""(?imx)
    (?: (?:^[ *`>\d.-]{0,6}|(?<=[.!?]\ )) action[ *]{0,3}\d?:[ *`]{0,4} | ^[ *`>-]{0,6}(?=search_\w+[(\[]) )
        (?P<name>search(?:\ (?:literature|precedents)|\w{0,30})) [*`]{0,2}
        (?: \s{0,8}[ *`>-]{0,6}(?:action\ input|input|query)[ *]{0,3}:[ *]{0,3}\s{0,4}(?:```\w*\s{1,4})?
          | [ ]?[(\[:] | [ ] | $)
    | <function=(?P<tagged>search\w{0,30})>\s{0,9}(?:<parameter=\w+>\s{0,9})?
    | \{\s{0,20}(?:"type"\s?:\s?"function",\s{0,20})?"(?:name|action|tool)"\s?:\s?"search\w{0,30}"
    """
)


class Action(NamedTuple):
    tool: str
    query: str
    """Whatever else the model passed is dropped."""


class AgentTurn(NamedTuple):
    said: str
    actions: list[Action]
    native: bool = False


def turn_in(reply: Reply) -> AgentTurn:
    """What follows a written action is dropped: a model that doesn't stop there makes its results up."""
    if reply.tool_calls:
        actions = [_action(name, arguments) for name, arguments in reply.tool_calls]
        return AgentTurn(without_thinking(reply.text), actions, native=True)
    text = without_thinking(reply.said)
    if not (found := _WRITTEN.search(text)):
        return AgentTurn(text, [])
    said = text[: found.start()].strip().removesuffix("<tool_call>").removesuffix("```json").strip()
    if name := found["name"] or found["tagged"]:
        rest = text[found.end() :]
        line = rest if rest.startswith("{") else rest.partition("\n")[0].partition("</")[0]
        return AgentTurn(said, [_action(name, line)])
    with suppress(ValueError, RecursionError):
        call = json.JSONDecoder().raw_decode(text, found.start())[0]
        name, *arguments = (value for key, value in call.items() if key != "type")
        return AgentTurn(said, [_action(name, arguments[0] if arguments else "")])
    return AgentTurn(text, [])


def _action(name: object, arguments: object) -> Action:
    if isinstance(arguments, str) and arguments.lstrip().startswith("{"):
        with suppress(ValueError, RecursionError):
            arguments = json.JSONDecoder().raw_decode(arguments.lstrip())[0]
    if isinstance(arguments, dict):
        arguments = arguments.get("query", next(iter(arguments.values()), ""))
    query = " ".join(arguments[: 10 * _QUERY_CHARACTERS].split()) if isinstance(arguments, str) else ""
    query = re.sub(r"""^(?:query ?= ?)?["'`]*|["'`)\]]+$|^<.*>$""", "", query)[:_QUERY_CHARACTERS]
    tool = re.sub(r"[^a-z0-9_]", "_", str(name)[:40].lower()) or "unnamed"
    return Action(tool, query.encode("utf-8", "replace").decode())
