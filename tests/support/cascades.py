"""Scripted tiers of a cascade."""

from support.server import completion, number_in, truthful, verdict


def sure_of(word, other, probability):
    return completion(word, tokens=[(word, {word: probability, other: 1 - probability})])


def tiers(body):
    """The small judge is sure and right on three items in four, and unsure and wrong on the fourth."""
    if body["model"] == "large":
        return truthful(body)
    n = number_in(body)
    right = n % 2 == 0
    return sure_of(verdict(right), verdict(not right), 0.97) if n % 4 else sure_of("Incorrect", "Correct", 0.65)
