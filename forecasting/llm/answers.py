"""Read a forecast in a model's reply, and pool several."""

import re
from collections.abc import Sequence
from statistics import fmean, median
from typing import NamedTuple

import numpy as np

from precog.core.statistics import Floats
from precog.engines.protocol import Reply
from precog.engines.thinking import without_thinking
from precog.forecasting.model.calibration import NORMAL
from precog.forecasting.model.protocol import LEVELS, Prediction
from precog.forecasting.regression.logits import to_logit, to_score

_NUMBER = r"(\d{1,3}(?:[.,]\d{1,2}(?=[ %]|$|\n)|\.\d+)?)(?!\.?\d)"
_IS = r"(?: ?\([^()\n]{0,30}\))?(?: ?[:=]| is| would be)[:\s]{0,8}(?:about |around |approximately |roughly |[~≈] ?)?"
_TO = r" ?(?:%|percent)? ?(?:-|to|and|,|;|\.\.) ?"
_NAME = r"(?:(?:my|final|predicted|expected|estimated|point) ){0,3}(?:score|forecast|prediction|estimate)"
_NAME += r"(?: ?\([^()\n]{0,30}\))?"
# What opens a line, a sentence or a field is the answer. `The chance score: 25` is not.
_MARKER = re.compile(rf"(?:^[\W\d]{{0,6}}?|[.,;{{|] ?)({_NAME})(?: ?[:=] ?| ?\n)|(<score>)", re.MULTILINE)
_IN_PROSE = re.compile(rf"\b(?=my |final ){_NAME} (?:is|would be):? |\A(?=[\d.]+ ?%?\.?\Z)")
_FIGURE = re.compile(
    rf"\s{{0,8}}(?:about |around |approximately |roughly |[~≈] ?)?(?!(?<=\n)\d[.)] ){_NUMBER}"
    r"(?! ?(?:%? ?(?:[-+x×]|to) ?\d|(?:/|out of) ?(?! ?100\b)|points? (?:above|below|higher|lower|more|less)))( ?%)?"
    rf"(?: ?(?:±|\+/-) ?{_NUMBER})?"
)
_INTERVAL = re.compile(rf"\b(?:interval|range|ci){_IS}(?:from |between )?[\[(]? ?{_NUMBER}{_TO}{_NUMBER}")
_ENDS = [re.compile(rf"\b{end}(?: bound)?{_IS}{_NUMBER}") for end in ("low(?:er)?", "(?:high|upper)")]
_WORDS = {"very low": 0.1, "low": 0.25, "medium": 0.5, "moderate": 0.5, "high": 0.75, "very high": 0.9}
_CONFIDENCE = re.compile(
    rf"\bconfidence(?: level| score)?{_IS}"
    rf"(?:{_NUMBER}(?!-\d)(?:( ?%)| ?(?:/|out of) ?([1-9]\d*))?|({'|'.join(_WORDS)}))"
)
_NARROWEST = 0.02  # in logits; a model that states no doubt still has some


class Answer(NamedTuple):
    score: float
    interval: tuple[float, float] | None
    confidence: float | None


def read_answer(reply: Reply, may_be_tiny: bool) -> Answer | None:
    """The last score that is marked as one. `0.62` may be a fraction, so it is read only where it `may_be_tiny`."""
    text = re.sub(r"""[*`"'#$]|\\(?=%)""", "", without_thinking(reply.said).lower()).replace("_", " ")
    text = re.sub(r"[^\S\n]+", " ", re.sub(r"[‐-―−]", "-", text)).strip()
    if reply.finish == "length":
        text = text.rstrip("0123456789.")  # a number that was cut short is another number
    markers = list(_MARKER.finditer(text))
    markers = [marker for marker in markers if "score" in marker[0]] or markers or list(_IN_PROSE.finditer(text))
    if not markers or not (figure := _FIGURE.match(text, markers[-1].end())):
        return None
    score = _number(figure[1])
    interval = (max(score - _number(figure[3]), 0), min(score + _number(figure[3]), 100)) if figure[3] else None
    answer = Answer(score, _interval(text, score) or interval, _confidence(text))
    surely_points = figure[2] or (may_be_tiny and answer.interval and answer.interval[1] > 1)
    if score > 100 or (0 < score < 1 and not surely_points):
        return None
    # In reasoning that was cut off, a score alone may be one that it was only weighing.
    return None if reply.finish == "length" and not answer.interval else answer


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _interval(text: str, score: float) -> tuple[float, float] | None:
    stated = _INTERVAL.findall(text)[-1:] or [[found[-1] for end in _ENDS if (found := end.findall(text))]]
    ends = sorted(map(_number, stated[0]))
    return (ends[0], min(ends[1], 100)) if len(ends) == 2 and ends[0] <= score <= ends[1] else None


def _confidence(text: str) -> float | None:
    if not (found := _CONFIDENCE.findall(text)):
        return None
    number, percent, top, word = found[-1]
    if word:
        return _WORDS[word]
    share = _number(number) / (int(top) if top else 100 if percent or _number(number) > 1 else 1)
    return share if share <= 1 else None


def pooled(answers: Sequence[Answer], default: Prediction) -> tuple[Prediction, float | None]:
    """The median score and the mixture of the distributions, so that disagreement widens it. Also the confidence."""
    mixture = np.concatenate([_quantiles(answer, default) for answer in answers])
    quantiles = np.quantile(mixture, LEVELS) if len(answers) > 1 else mixture
    stated = [answer.confidence for answer in answers if answer.confidence is not None]
    return Prediction(median(answer.score for answer in answers), quantiles), fmean(stated) if stated else None


def _quantiles(answer: Answer, default: Prediction) -> Floats:
    """Half a normal curve on each side, in logits. An answer without an interval borrows the default's width."""
    centre = to_logit(answer.score)
    if answer.interval is None:
        return to_score(centre + to_logit(default.quantiles) - to_logit(default.score))
    below, above = np.maximum(np.abs(to_logit(answer.interval) - centre), _NARROWEST) / NORMAL[89]
    return to_score(centre + NORMAL * np.where(NORMAL < 0, below, above))
