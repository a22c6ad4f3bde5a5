"""Read the ratings in a model's reply."""

import re

from precog.engines.protocol import Reply
from precog.engines.thinking import without_thinking
from precog.forecasting.description.given_ratings import CATEGORIES, HIGHEST, SCALES, Ratings

# A scale's name opens a line, a field or a table's row. In `the context: 3 pages` it is only a word.
_LABEL = r"(?:^[\W\d]{{0,6}}|[,;{{|] ?){name}(?: demand| rating| score)?(?: ?\([^()\n]{{0,30}}\))? ?(?:[:=|]| - ) ?"
# Some models nest each rating beside its reason.
_NESTED = r"(?:\{\s?(?:rating|score|value): ?)?"
# A number that is not the start of a range or a percentage, and then any highest mark.
_NUMBER = r"(\d{1,3}(?:\.\d+)?)(?!\.?\d| ?%| ?(?:-|to) ?\d)(?: ?(?:/|out of) ?(\d+))?"


def read_reply(reply: Reply) -> Ratings | None:
    """Return the ratings that a reply gives, or `None` if it gives no `overall`, on which a forecast mostly rests.

    The last rating on each scale counts. One that is not on its scale is left out, and is then estimated.
    """
    text = _plain_text(reply)
    found = {name: _category(name, text) for name in CATEGORIES} | {name: _number(name, text) for name in HIGHEST}
    ratings = {name: value for name, value in found.items() if value is not None}
    if "overall" not in ratings:
        return None
    if reply.finish == "length" and len(ratings) < len(SCALES):
        return None  # In a reply that was cut off, a few ratings may be ones that it was only weighing.
    return ratings


def _plain_text(reply: Reply) -> str:
    """Return the reply in lower case, without its thinking and its markup."""
    text = re.sub(r"""[*`"'#_]""", "", without_thinking(reply.said).lower())
    text = re.sub(r"[^\S\n]+", " ", re.sub(r"[‐-―−]", "-", text))
    text = re.sub(r" ?\n ?", "\n", text)
    # A number that was cut short is another number.
    return text.rstrip("0123456789.") if reply.finish == "length" else text


def _last(name: str, value: str, text: str) -> re.Match[str] | None:
    matches = list(re.finditer(_LABEL.format(name=name) + _NESTED + value, text, re.MULTILINE))
    return matches[-1] if matches else None


def _category(name: str, text: str) -> str | None:
    found = _last(name, rf"({'|'.join(CATEGORIES[name])})\b", text)
    return found[1] if found else None


def _number(name: str, text: str) -> float | None:
    found = _last(name, _NUMBER, text)
    if not found:
        return None
    number, out_of = found.groups()
    if float(number) > HIGHEST[name] or (out_of and int(out_of) != HIGHEST[name]):
        return None
    return float(number)
