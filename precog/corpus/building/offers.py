"""Add to the catalogue what providers' offers and the curated model lines say: windows, inputs, weights and prices."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from precog.core.parsing.dates import parse_date
from precog.core.records import Model
from precog.core.tables.reading import Row, read_table
from precog.corpus.models.catalogue import Catalogue
from precog.corpus.models.names import parse_name

_INPUT_KINDS = ("text", "image", "audio", "video", "pdf")
_OWN_PROVIDER = {
    "Alibaba": "alibaba",
    "Amazon": "amazon-bedrock",
    "Anthropic": "anthropic",
    "Cohere": "cohere",
    "DeepSeek": "deepseek",
    "Google": "google",
    "MiniMax": "minimax",
    "Mistral AI": "mistral",
    "Moonshot AI": "moonshotai",
    "NVIDIA": "nvidia",
    "OpenAI": "openai",
    "xAI": "xai",
    "Zhipu AI": "zai",
}
# The maker points these names at each new model in turn.
_MOVING_NAMES = {"deepseek-chat", "deepseek-reasoner"}
# An offer under another name is of another release, unless the two dates are this close.
_SAME_RELEASE = timedelta(days=120)
_PRICE_DIGITS = 4


def with_offers(models: Sequence[Model], offers_file: Path, priced: date) -> list[Model]:
    """Return the models with the facts of their offers, whose prices held on the day `priced`."""
    catalogue = Catalogue(models)
    offers = defaultdict(list)
    for offer in read_table(offers_file, ["provider", "model"]):
        if model := _offered_model(offer, catalogue):
            offers[model.name].append(offer)
    return [
        model.model_copy(update=_offered_facts(model, offers[model.name], priced)) if model.name in offers else model
        for model in models
    ]


def with_line_facts(models: Sequence[Model], lines_file: Path) -> list[Model]:
    """Return the models with the curated facts of their lines. For each fact, the first pattern that fits holds.

    A line's window overrules the offers', since hosts cut windows short. Its inputs add to theirs for a like reason.
    """
    lines = read_table(lines_file, ["pattern"])
    completed = []
    for model in models:
        fitting = [line for line in lines if re.search(line.required("pattern"), model.name, re.IGNORECASE)]
        facts: dict[str, Any] = {}
        if line := _first_with("inputs", fitting):
            facts["inputs"] = _in_order({*line.required("inputs").split("+"), *(model.inputs or [])})
        if line := _first_with("context_tokens", fitting):
            facts["context_tokens"] = line.count("context_tokens")
        if model.open_weights is None and (line := _first_with("open_weights", fitting)):
            facts["open_weights"] = line.flag("open_weights")
        completed.append(model.model_copy(update=facts))
    return completed


def _first_with(column: str, lines: Sequence[Row]) -> Row | None:
    return next((line for line in lines if line.text(column)), None)


def _in_order(kinds: set[str]) -> list[str]:
    return [kind for kind in _INPUT_KINDS if kind in kinds]


def _offered_model(offer: Row, catalogue: Catalogue) -> Model | None:
    name = offer.required("model").rsplit("/", 1)[-1]
    match = catalogue.find(offer.required("model")) or catalogue.find(offer.text("name") or name)
    if match and match.model.kind == "base":
        # Providers serve the tuned build, even under the base model's address.
        match = catalogue.find(f"{name}-instruct")
    if not match or match.model.vague or name in _MOVING_NAMES:
        return None
    released = offer.text("released")
    if released and match.model.released and not _has_name_of(offer, match.model):
        return match.model if abs(parse_date(released) - match.model.released) <= _SAME_RELEASE else None
    return match.model


def _has_name_of(offer: Row, model: Model) -> bool:
    return sorted(parse_name(offer.required("model")).words) == sorted(parse_name(model.name).words)


def _offered_facts(model: Model, offers: Sequence[Row], priced: date) -> dict[str, Any]:
    own = [offer for offer in offers if offer.text("provider") == _OWN_PROVIDER.get(model.maker or "")]
    own = [offer for offer in own if _has_name_of(offer, model)] or own
    trusted = own or offers
    # A host may serve less than the model can take, so the most that any of them offers is kept.
    window = max(offer.count("context_tokens") or 0 for offer in trusted)
    inputs = {kind for offer in trusted for kind in (offer.text("inputs") or "").split("+")}
    facts: dict[str, Any] = {"context_tokens": window or None, "inputs": _in_order(inputs) or None}
    if model.open_weights is None:
        facts["open_weights"] = any(offer.flag("open_weights") for offer in trusted)
    if prices := _prices(own) or _prices(offers):
        # The middle offer is a typical one, and its two prices stay together.
        input_price, output_price = sorted(prices)[(len(prices) - 1) // 2]
        facts |= {"input_price": input_price, "output_price": output_price, "priced": priced}
    return facts


def _prices(offers: Sequence[Row]) -> list[tuple[float, float]]:
    """Return each offer's prices of input and output. A price of 0 is a free tier's, and so is no price."""
    pairs = [(offer.number("input_price"), offer.number("output_price")) for offer in offers]
    return [(round(read, _PRICE_DIGITS), round(written, _PRICE_DIGITS)) for read, written in pairs if read and written]
