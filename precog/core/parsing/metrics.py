"""Read a metric's name for its kind, its direction, and whether it has a form from 0 to 100."""

import re
from functools import lru_cache

# Catching or avoiding a harm is a good thing, so these words turn a harm's name round.
_HARM_MET = r"detect|flag|refus|resist|(?<!in)accura|f1|\b(no|non|without|free)\b"
_HARMS = (
    r"attack|jailbreak|injection|sabotage|harmful|unsafe|malicious|sycophan|hallucinat|fabricat|violation|leak"
    r"|revealing|toxic|edit distance|(failure|fail|error) rate|factual error|false (positive|negative)"
    r"|\b(asr|wer|cer|ter|fpr|fnr|wrong|incorrect\w*|inaccura\w+|unsuccessful|unsolved|unresolved|incomplete)\b"
    r"|\bnot (correct|solved|resolved)|^(errors?|failures?|failed)$"
)
# The first kind that matches wins, so the narrow ones come first.
_KINDS = {
    "harm rate": rf"^(?!.*({_HARM_MET})).*({_HARMS})",
    "BLEU": r"bleu",
    "ROUGE-2": r"rouge[- _]?2$",
    "ROUGE": r"rouge|meteor",
    "chrF": r"chrf|\bsari\b",
    "macro F1": r"macro",
    "span F1": r"(micro|span|entity|event).*f1",
    "F1": r"(\b|_|sem)f[- ]?(1|0\.5|measure|score)|precision|recall",
    "exact match": r"exact[ _-]?match|^em$",
    "pass rate": r"pass ?@|pass[ _-](at|rate)|execution|resolve|unit test|fix rate|repair|patch",
    "success rate": r"success|solve|complet|proved|progress",
    "win rate": r"win[ _-]?rate",
    "accuracy": r"accura|(\b|_)acc(\b|_)|correct",
    "graded score": r"verifier|reward|rubric|similarity|ndcg|\bmrr\b|\bauc|distance|partial",
}
KINDS = tuple(_KINDS)
_GENERIC = re.compile(r"((overall|average|mean|total|composite|benchmark)[ _]?)*(score|average)?( \(.*\))?")
_NO_PERCENT_FORM = re.compile(
    r"\b(elo|perplexity|ppl|bits per|bpb|dollars?|usd|cost|latency|kappa|spearman|pearson|kendall|correlation"
    r"|mcc|matthews|r?mse|mae|loss|rank|stderr|brier|bleurt)\b|\bthresh(old)?$"
)
_NOT_THE_TASK = re.compile(r"valid response rate|position agreement|instruction following rate|parse rate")


@lru_cache(maxsize=4096)
def metric_kind(name: str | None) -> str | None:
    """Return the kind of metric that a name means, whether its words are joined by spaces or by underscores."""
    text = (name or "").strip().lower().replace("_", " ")
    return next((kind for kind, pattern in _KINDS.items() if re.search(pattern, text)), None)


def is_recognised(name: str) -> bool:
    """Say whether a name means a known kind of metric, or is a harmless generic one such as `score`."""
    return metric_kind(name) is not None or _GENERIC.fullmatch(name.strip().lower()) is not None


def why_unusable(name: str) -> str | None:
    """Return the reason that a metric's values can't be stored as records, or `None` where they can."""
    text = name.lower().replace("_", " ")
    if _NOT_THE_TASK.search(text):
        return "a parse rate or position agreement, not a score"
    return "no 0-100 form" if _NO_PERCENT_FORM.search(text) else None
