"""Find the scores that a paper states in a sentence."""

import re
from collections.abc import Sequence

from precog.corpus.papers import findings
from precog.corpus.papers.findings import PaperFinding
from precog.corpus.papers.names import labels
from precog.corpus.papers.names.benchmarks import Benchmarks
from precog.corpus.papers.names.model_mentions import MODEL_NAME

# This is a percentage, or a decimal that is no version and has no unit.
_FIGURE = re.compile(r"(?<![\w.,+-])(\d{1,3}(?:\.\d+)? ?%|\d{1,3}\.\d+(?![\w.]?\d|[ -]?[a-zA-Z×]\b))")
_SAYS_SCORED = re.compile(
    r"(?i)\b(?:achiev|scor|reach|attain|obtain|get|solv|resolv|answer|accura|yield|manag|succe)|^ ?\($"
)
# These words, before or after a figure, make it a difference, a bound or a range, and not a score.
_GAIN_BEFORE = re.compile(
    r"(?i)(?:\b(?:by|from|up to|over|than|under|below|above|within|(?:gain|improvement|increase|drop|gap|margin)s? of)"
    r"(?: \w+){0,2} |[<>~] ?)$"
)
_GAIN_AFTER = re.compile(
    r"(?i) ?(?:[-–] ?\d|(?:\w+ ){0,2}(?:improv|gain|chance|random|baseline|increas|higher|lower|better|worse|drop"
    r"|reduc|more|fewer|less|points|of the per))"
)
# After one of these words, a figure may belong to something other than the model that was last named.
_OTHER_SUBJECT = re.compile(
    r"(?i)\b(?:our|we|humans?|experts?|while|whereas|compared|than|others?|vs|chance|random|average[sd]?)\b"
)


def findings_in(sentences: Sequence[str], benchmarks: Benchmarks) -> list[PaperFinding]:
    """Return each figure that the sentences give as one named model's score on one data set."""
    found: list[PaperFinding] = []
    for sentence in sentences:
        says_scored = False
        for figure in _FIGURE.finditer(sentence):
            model = _model_after(figure, sentence) or _model_before(figure, sentence)
            if model is None:
                continue
            between = sentence[model.end() if model.end() <= figure.start() else 0 : figure.start()]
            after = sentence[figure.end() :]
            # In `A solves 30% and B 22%`, the verb is not repeated.
            says_scored = bool(_SAYS_SCORED.search(between)) or (says_scored and not between.strip())
            is_gain = _GAIN_BEFORE.search(between) or _GAIN_AFTER.match(after)
            if is_gain or not says_scored or _OTHER_SUBJECT.search(between):
                continue
            clause = re.split(r"[,;] | and |\d+(?:\.\d+)?%", after)[0]
            if named := benchmarks.all_in(clause) or benchmarks.all_in(sentence) or benchmarks.own:
                finding = PaperFinding(model[0], named[0], figure[1].replace(" ", ""), sentence, series=len(found))
                # The metric that is named nearest to the figure comes first.
                finding.metric = next(iter(labels.metrics_in(f"{clause} {between[-40:]} {sentence}")), "score")
                finding.mark = findings.FINE_TUNED if re.search(r"(?i)fine.?tun", sentence) else None
                finding.doubts = [findings.IN_PROSE]
                found.append(finding)
    return found


def _model_after(figure: re.Match[str], sentence: str) -> re.Match[str] | None:
    """Return the model that follows the figure in brackets, as in `44% (GPT-5)`."""
    return MODEL_NAME.match(sentence, figure.end() + 2) if sentence.startswith(" (", figure.end()) else None


def _model_before(figure: re.Match[str], sentence: str) -> re.Match[str] | None:
    """Return the last model before the figure, unless it ends a list of models or the figure is part of a name."""
    models = list(MODEL_NAME.finditer(sentence))
    before = [model for model in models if model.end() <= figure.start()]
    if not before or any(model.start() <= figure.start() < model.end() for model in models):
        return None
    ends_list = len(before) > 1 and re.fullmatch(r",? (?:and |or )?", sentence[before[-2].end() : before[-1].start()])
    return None if ends_list else before[-1]
