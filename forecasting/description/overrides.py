"""Let the user correct what was read."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from precog.core.errors import InputError, shown, unknown_choice
from precog.core.parsing.dates import parse_date
from precog.core.parsing.metrics import metric_kind
from precog.core.parsing.setups import Setup, read_setup
from precog.core.tables.reading import column_key
from precog.forecasting.description import languages, scales
from precog.forecasting.description.facts import scored_by
from precog.forecasting.description.prose import scoring, sizes
from precog.forecasting.description.reading import Reading

EXPERTISE = ("child", "everyday", "school", "undergraduate", "graduate", "research")
_MODALITIES = ("text", "image", "video", "audio")
_FORMAT_NAMES = {"multiple choice": "choice", "multiple-choice": "choice", "free": "short", "open": "short"}
_SUFFIXES = {"": 1, "k": 1000, "m": 10**6}
_YES = ("yes", "true", "1", "on")
_NO = ("no", "false", "0", "off")
# A task that the user turns from open to closed gets this rating for guessability.
_CLOSED_GUESSABILITY = "3"
# A named level of 0 would count as not stated.
_LOWEST_NAMED_LEVEL = 0.5
_MOST_STATED_CHARACTERS = 1000


def _whole_number(text: str, lowest: int, highest: int) -> int:
    found = re.fullmatch(r"(\d{1,9})([km]?)", text.lower())
    number = int(found[1]) * _SUFFIXES[found[2]] if found else -1
    if not lowest <= number <= highest:
        raise InputError(f"give a whole number from {lowest} to {highest}")
    return number


def _yes(text: str) -> bool:
    if text.lower() not in _YES + _NO:
        raise InputError("give yes or no")
    return text.lower() in _YES


def _one_of(text: str, choices: Sequence[str]) -> str:
    if text.lower() not in choices:
        raise InputError(f"choose from {', '.join(choices)}")
    return text.lower()


def _with_facts(reading: Reading, **facts: Any) -> Reading:
    return replace(reading, facts=replace(reading.facts, **facts))


def _with_category(reading: Reading, part: slice, names: Sequence[str], name: str) -> Reading:
    ratings = reading.ratings.copy()
    ratings[part] = [other == name for other in names]
    if reading.given is None:
        return replace(reading, ratings=ratings)
    values = reading.given.values.copy()
    values[part] = ratings[part]
    return replace(reading, ratings=ratings, given=replace(reading.given, values=values))


def _domain(reading: Reading, text: str) -> Reading:
    return _with_category(reading, scales.DOMAIN_PART, scales.DOMAINS, _one_of(text, scales.DOMAINS))


def _demand(reading: Reading, name: str, text: str, levels: Sequence[str] = ()) -> Reading:
    if text.lower() not in levels and not re.fullmatch(r"[0-4](\.\d+)?|5(\.0+)?", text):
        raise InputError("give a level from 0 to 5" + (f", or one of {', '.join(levels)}" if levels else ""))
    level = levels.index(text.lower()) if text.lower() in levels else float(text)
    place = scales.DEMANDS.index(name)
    changes = reading.demand_changes.copy()
    changes[place] = level - reading.best_ratings[place]
    return replace(reading, demand_changes=changes)


def _expertise(reading: Reading, text: str) -> Reading:
    reading = _demand(reading, "expertise", text, EXPERTISE)
    return _with_facts(reading, level=max(reading.demand("expertise"), _LOWEST_NAMED_LEVEL))


def _format(reading: Reading, text: str) -> Reading:
    name = _one_of(_FORMAT_NAMES.get(text.lower(), text), scales.FORMATS)
    if name == reading.format:
        return reading
    closed = name in scales.CLOSED_FORMATS
    was_closed = reading.format in scales.CLOSED_FORMATS
    reading = _with_category(reading, scales.FORMAT_PART, scales.FORMATS, name)
    if closed != was_closed:
        reading = _demand(reading, "guessability", _CLOSED_GUESSABILITY if closed else "0")
    options = reading.facts.options if closed else None
    return _with_facts(
        reading, options=options, multiple_choice=name == "choice", options_are_certain=closed, open_ended=not closed
    )


def _options(reading: Reading, text: str) -> Reading:
    closed = reading.format in scales.CLOSED_FORMATS
    if text.lower() in ("none", "free", "0"):
        return _format(reading, "short") if closed else reading
    count = _whole_number(text, 2, 100_000)
    return _with_facts(reading if closed else _format(reading, "choice"), options=count, options_are_certain=True)


def _language(reading: Reading, text: str) -> Reading:
    names = (languages.canonical(name) or name.strip() for name in text.split("+"))
    return _with_facts(reading, languages=tuple(names))


def _operations(reading: Reading, text: str) -> Reading:
    size = None if text.lower() == "none" else sizes.as_size(_whole_number(text, 1, 10**9))
    return _with_facts(reading, size=size)


def _built(reading: Reading, text: str) -> Reading:
    return _with_facts(reading, built=None if text.lower() == "today" else parse_date(text))


def run_as(reading: Reading, metric: str | None, setup: Setup) -> Reading:
    """Return the reading under a metric and a setup, with the scoring rule that the metric implies."""
    reading = reading.run_as(metric, setup)
    facts = scored_by(reading.facts, metric, reading.text.description)
    return reading if facts == reading.facts else replace(reading, facts=facts)


# Applied in this order, so that `options` has the last word over `format`.
_SETTERS: dict[str, Callable[[Reading, str], Reading]] = {
    "format": _format,
    "options": _options,
    "metric": lambda reading, text: run_as(reading, text, Setup()),
    "language": _language,
    "domain": _domain,
    "expertise": _expertise,
    "steps": lambda reading, text: _demand(reading, "steps", text),
    "context": lambda reading, text: _with_facts(reading, context_tokens=_whole_number(text, 1, 10**8)),
    "tools": lambda reading, text: reading.run_as(None, Setup(tools=_yes(text))),
    "shots": lambda reading, text: reading.run_as(None, Setup(shots=_whole_number(text, 0, 100_000))),
    "cot": lambda reading, text: reading.run_as(None, Setup(chain_of_thought=_yes(text))),
    "modality": lambda reading, text: _with_facts(reading, modality=_one_of(text, _MODALITIES)),
    "operations": _operations,
    "scoring": lambda reading, text: _with_facts(reading, scoring=_one_of(text, scoring.RULES)),
    "conduct": lambda reading, text: _with_facts(reading, conduct=_yes(text)),
    "lower_is_better": lambda reading, text: _with_facts(reading, lower_is_better=_yes(text)),
    "filtered": lambda reading, text: _with_facts(reading, filtered=_yes(text)),
    "year": lambda reading, text: _with_facts(reading, year=_whole_number(text, 1990, 2100)),
    "purpose": lambda reading, text: _with_facts(reading, purpose=_one_of(text, scales.PURPOSES)),
    "built": _built,
}
KEYS = tuple(_SETTERS)


def check_key(key: str) -> str:
    """Return the usual spelling of a key that can be overridden, or raise `InputError`."""
    if column_key(key) not in _SETTERS:
        raise unknown_choice("key", key, KEYS)
    return column_key(key)


def overridden(reading: Reading, overrides: Mapping[str, object]) -> Reading:
    """Return the reading with the user's values for any of `KEYS`. A bad key or value raises `InputError`."""
    texts = {check_key(key): str(value).strip() for key, value in overrides.items()}
    for key in sorted(texts, key=KEYS.index):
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
    """Return the reading with all that a user gave beside the description: a metric, a setup, shots and overrides."""
    reading = run_as(reading, metric, read_setup(setup, shots))
    words = {"metric": None if metric_kind(metric) else metric, "setup": setup}
    if stated := tuple((name, text[:_MOST_STATED_CHARACTERS]) for name, text in words.items() if text):
        reading = replace(reading, stated=stated)
    return overridden(reading, overrides)
