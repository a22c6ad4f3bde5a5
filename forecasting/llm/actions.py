"""Find the searches that a model asks for: as native tool calls, or written out in its text."""

import json
import re
from contextlib import suppress
from typing import NamedTuple

from precog.engines.protocol import Reply
from precog.engines.thinking import without_thinking

_QUERY_CHARACTERS = 300
_ARGUMENT_CHARACTERS = 3000
_TOOL_NAME_CHARACTERS = 40
_QUERY_WRAPPING = re.compile(r"""^(?:query ?= ?)?["'`]*|["'`)\]]+$|^<.*>$""")
# The three ways to write a call: ReAct's `Action:` or a bare `search_x(`, a `<function=` tag, or a JSON object.
_WRITTEN_CALL = re.compile(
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
    """One search that a model asks for. Any argument but the query is dropped."""

    tool: str
    query: str


class AgentTurn(NamedTuple):
    """What a model said, and the searches that it asked for. They are `native` if they came as tool calls."""

    said: str
    actions: list[Action]
    native: bool = False


def read_turn(reply: Reply) -> AgentTurn:
    """Return the turn that a reply holds.

    What follows a written action is dropped, because a model that doesn't stop there makes its results up.
    """
    if reply.tool_calls:
        actions = [_action(name, arguments) for name, arguments in reply.tool_calls]
        return AgentTurn(without_thinking(reply.text), actions, native=True)
    text = without_thinking(reply.said)
    found = _WRITTEN_CALL.search(text)
    if not found:
        return AgentTurn(text, [])
    said = text[: found.start()].strip().removesuffix("<tool_call>").removesuffix("```json").strip()
    if name := found["name"] or found["tagged"]:
        rest = text[found.end() :]
        line = rest if rest.startswith("{") else rest.partition("\n")[0].partition("</")[0]
        return AgentTurn(said, [_action(name, line)])
    with suppress(ValueError, RecursionError):
        call, _ = json.JSONDecoder().raw_decode(text, found.start())
        name, *arguments = (value for key, value in call.items() if key != "type")
        return AgentTurn(said, [_action(name, arguments[0] if arguments else "")])
    return AgentTurn(text, [])


def _action(name: object, arguments: object) -> Action:
    """The arguments may be a query, a mapping, or the JSON of a mapping. Anything else gives an empty query."""
    if isinstance(arguments, str) and arguments.lstrip().startswith("{"):
        with suppress(ValueError, RecursionError):
            arguments, _ = json.JSONDecoder().raw_decode(arguments.lstrip())
    if isinstance(arguments, dict):
        arguments = arguments.get("query", next(iter(arguments.values()), ""))
    query = " ".join(arguments[:_ARGUMENT_CHARACTERS].split()) if isinstance(arguments, str) else ""
    query = _QUERY_WRAPPING.sub("", query)[:_QUERY_CHARACTERS]
    tool = re.sub(r"[^a-z0-9_]", "_", str(name)[:_TOOL_NAME_CHARACTERS].lower()) or "unnamed"
    return Action(tool, query.encode("utf-8", "replace").decode())
