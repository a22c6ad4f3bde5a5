"""Scripted tiers of a cascade."""

from support.server import completion, number_in, truthful, verdict


def sure_of(word, other, probability):
    return completion(word, tokens=[(word, {word: probability, other: 1 - probability})])


def tiers(body):
    """The small judge is sure and right on three items in four. It is unsure of the rest, and wrong on half."""
    if body["model"] == "large":
        return truthful(body)
    n = number_in(body)
    right = n % 2 == 0
    if n % 8 in (0, 5):
        return sure_of("Incorrect", "Correct", 0.65)
    return sure_of(verdict(right), verdict(not right), 0.97)
