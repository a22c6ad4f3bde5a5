"""Let the user correct what was read."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from precog.core.errors import InputError, shown, unknown_choice
from precog.core.parsing.metrics import metric_kind
from precog.core.parsing.setups import Setup, read_setup
from precog.core.tables.reading import column_key
from precog.forecasting.description import languages, scales
from precog.forecasting.description.reading import Reading

EXPERTISE = ("child", "everyday", "school", "undergraduate", "graduate", "research")
_MODALITIES = ("text", "image", "video", "audio")
_FORMAT_NAMES = {"multiple choice": "choice", "multiple-choice": "choice", "free": "short", "open": "short"}


def _whole(text: str, lowest: int, highest: int) -> int:
    found = re.fullmatch(r"(\d{1,9})([km]?)", text.lower())
    number = int(found[1]) * {"": 1, "k": 1000, "m": 10**6}[found[2]] if found else -1
    if not lowest <= number <= highest:
        raise InputError(f"give a whole number from {lowest} to {highest}")
    return number


def _yes(text: str) -> bool:
    if text.lower() not in ("yes", "true", "1", "on", "no", "false", "0", "off"):
        raise InputError("give yes or no")
    return text.lower() in ("yes", "true", "1", "on")


def _one_of(text: str, choices: Sequence[str]) -> str:
    if text.lower() not in choices:
        raise InputError(f"choose from {', '.join(choices)}")
    return text.lower()


def _with(reading: Reading, **facts: Any) -> Reading:
    return replace(reading, facts=replace(reading.facts, **facts))


def _chosen(reading: Reading, part: slice, place: int) -> Reading:
    ratings = reading.ratings.copy()
    ratings[part] = 0
    ratings[part.start + place] = 1
    return replace(reading, ratings=ratings)


def _demand(reading: Reading, name: str, text: str, levels: Sequence[str] = ()) -> Reading:
    if text.lower() not in levels and not re.fullmatch(r"[0-4](\.\d+)?|5(\.0+)?", text):
        raise InputError("give a level from 0 to 5" + (f", or one of {', '.join(levels)}" if levels else ""))
    place, changes = scales.DEMANDS.index(name), reading.demand_changes.copy()
    changes[place] = (levels.index(text.lower()) if text.lower() in levels else float(text)) - reading.ratings[place]
    return replace(reading, demand_changes=changes)


def _expertise(reading: Reading, text: str) -> Reading:
    reading = _demand(reading, "expertise", text, EXPERTISE)
    return _with(reading, level=max(reading.demand("expertise"), 0.5))


def _format(reading: Reading, text: str) -> Reading:
    name = _one_of(_FORMAT_NAMES.get(text.lower(), text), scales.FORMATS)
    if name == reading.format:
        return reading
    closed, was_closed = name in ("choice", "label"), reading.format in ("choice", "label")
    reading = _chosen(reading, scales.FORMAT_PART, scales.FORMATS.index(name))
    if closed != was_closed:
        reading = _demand(reading, "guessability", "3" if closed else "0")
    options = reading.facts.options if closed else None
    return _with(
        reading, options=options, multiple_choice=name == "choice", options_are_certain=closed, open_ended=not closed
    )


def _options(reading: Reading, text: str) -> Reading:
    closed = reading.format in ("choice", "label")
    if text.lower() in ("none", "free", "0"):
        return _format(reading, "short") if closed else reading
    count = _whole(text, 2, 100_000)
    return _with(reading if closed else _format(reading, "choice"), options=count, options_are_certain=True)


def _language(reading: Reading, text: str) -> Reading:
    names = (languages.canonical(name) or name.strip() for name in text.split("+"))
    return _with(reading, languages=tuple(names))


# Applied in this order, so that `options` has the last word over `format`.
_SETTERS: dict[str, Callable[[Reading, str], Reading]] = {
    "format": _format,
    "options": _options,
    "metric": lambda reading, text: reading.run_as(text, Setup()),
    "language": _language,
    "domain": lambda r, text: _chosen(r, scales.DOMAIN_PART, scales.DOMAINS.index(_one_of(text, scales.DOMAINS))),
    "expertise": _expertise,
    "steps": lambda reading, text: _demand(reading, "steps", text),
    "context": lambda reading, text: _with(reading, context_tokens=_whole(text, 1, 10**8)),
    "tools": lambda reading, text: reading.run_as(None, Setup(tools=_yes(text))),
    "shots": lambda reading, text: reading.run_as(None, Setup(shots=_whole(text, 0, 100_000))),
    "cot": lambda reading, text: reading.run_as(None, Setup(chain_of_thought=_yes(text))),
    "modality": lambda reading, text: _with(reading, modality=_one_of(text, _MODALITIES)),
    "lower_is_better": lambda reading, text: _with(reading, lower_is_better=_yes(text)),
    "filtered": lambda reading, text: _with(reading, filtered=_yes(text)),
    "year": lambda reading, text: _with(reading, year=_whole(text, 1990, 2100)),
}
KEYS = tuple(_SETTERS)


def check_key(key: str) -> str:
    if column_key(key) not in _SETTERS:
        raise unknown_choice("key", key, KEYS)
    return column_key(key)


def overridden(reading: Reading, overrides: Mapping[str, object]) -> Reading:
    texts = {check_key(key): str(value).strip() for key, value in overrides.items()}
    for key in (key for key in KEYS if key in texts):
        try:
            if not texts[key]:
                raise InputError("give a value")
            reading = _SETTERS[key](reading, texts[key])
        except InputError as error:
            raise InputError(f"{key} can't be {shown(texts[key])}; {error}") from None
    return replace(reading, stated=(*reading.stated, *texts.items())) if texts else reading


def as_asked(
    reading: Reading, metric: str | None, setup: str | None, shots: int | None, overrides: Mapping[str, object]
) -> Reading:
    """With all that a user gave beside the description."""
    reading = reading.run_as(metric, read_setup(setup, shots))
    words = {"metric": None if metric_kind(metric) else metric, "setup": setup}
    if stated := tuple((name, text[:1000]) for name, text in words.items() if text):
        reading = replace(reading, stated=stated)
    return overridden(reading, overrides)
