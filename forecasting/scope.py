"""Notice text that precog can't forecast from, and say so instead of giving a confident number."""

import re
from collections.abc import Sequence

import numpy as np

from precog.forecasting.protocol import LEVELS, Forecaster, Prediction, Question
from precog.forecasting.reading import Reading

_WORD = re.compile(r"[^\W\d_]+")
_ENGLISH = frozenset(
    [
        "the",
        "of",
        "and",
        "to",
        "is",
        "are",
        "with",
        "for",
        "that",
        "from",
        "by",
        "it",
        "its",
        "each",
        "which",
        "this",
        "be",
        "or",
        "on",
        "as",
        "at",
        "has",
        "have",
        "must",
        "we",
        "how",
        "what",
        "one",
        "an",
        "given",
        "into",
        "whether",
    ]
)
# Common short words of other languages in the Latin alphabet that are not also English words.
_FOREIGN = frozenset(
    [
        "le",
        "la",
        "les",
        "des",
        "du",
        "une",
        "et",
        "est",
        "sont",
        "pour",
        "dans",
        "avec",
        "sur",
        "qui",
        "que",
        "el",
        "los",
        "las",
        "una",
        "del",
        "con",
        "por",
        "para",
        "es",
        "se",
        "y",
        "en",
        "de",
        "un",
        "il",
        "di",
        "che",
        "della",
        "sono",
        "gli",
        "der",
        "das",
        "und",
        "ist",
        "sind",
        "mit",
        "von",
        "zu",
        "ein",
        "eine",
        "einer",
        "den",
        "wird",
        "werden",
        "auf",
        "im",
        "het",
        "een",
        "van",
        "zijn",
        "wordt",
        "os",
        "uma",
        "da",
        "dos",
        "com",
        "em",
        "não",
        "och",
        "att",
        "är",
        "som",
        "på",
        "av",
        "og",
        "er",
        "det",
        "til",
        "się",
        "jest",
        "na",
        "z",
        "w",
        "oraz",
        "je",
        "jsou",
        "ja",
        "ovat",
        "ve",
        "bir",
        "bu",
        "için",
        "ile",
        "dan",
        "yang",
        "untuk",
        "dengan",
        "dari",
        "của",
        "và",
        "các",
        "là",
        "în",
        "și",
        "cu",
        "és",
        "az",
    ]
)
_EVALUATION = re.compile(
    r"\b(?:models?|llms?|benchmark\w*|evaluat\w+|accura\w+|scor(?:e|es|ed|ing)|metric|data ?sets?|multiple.choice"
    r"|questions?|tasks?|classif\w+|prompt\w*|answer\w*|test\w*|problems?|agents?|judg\w+|label\w*|f1|\w+.shot"
    r"|exams?|items|summari\w+|translat\w+|reasoning|measur\w+|grad(?:e|ed|er|ing)|assess\w+|check\w+|correct\w*"
    r"|puzzles?|predict\w*|exact.match|pass@\d+|bleu|rouge|options|extract\w*|generat\w+)\b"
)
_FEWEST_WORDS = 4


def why_unreadable(reading: Reading) -> str | None:
    text = reading.text.description.lower()
    words, letters = _WORD.findall(text), [letter for letter in text if letter.isalpha()]
    english, foreign = sum(word in _ENGLISH for word in words), sum(word in _FOREIGN for word in words)
    cues = {cue[:5] for cue in _EVALUATION.findall(text)}
    # An English description may quote items in another language, so it takes more than their presence.
    plainly_english = english >= 4 and english >= 0.06 * len(words) and len(cues) >= 2
    other_script = sum(not letter.isascii() for letter in letters) > 0.3 * len(letters)
    no_english = len(words) >= 12 and english == 0 and sum(not word.isascii() for word in words) >= 3
    if not plainly_english and (other_script or no_english or foreign > max(english, 1)):
        return "the description doesn't seem to be in English, and precog reads only English; translate it"
    if len(words) < _FEWEST_WORDS:
        return "the description is too short to forecast from; say what the model is given, asked and scored on"
    likeness = reading.topicality + 0.08 * min(len(cues), 4)
    if likeness < 0.5:
        return "the text doesn't seem to describe an evaluation; say what the model is given, asked and scored on"
    return None


def _widened(prediction: Prediction) -> Prediction:
    """Any score is as likely as any other. The forecast keeps a little of what is known of the model."""
    return Prediction(50 + 0.3 * (prediction.score - 50), np.asarray(100 * LEVELS))


def answers(forecaster: Forecaster, questions: Sequence[Question]) -> list[Prediction]:
    """As a user would get them: widened where the text is unreadable."""
    unreadable = {reading: why_unreadable(reading) for reading in {q.reading for q in questions}}
    return [
        _widened(prediction) if unreadable[question.reading] else prediction
        for question, prediction in zip(questions, forecaster.predict(questions), strict=True)
    ]
