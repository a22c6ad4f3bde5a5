"""Say when a model can't take a task's input, and forecast what it scores without that input."""

import math
import re
from collections.abc import Sequence

import numpy as np

from precog.core.records import Model
from precog.corpus.models.catalogue import ModelMatch
from precog.forecasting import hyperparameters as hp
from precog.forecasting.description import scales
from precog.forecasting.description.prose.scope import parts_of
from precog.forecasting.description.reading import Reading
from precog.forecasting.model.calibration import NORMAL
from precog.forecasting.model.protocol import Prediction, Question
from precog.forecasting.regression.logits import flipped

# The input kinds of which a model needs one. A video can be shown as frames.
_ENOUGH_FOR = {"image": {"image"}, "video": {"video", "image"}, "audio": {"audio"}}
_NEEDED = {"image": "images", "video": "video or its frames", "audio": "audio"}
_HANDED_OVER = re.compile(
    r"\b(?:given|gets|reads|sees|receives) (?:an? |each |the )?(?:scanned|photographed)\b"
    r"|\btranscribes? (?:\w+ ){0,2}(?:audio|speech|recordings|recorded)\b"
    r"|\bquestions? about (?:\w+ ){0,2}(?:images|photos)\b"
    r"|\b(?:given|shown|shows|sees|receives|watches|hears|listens to|(?:input|item|question|problem) (?:is|has))"
    r" (?:an?|one|two|several|each|the) "
    r"(?:(?!docker|container)\w+ )?(?:image|photo(?:graph)?|picture|screenshot|video|recording|audio clip)s?\b"
    r"(?!'s| (?:caption|description|transcript|title|game|comment))",
    re.IGNORECASE,
)
_ON_A_SCREEN = re.compile(r"\b(?:screenshots?|pixels|camera|mock-?ups?)\b", re.IGNORECASE)
_GIVEN_AS_TEXT = re.compile(
    r"(?<!not )(?<!n't )\btext[- ]only|\bonly text\b|\b(?:as|in) (?:plain )?text\b"
    r"|\bascii\b|\bsvg\b|\bcomments\b|\btranscripts? of\b"
    r"|\b(?:no|without) (?:the |any )?(?:images?|pictures?|audio|videos?)\b",
    re.IGNORECASE,
)
_LENGTH_OF_NO_INPUT = re.compile(
    r"\b(?:corpus|corpora|data ?set|treebank|vocabulary|lexicon|total\w*|trained|writes?|generates?|outputs?)\b"
    r"[^.:;]{0,40}\d[\d,.]*[- ]?\w*[- ](?:token|word|page)"
    r"|(?:token|word|page)s? (?:in total|corpus|data ?set|of output)",
    re.IGNORECASE,
)
_COUNTS_ERRORS = re.compile(r"\berrors?\b|\b[wc]er\b|\bdistance\b|\bmistakes?\b", re.IGNORECASE)
_LENGTHS_VARY = re.compile(
    r"(?:\bto|\bat most|\bunder|\bbetween \S+ and) (?:about )?\d[\d,.]*[- ]?(?:k|m|thousand|million)?[- ]"
    r"(?:token|word|page)",
    re.IGNORECASE,
)


def why_cannot(question: Question) -> str | None:
    """Return why the model can't take the task's input, or `None` if it can or if that isn't known."""
    model = question.match.model
    reading = question.reading
    if _lacks_modality(model, reading):
        kinds = " and ".join(kind for kind in model.inputs or [] if kind != "pdf")
        return f"the task needs {_NEEDED[reading.facts.modality]}, and {model.name} takes only {kinds}"
    if _share_that_fits(model, reading) < 1:
        length = reading.facts.context_tokens
        return f"the task's inputs reach {length:,} tokens, and the window of {model.name} is {model.context_tokens:,}"
    return None


def is_commonly_lacked(reading: Reading, models: Sequence[Model]) -> bool:
    """Say whether many of the models that were measured on a task can't take its whole input either."""
    lacking = sum(why_cannot(Question(reading, ModelMatch(model))) is not None for model in models)
    return lacking >= hp.COMMON_LACK_SHARE * len(models)


def without_input(prediction: Prediction, question: Question) -> Prediction:
    """Return the forecast for a model that lacks the task's input, from the forecast that it would have with it.

    The model is near guessing on the part of the task whose input it doesn't get. Where lower is better, an error
    rate rises, but a rate of harm stays as it is, since missing an input is no reason to do more harm.
    """
    model = question.match.model
    reading = question.reading
    received = 0.0 if _lacks_modality(model, reading) else _share_that_fits(model, reading) ** hp.CUT_INPUT_POWER
    turned = reading.facts.lower_is_better
    if received == 1 or (turned and not _COUNTS_ERRORS.search(parts_of(reading.text.description).own)):
        return prediction
    # The score goes last, as a quantile at the middle of the distribution.
    scores = np.append(np.sort(flipped(prediction.quantiles, turned)), flipped(prediction.score, turned))
    deviations = np.append(NORMAL, 0.0)
    odds = hp.BLIND_SHARE / (1 - hp.BLIND_SHARE) * np.exp(hp.BLIND_SHARE_DEVIATION * deviations)
    luck = hp.GUESSING_DEVIATION * deviations if reading.chance else 0.0
    blind = reading.chance + luck + odds / (1 + odds) * np.maximum(scores - reading.chance, 0)
    mixed = received * scores + (1 - received) * np.clip(blind, 0, scores)
    reported = flipped(mixed, turned)
    return Prediction(float(reported[-1]), np.sort(reported[:-1]))


def _lacks_modality(model: Model, reading: Reading) -> bool:
    if model.inputs is None or not _needs_more_than_text(reading):
        return False
    return _ENOUGH_FOR[reading.facts.modality].isdisjoint(model.inputs)


def _needs_more_than_text(reading: Reading) -> bool:
    if reading.facts.modality == "text":
        return False
    if reading.facts.modality != reading.text.facts.modality:  # the user set the modality
        return True
    description = parts_of(reading.text.description).own
    if _HANDED_OVER.search(description):
        return True
    # An agent can often work through tools, files or a page's source, and code can handle pictures unseen.
    is_indirect = _estimate(reading, "interaction") >= hp.LEAST_AGENT_INTERACTION or reading.format in (
        "actions",
        "code",
    )
    if is_indirect and not _ON_A_SCREEN.search(description):
        return False
    return not _GIVEN_AS_TEXT.search(description) and _estimate(reading, "perception") >= hp.LEAST_PERCEPTION


def _estimate(reading: Reading, demand: str) -> float:
    """Return precog's own rating. A rater's slip must not be enough to rule a model out."""
    return float(reading.ratings[scales.DEMANDS.index(demand)])


def _share_that_fits(model: Model, reading: Reading) -> float:
    """Return the share of a typical input that fits the model's window, which is 1 if either length is unknown."""
    length = reading.facts.context_tokens
    if not length or not model.context_tokens or model.context_tokens >= hp.ENOUGH_OF_A_LENGTH * length:
        return 1.0
    share = model.context_tokens / length
    if length != reading.text.facts.context_tokens:  # the user set the length
        return share
    description = parts_of(reading.text.description).own
    if _LENGTH_OF_NO_INPUT.search(description) and _estimate(reading, "context") < hp.LEAST_CONTEXT_DEMAND:
        return 1.0
    # This is the mean share of inputs whose lengths are spread evenly up to the longest.
    return share * (1 - math.log(share)) if _LENGTHS_VARY.search(description) else share
