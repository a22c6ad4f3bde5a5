"""Find the JSON objects in a reply, and the fields that stand at their top level."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

_OPENING = re.compile(r"""(?<![\w\\}])\{\s*(?:"[^"\n]{1,60}"|'[^'\n]{1,60}'|[A-Za-z_]{3,30})\s*:""")
_TOKEN = re.compile(r""" "(?:[^"\\]|\\.)*+"? | (?<!\w)'(?:[^'\\\n]|\\.)*+' | [{}\[\],] """, re.VERBOSE | re.DOTALL)
_LONGEST_LOOSE_MEMBER = 300
# These hold the whole judgment. Any other nested object is about a step or an aspect.
_WRAPPER = re.compile(
    r"(?i)(?:final|overall|evaluation|assessment|result|output|response|data|arguments|grading|judge?ment"
    r"|verdict|decision|grade|scores?|ratings?|summary|_)+"
)
_PLACES = ("rank", "ranking", "position")


class Object(NamedTuple):
    """A JSON object and its place in the text."""

    start: int
    end: int
    members: dict[str, Any]


class Field(NamedTuple):
    """A member that holds a single value."""

    name: str
    text: str
    is_nested: bool = False
    """It is inside a wrapper such as `evaluation`."""


def objects(text: str) -> Iterator[Object]:
    """Yield each outermost object. A member that is broken or cut off is left out, and the others are kept."""
    position = 0
    while opening := _OPENING.search(text, position):
        found = _object_at(text, opening.start())
        yield found
        position = found.end


def _object_at(text: str, start: int) -> Object:
    members: dict[str, Any] = {}
    member_start = start + 1
    depth = 0
    for token in _TOKEN.finditer(text, start):
        if token[0] in ("{", "["):
            depth += 1
        elif token[0] in ("}", "]"):
            depth -= 1
        if depth == 0 or (depth == 1 and token[0] == ","):
            members |= _member(text[member_start : token.start()])
            member_start = token.end()
        if depth == 0:
            return Object(start, token.end(), members)
    # A string that has its closing mark is whole, where a number may have lost a digit.
    if text.rstrip().endswith('"'):
        members |= _member(text[member_start:])
    return Object(start, len(text), members)


def _member(source: str) -> dict[str, Any]:
    if ":" not in source:
        return {}
    try:
        return dict(json.loads(f"{{{source}}}", strict=False))
    except (ValueError, RecursionError):
        return _loose_member(source) if len(source) <= _LONGEST_LOOSE_MEMBER else {}


def _loose_member(source: str) -> dict[str, Any]:
    """Single quotes and bare words, as in Python's or JavaScript's objects, are valid YAML."""
    try:
        return dict(yaml.load(f"{{{source}}}", yaml.BaseLoader))
    except (yaml.YAMLError, ValueError, RecursionError):
        return {}


def fields(members: dict[str, Any]) -> Iterator[Field]:
    """Yield the fields that speak of the whole judgment."""
    if "rank" in members and "model" in members:
        # This object is one entry of a ranking.
        yield from _listed("ranking", [members])
    for name, value in members.items():
        if isinstance(value, list):
            yield from _listed(name, value)
        elif not isinstance(value, dict):
            yield Field(name, str(value))
        elif len(members) == 1 or _WRAPPER.fullmatch(name):
            for inner_name, inner in value.items():
                if not isinstance(inner, dict | list):
                    yield Field(name if inner_name == "value" else inner_name, str(inner), is_nested=True)


def _listed(name: str, entries: list[Any]) -> Iterator[Field]:
    if all(isinstance(entry, str | int | float) for entry in entries):
        yield Field(name, ", ".join(map(str, entries)))
        return
    # AlpacaEval lists each model with its rank.
    first = [entry for entry in entries if isinstance(entry, dict) and _is_ranked_first(entry)]
    if len(first) == 1:
        yield Field("ranking", str(first[0].get("model") or first[0].get("response")))


def _is_ranked_first(entry: dict[str, Any]) -> bool:
    return any(entry.get(place) in (1, "1") for place in _PLACES)
