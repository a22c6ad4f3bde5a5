"""Read how long a task's inputs are."""

import re

_NUMBER = r"(?<![\d,.])\b(?P<number>\d[\d,]{0,14}(?:\.\d+)?|a|one|two)[- ]?(?P<multiplier>k|m|thousand|million)?"
_WITH_UNIT = re.compile(
    rf"{_NUMBER}[- ](?P<unit>token|word|page)s?\b(?! (?:budget|limit|cap))(?!(?<= word) (?:problems|puzzles|pairs"
    r"|senses))"
)
_NAMED_CONTEXT = re.compile(
    r"\b(?:contexts?|inputs?|sequence)(?: (?:lengths?|windows?|sizes?))?"
    rf"(?::| of| is| are)? (?:up to |about )?{_NUMBER}"
    r"(?<=[km])\b(?=[,.;)]|$| (?:and|to|with|in)\b)"
)
_BEFORE_CONTEXT = re.compile(rf"{_NUMBER}(?<=[km])[- ]context")
# A length is not the input's if it is what the model writes, or the size of a whole collection.
_OTHER_LENGTH_BEFORE = re.compile(
    r"\b(?:(?:generat(?:e|es|ing)|writ(?:e|es|ing)|produc(?:e|es|ing)|outputs?|think(?:s|ing)?"
    r"|(?<!context )budget|totals?|totall?ing|(?:pre-?)?trained on)"
    r"(?: (?:an?|of|up|to|at|most|least|for|about|over|around|some|is|essays?|stor(?:y|ies)))*) $"
)
_OTHER_LENGTH_AFTER = re.compile(
    r" (?:of (?:reasoning|thinking|output|training|pre-?training)|(?:vocabulary|lexicon|treebank))\b"
)
_TOTAL = re.compile(
    r",? (?:(?:in )?total|altogether|in all|overall|combined|(?:\w+ )?(?:corpus|data ?set)"
    r"|(?:across|over|from) \d[\d,]*k? (?:\w+ )?(?:documents|items|texts|sentences|articles|examples|samples))\b"
)
_WHOLE_COLLECTION = re.compile(
    r"\b(?:corpus|corpora|data ?set|collection|treebank|vocabulary|lexicon|dictionary|(?:test|training) set|in total"
    r"|altogether)(?:,| (?:of|is|has|have|with|contains?|comprises?|holds?|spans?|covers?|consists?|runs?|amounts?|to"
    r"|about|over|around|some|roughly|nearly|more|than|approximately|we)|:| \()* ?$"
    r"|\b(?:built|drawn|collected|gathered|sampled|taken|written|made) from (?:(?:about|over|some|more than) )?$"
)
# A collection is the input all the same where each item has one, or where it is put in the prompt.
_EACH_ITEMS = re.compile(
    r"\b(?:(?:each|per|an|every) (?:item|question|prompt|input|task|instance|query)"
    r"|each \w+ (?:is|has|holds|contains|runs)|in (?:its|the) (?:prompt|context)"
    r"|in.context|context window|(?:model|it) (?:receives|gets|is given|sees)"
    r"|(?:in all|in total|altogether) on average)\b"
)
_SENTENCE_REACH = 150
_LOOK_BACK = 60
_COUNT_WORDS = {"a": "1", "one": "1", "two": "2"}
_MULTIPLIERS = {None: 1, "k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6}
_TOKENS_IN = {"token": 1, "word": 1.3, "page": 600}
# A shorter length says nothing about the context, and a longer one is cut down to this.
_SHORTEST_CONTEXT = 1000
_LONGEST_CONTEXT = 1e7
# All lengths from this one up are embedded as the same number.
_LONG_CONTEXT = 16_000
_ANY_LONG_CONTEXT = "100k"


def context_tokens(text: str, shown: int = 0) -> int | None:
    """Return the longest length of input that a text in lower case names, or else the length that a sample has `shown`.

    All lengths are in tokens.
    """
    mentions = [found for pattern in (_WITH_UNIT, _NAMED_CONTEXT, _BEFORE_CONTEXT) for found in pattern.finditer(text)]
    longest = max(map(_input_tokens, mentions), default=0) or shown
    return int(min(longest, _LONGEST_CONTEXT)) if longest >= _SHORTEST_CONTEXT else None


def _input_tokens(mention: re.Match[str]) -> float:
    text = mention.string
    before = text[max(0, mention.start() - _LOOK_BACK) : mention.start()]
    if _OTHER_LENGTH_BEFORE.search(before) or _OTHER_LENGTH_AFTER.match(text, mention.end()):
        return 0
    is_a_total = _WHOLE_COLLECTION.search(before) or _TOTAL.match(text, mention.end())
    if is_a_total and not _EACH_ITEMS.search(_clause_around(mention)):
        return 0
    count = float(_COUNT_WORDS.get(mention["number"], mention["number"]).replace(",", ""))
    return count * _MULTIPLIERS[mention["multiplier"]] * _TOKENS_IN[mention.groupdict().get("unit", "token")]


def _clause_around(mention: re.Match[str]) -> str:
    before = mention.string[max(0, mention.start() - _SENTENCE_REACH) : mention.start()]
    after = mention.string[mention.end() : mention.end() + _LOOK_BACK]
    return re.split(r"[.;] ", before)[-1] + mention[0] + re.split(r"[.;,] ", after)[0]


def without_long_lengths(text: str) -> str:
    """Return a text in lower case with one number for every long input, so that it says only that they are long."""
    for pattern in (_WITH_UNIT, _NAMED_CONTEXT, _BEFORE_CONTEXT):
        text = pattern.sub(_levelled, text)
    return text


def _levelled(mention: re.Match[str]) -> str:
    if _input_tokens(mention) < _LONG_CONTEXT:
        return mention[0]
    if "unit" in mention.groupdict():
        return f"{_ANY_LONG_CONTEXT} tokens"
    before = mention.string[mention.start() : mention.start("number")]
    after = mention.string[mention.end("multiplier") : mention.end()]
    return before + _ANY_LONG_CONTEXT + after
