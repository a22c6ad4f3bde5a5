"""Find the scores that a text states for named models, as in `GPT-4o gets 12%`."""

import re

from precog.corpus.benchmarks.spellings import spelling_key
from precog.corpus.benchmarks.written_names import well_known_keys
from precog.corpus.models.catalogue import Catalogue
from precog.corpus.papers.names.model_mentions import MODEL_NAME

_REACH = 120
_SCORE = r"(?P<score>\d{1,3}(?:\.\d+)?)(?!\.?\d|,\d)(?P<percent> ?(?:%|percent\b|per cent\b))?"
_SCORING = (
    r"scor(?:e[sd]|ing)|gets?|got|getting|achiev(?:e[sd]|ing)|reach(?:e[sd]|ing)|attain(?:s|ed)|obtain(?:s|ed)"
    r"|manage[sd]|solve[sd]|resolve[sd]|passe[sd]|(?:is|sits|stands|tops out) at"
)
_MEASURE = r"accuracy|score|f1|pass@1|exact match|(?:success|pass|resolve) rate"
_HEDGE = r"(?:(?:only|just|about|around|roughly|approximately|merely|a mere) |~)?"
_SCORE_AFTER = re.compile(
    rf"(?:\)?,? (?:(?:which|only|still|already|currently) )?(?P<verb>{_SCORING}) {_HEDGE}"
    rf"(?:an? (?:\w+ )?(?:{_MEASURE}) of )?|['’]s (?:{_MEASURE}) (?:is|was|of) | \(|: | at | ){_HEDGE}{_SCORE}",
    re.IGNORECASE,
)
_SCORE_BEFORE = re.compile(rf"(?<![\w.,-]){_SCORE}(?: (?:{_MEASURE}))? (?:for |\()$", re.IGNORECASE)
_ABOUT_SCORES = re.compile(rf"\b(?:{_SCORING}|{_MEASURE}|scores|results?|best|baselines?)\b", re.IGNORECASE)
_NOT_MEASURED = re.compile(
    r"\b(?:if|whether|unless|until|once|suppose|assum\w+|expect\w*|hope|predict|guess|target|goal|threshold|want|need"
    r"|will|would|should|could|might)\b",
    re.IGNORECASE,
)
_NOT_A_SCORE = re.compile(
    r" ?[-–/] ?\d| (?:to \d|or\b|higher|lower|more|less|fewer|better|worse|above|below|faster|cheaper|agreement"
    r"|improvement|gain|relative|of (?:the )?(?:human|cost|budget|votes))",
    re.IGNORECASE,
)
_ENDS_A_BARE_SCORE = re.compile(rf"\s*(?:[.,;)]|$)| (?:and|but|while|on|here|{_MEASURE})\b", re.IGNORECASE)
_ON_A_NAME = re.compile(r"(?: \w+)? on (?:the )?(?P<name>[A-Z][\w+-]*)")
_JOINED = re.compile(r",? and |, ")


def stated_scores(text: str, catalogue: Catalogue) -> list[tuple[str, float]]:
    """Return each model that a text gives one score for, with that score from 0 to 100, in the text's order.

    Counts, thresholds, hopes, differences and scores on other benchmarks are left out. A model has its name in the
    catalogue, if it is there.
    """
    scores: dict[str, set[float]] = {}
    previous_end = 0
    for named in MODEL_NAME.finditer(text):
        # In `A and B get 12% and 30%`, the first score is not B's.
        is_in_a_list = previous_end and _JOINED.fullmatch(text, previous_end, named.start())
        previous_end = named.end()
        score = _score_before(text, named) if is_in_a_list else _score_beside(text, named)
        if score is not None:
            match = catalogue.find(named[0])
            scores.setdefault(match.model.name if match else named[0], set()).add(score)
    return [(model, stated.pop()) for model, stated in scores.items() if len(stated) == 1]


def _sentence_before(text: str, named: re.Match[str]) -> str:
    return re.split(r"[.!?]\s", text[max(0, named.start() - _REACH) : named.start()])[-1]


def _score_beside(text: str, named: re.Match[str]) -> float | None:
    stated = _SCORE_AFTER.match(text, named.end())
    if not stated:
        return _score_before(text, named)
    before = _sentence_before(text, named)
    says_it_is_a_score = _ABOUT_SCORES.search(before) or _ABOUT_SCORES.search(stated[0])
    if not says_it_is_a_score or _NOT_MEASURED.search(before) or _NOT_A_SCORE.match(text, stated.end()):
        return None
    if not stated["percent"]:
        is_count = re.match(r"solve|resolve|passe", stated["verb"] or "")
        if is_count or not _ENDS_A_BARE_SCORE.match(text, stated.end()):
            return None
    return None if _is_on_another_benchmark(text, stated.end()) else _on_percent_scale(stated)


def _score_before(text: str, named: re.Match[str]) -> float | None:
    before = _sentence_before(text, named)
    stated = _SCORE_BEFORE.search(before)
    if not stated or not stated["percent"] or not _ABOUT_SCORES.search(before) or _NOT_MEASURED.search(before):
        return None
    return None if _is_on_another_benchmark(text, named.end()) else _on_percent_scale(stated)


def _on_percent_scale(stated: re.Match[str]) -> float | None:
    """Return the score, unless it is a bare number so low that it may be a fraction or a rating out of ten."""
    score = float(stated["score"])
    is_doubtful = not stated["percent"] and score <= 10
    return None if is_doubtful or score > 100 else score


def _is_on_another_benchmark(text: str, position: int) -> bool:
    """Say whether `on NAME` follows, with a name that is famous or that the text has nowhere else."""
    found = _ON_A_NAME.match(text, position)
    if not found:
        return False
    return spelling_key(found["name"]) in well_known_keys() or text.count(found["name"]) == 1
