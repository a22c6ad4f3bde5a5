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
from precog.forecasting.model.protocol import HIGH_LEVEL, LEVELS, Prediction, quantile
from precog.forecasting.regression.logits import to_logit, to_score

_NUMBER = r"(\d{1,3}(?:[.,]\d{1,2}(?=[ %]|$|\n)|\.\d+)?)(?!\.?\d)"
_IS = r"(?: ?\([^()\n]{0,30}\))?(?: ?[:=]| is| would be)[:\s]{0,8}(?:about |around |approximately |roughly |[~≈] ?)?"
_TO = r" ?(?:%|percent)? ?(?:-|to|and|,|;|\.\.) ?"
_NAME = r"(?:(?:my|final|predicted|expected|estimated|point) ){0,3}(?:score|forecast|prediction|estimate)"
_NAME += r"(?: ?\([^()\n]{0,30}\))?"
# What opens a line, a sentence or a field is the answer. `The chance score: 25` is not.
_MARKER = re.compile(rf"(?:^[\W\d]{{0,6}}?|[.,;{{|] ?)({_NAME})(?: ?[:=] ?| ?\n)|(<score>)", re.MULTILINE)
_IN_PROSE = re.compile(rf"\b(?=my |final ){_NAME} (?:is|would be):? |\A(?=[\d.]+ ?%?\.?\Z)")
# A number that is no list item, range, sum, mark out of ten or difference; then any percent sign and any margin.
_FIGURE = re.compile(
    rf"\s{{0,8}}(?:about |around |approximately |roughly |[~≈] ?)?(?!(?<=\n)\d[.)] ){_NUMBER}"
    r"(?! ?(?:%? ?(?:[-+x×]|to) ?\d|(?:/|out of) ?(?! ?100\b)|points? (?:above|below|higher|lower|more|less)))( ?%)?"
    rf"(?: ?(?:±|\+/-) ?{_NUMBER})?"
)
_INTERVAL = re.compile(rf"\b(?:interval|range|ci){_IS}(?:from |between )?[\[(]? ?{_NUMBER}{_TO}{_NUMBER}")
_ENDS = [re.compile(rf"\b{end}(?: bound)?{_IS}{_NUMBER}") for end in ("low(?:er)?", "(?:high|upper)")]
_CONFIDENCE_WORDS = {"very low": 0.1, "low": 0.25, "medium": 0.5, "moderate": 0.5, "high": 0.75, "very high": 0.9}
_CONFIDENCE = re.compile(
    rf"\bconfidence(?: level| score)?{_IS}"
    rf"(?:{_NUMBER}(?!-\d)(?:( ?%)| ?(?:/|out of) ?([1-9]\d*))?|({'|'.join(_CONFIDENCE_WORDS)}))"
)
# A model that states no doubt still has some: each half of its interval is at least this wide, in logits.
_NARROWEST = 0.02


class Answer(NamedTuple):
    """A forecast as a model stated it: a score from 0 to 100, an 80% interval, and a confidence from 0 to 1."""

    score: float
    interval: tuple[float, float] | None
    confidence: float | None


def read_answer(reply: Reply, may_be_tiny: bool) -> Answer | None:
    """Return the last forecast that a reply marks as one, or `None` if it has none that can be trusted.

    A score such as `0.62` may be meant as a fraction. It is read only with a percent sign, or if the score
    `may_be_tiny` and the interval reaches above 1.
    """
    text = _plain_text(reply)
    figure = _last_figure(text)
    if not figure:
        return None
    number, percent_sign, margin = figure.groups()
    score = _number(number)
    interval = _interval(text, score)
    if margin and not interval:
        interval = (max(score - _number(margin), 0), min(score + _number(margin), 100))
    is_in_points = percent_sign or (may_be_tiny and interval and interval[1] > 1)
    if score > 100 or (0 < score < 1 and not is_in_points):
        return None
    if reply.finish == "length" and not interval:
        return None  # In reasoning that was cut off, a score alone may be one that it was only weighing.
    return Answer(score, interval, _confidence(text))


def _plain_text(reply: Reply) -> str:
    """Return the reply in lower case, without its thinking and its markup."""
    text = re.sub(r"""[*`"'#$]|\\(?=%)""", "", without_thinking(reply.said).lower()).replace("_", " ")
    text = re.sub(r"[^\S\n]+", " ", re.sub(r"[‐-―−]", "-", text)).strip()
    # A number that was cut short is another number.
    return text.rstrip("0123456789.") if reply.finish == "length" else text


def _last_figure(text: str) -> re.Match[str] | None:
    """A marker with the word `score` outranks other markers, and any marker outranks a forecast given in prose."""
    markers = list(_MARKER.finditer(text))
    markers = [marker for marker in markers if "score" in marker[0]] or markers or list(_IN_PROSE.finditer(text))
    return _FIGURE.match(text, markers[-1].end()) if markers else None


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _interval(text: str, score: float) -> tuple[float, float] | None:
    """Return the last stated interval if it holds the score. Its ends may be stated together or apart."""
    if together := _INTERVAL.findall(text):
        stated = together[-1]
    else:
        stated = [found[-1] for end in _ENDS if (found := end.findall(text))]
    if len(stated) != len(_ENDS):
        return None
    low, high = sorted(map(_number, stated))
    return (low, min(high, 100)) if low <= score <= high else None


def _confidence(text: str) -> float | None:
    found = _CONFIDENCE.findall(text)
    if not found:
        return None
    number, percent_sign, out_of, word = found[-1]
    if word:
        return _CONFIDENCE_WORDS[word]
    share = _number(number)
    if out_of:
        share /= int(out_of)
    elif percent_sign or share > 1:
        share /= 100
    return share if share <= 1 else None


def pooled(answers: Sequence[Answer], default: Prediction) -> tuple[Prediction, float | None]:
    """Return one prediction for several answers, and their mean stated confidence.

    The score is their median. The distribution is the mixture of theirs, so that disagreement widens it.
    """
    mixture = np.concatenate([_quantiles(answer, default) for answer in answers])
    quantiles = np.quantile(mixture, LEVELS) if len(answers) > 1 else mixture
    stated = [answer.confidence for answer in answers if answer.confidence is not None]
    return Prediction(median(answer.score for answer in answers), quantiles), fmean(stated) if stated else None


def _quantiles(answer: Answer, default: Prediction) -> Floats:
    """Return half a normal curve on each side, in logits. Without an interval, the default's width is borrowed."""
    centre = to_logit(answer.score)
    if answer.interval is None:
        return to_score(centre + to_logit(default.quantiles) - to_logit(default.score))
    below, above = np.maximum(np.abs(to_logit(answer.interval) - centre), _NARROWEST) / quantile(NORMAL, HIGH_LEVEL)
    return to_score(centre + NORMAL * np.where(NORMAL < 0, below, above))
