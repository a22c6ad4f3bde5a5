"""Notice text that precog can't forecast from, and say so instead of giving a confident number."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from precog.forecasting.description.prose import english
from precog.forecasting.description.prose.scope import parts_of
from precog.forecasting.description.reading import Reading
from precog.forecasting.model.protocol import LEVELS, Forecaster, Prediction, Question

_EVALUATION = re.compile(
    r"\b(?:models?|llms?|benchmark\w*|evaluat\w+|accura\w+|scor(?:e|es|ed|ing)|metric|data ?sets?|multiple.choice"
    r"|questions?|tasks?|classif\w+|prompt\w*|answer\w*|test\w*|problems?|agents?|judg\w+|label\w*|f1|\w+.shot"
    r"|exams?|items?|summari\w+|translat\w+|reasoning|measur\w+|grad(?:e|ed|er|ing)|assess\w+|check\w+|correct\w*"
    r"|puzzles?|predict\w*|options|extract\w*|generat\w+)\b"
)
# Phrases that hardly occur outside the description of an evaluation.
_TELLING = re.compile(
    r"\b(?:the|a|an|each|language|small|vision) (?:model|llm|system|agent|assistant|judge)s? (?!was|of|and|has been)\w+"
    r"|\bllms?\b|\bbenchmark|\bwe (?:report|measure|count|score|evaluate)|\bspearman|\bpearson|\bgets? right"
    r"|\b(?:gpt|llama|qwen|claude|gemini)[- ]?\d\S* (?:would|will|could|can) (?:max|saturat|solv|pass|handl|scor|do\b)"
)
_QUOTED = re.compile(r"""(?<!\w)(?:"[^"]+"|'[^']+'|“[^”]+”|「[^」]+」)(?!\w)""")
_FEWEST_WORDS = 4
# Words about evaluation are cues. Those that begin with the same few letters count once.
_STEM_LETTERS = 5

# A text is on topic if its similarity to the cards, with these bonuses, reaches the least topicality.
_LEAST_TOPICALITY = 0.28
_CUE_BONUS = 0.03
_MOST_CUES = 4
_TELLING_BONUS = 0.2

# A text with this many cues is English if it has enough common English words, whatever else it holds.
_ENOUGH_CUES = 2

# An unreadable text's forecast keeps this share of its distance from the middle of the scale.
_KEPT_SHARE = 0.3
_MIDDLE = 50


@lru_cache(maxsize=16)  # one forecast asks several times
def why_unreadable(reading: Reading) -> str | None:
    """Return why the description can't be forecast from, and what to do about it, or `None` if it can."""
    text = parts_of(reading.text.description).own.lower()
    cues = {cue[:_STEM_LETTERS] for cue in _EVALUATION.findall(text)}
    if _is_foreign(_QUOTED.sub(" ", text) if cues else text, len(cues)):
        return "the description doesn't seem to be in English, and precog reads only English; translate it"
    if len(english.WORD.findall(reading.text.description)) < _FEWEST_WORDS:
        return "the description is too short to forecast from; say what the model is given, asked and scored on"
    topicality = reading.topicality + _CUE_BONUS * min(len(cues), _MOST_CUES)
    if reading.text.facts.metric or _TELLING.search(text):
        topicality += _TELLING_BONUS
    if topicality < _LEAST_TOPICALITY:
        return "the text doesn't seem to describe an evaluation; say what the model is given, asked and scored on"
    return None


def _is_foreign(text: str, cues: int) -> bool:
    # An English description may include items in another language, so it takes more than their presence.
    if cues >= _ENOUGH_CUES and (english.has_enough_english(text) or english.opens_in_english(text)):
        return False
    return english.is_foreign(text)


def _widened(prediction: Prediction) -> Prediction:
    """Make any score as likely as any other. The forecast itself keeps a little of what is known of the model."""
    return Prediction(_MIDDLE + _KEPT_SHARE * (prediction.score - _MIDDLE), np.asarray(100 * LEVELS))


def answers(forecaster: Forecaster, questions: Sequence[Question]) -> list[Prediction]:
    """Return the forecaster's predictions as a user gets them, which is widened where the text is unreadable."""
    unreadable = {reading: why_unreadable(reading) for reading in {question.reading for question in questions}}
    return [
        _widened(prediction) if unreadable[question.reading] else prediction
        for question, prediction in zip(questions, forecaster.predict(questions), strict=True)
    ]
