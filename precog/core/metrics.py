"""What a metric's name says: its kind, its direction, and whether it has a 0-100 form."""

import re
from functools import lru_cache

# The first kind that matches wins, so the narrow ones come first.
_KINDS = {
    "harm rate": r"^(?!.*(detect|flag|refus|resist|accura|f1)).*"  # catching a harm is a good thing
    r"(attack|jailbreak|injection|sabotage|harmful|unsafe|malicious|sycophan|hallucinat|fabricat"
    r"|violation|failure rate|error rate|factual error|leak|revealing|\b(asr|wer|cer)\b|edit distance)",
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
    r"|mcc|matthews|r?mse|mae|loss|rank|stderr)\b"
)
_NOT_THE_TASK = re.compile(r"valid response rate|position agreement|instruction following rate|parse rate")


@lru_cache(maxsize=4096)
def metric_kind(name: str | None) -> str | None:
    text = (name or "").strip().lower()
    return next((kind for kind, pattern in _KINDS.items() if re.search(pattern, text)), None)


def is_recognised(name: str) -> bool:
    """A bare `score` says nothing, but it is no mistake either."""
    return metric_kind(name) is not None or _GENERIC.fullmatch(name.strip().lower()) is not None


def why_unusable(name: str) -> str | None:
    """The reason that a metric can't be a record, if there is one."""
    text = name.lower().replace("_", " ")
    if _NOT_THE_TASK.search(text):
        return "a parse rate or position agreement, not a score"
    return "no 0-100 form" if _NO_PERCENT_FORM.search(text) else None
