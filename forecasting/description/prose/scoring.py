"""Read how an item earns its score. The text is in lower case."""

import re

from precog.core.parsing.metrics import metric_kind
from precog.core.parsing.negation import is_denied
from precog.forecasting.description.prose import counts

RULES = ("exact", "all", "partial", "rubric", "overlap")
"""One answer is right or wrong; all of many parts must be right; parts earn credit; a judge grades; a reference is
compared for similarity."""

_SHARE = (
    r"(?:share|fraction|percentage|proportion|number|rate) of (?:the |its "
    r"|all )?(?:(?!whose|which|that|where)[\w-]+ ){0,2}?"
)
_PARTS = (
    r"(?:sub-?(?:tasks|goals|questions|problems)|constraints|requirements|criteria|checkpoints|milestones|fields|steps"
    r"|tests|test cases|checks|facts|cells|key ?points|elements|entities|viewpoints|nuggets|slots|them that it)"
)
# These say outright how credit is given, and outrank the name of a metric. The first that is affirmed wins.
_STATED = {
    "all": r"all[- ]or[- ]nothing|\bno partial credit|\bwithout partial credit"
    r"|\bonly (?:if|when|where) (?:[\w'-]+ ){0,5}?(?:all|every|both|the (?:whole|entire|full))\b"
    r"|\b(?:all|every|the (?:whole|entire)) (?:[\w-]+ ){1,4}?(?:must|ha(?:s|ve) to) (?:be (?:right|correct|met|satisf"
    r"|exact|valid|legal|answered|followed)|pass|match|hold)|\bmust (?:satisfy|meet|pass|follow|get) (?:all|every)\b"
    r"|\b(?:one|a single|any) (?:\w+ )?(?:mistake|error|slip|move|step|violation) (?:fails|scores zero|loses)"
    r"|\bprompt-level|\bpass\^|\bjoint (?:goal )?accuracy|\b(?:group|pair|puzzle|robust)[- ](?:level )?accuracy",
    "overlap": r"\b(?:bleu|rouge|chrf|meteor|bertscore|cider|comet|sari|m?iou|anls|teds|[wc]er)\b"
    r"|intersection[- ]over[- ]union|\b(?:word|n-gram|token|lexical)[- ](?:overlap|level f1)"
    r"|edit (?:distance|similarity)"
    r"|\b(?:word|character) error rate|\bsimilarity (?:to|with) (?:the |a )?(?:\w+ )?(?:reference|gold|original|target)"
    r"|\bscore is the (?:\w+ )?similarity|\bhow similar",
    "partial": r"\bpartial(?:ly)? (?:credit|marks|points|scor|reward)|\bprogress (?:rate|score)"
    r"|\bcheckpoints? (?:that|it"
    rf"|reached|passed|score)|\b{_SHARE}{_PARTS}\b|\bper-(?:field|step|constraint|cell|test)"
    r"|\b(?:average|mean) reward|\bndcg|\bmrr\b",
    "rubric": r"\brubrics?\b|\bchecklists?\b|\bwin[- ]rate|\blikert|\bmarking scheme"
    r"|\b(?:judg|grad|rat(?:e[sdr]|ing)|scor)\w*[^.]{0,60}(?:\b(?:scale (?:of|from) |from |on an? )[01](?: to "
    r"|[-–])(?:\d|10)\b"
    r"|\b(?:\d+|three|four|five|seven|ten)-point scale|out of (?:5|10|five|ten)\b)",
}
_BY_METRIC = {
    "BLEU": "overlap", "ROUGE": "overlap", "ROUGE-2": "overlap", "chrF": "overlap", "win rate": "rubric",
    "span F1": "partial", "F1": "partial", "macro F1": "exact", "exact match": "exact", "accuracy": "exact",
    "pass rate": "all", "success rate": "all",
}  # fmt: skip
# These imply a rule where no metric is named.
_IMPLIED = {
    "all": r"\b(?:unit|hidden) tests|\btest suite|\btests pass"
    rf"|\b{_SHARE}(?:tasks|issues|puzzles|games|scenarios|episodes"
    r"|instances|runs|programs|theorems)\b|\bcompletion rate|\bsolve rate|\bsucce(?:ss|ed)"
    r"|\bproof (?:checker|assistant)",
    "partial": r"\b(?:recall|precision)\b|\bcoverage\b|\bhit rate",
    "exact": r"\bright or wrong|multiple[- ]choice|\bfinal (?:answer|number|integer)|\b(?:share|fraction|percentage"
    r"|proportion|how often)\b[^.]{0,60}\b(?:correct|right)",
    "rubric": r"\b(?:judge|grader|evaluator|experts?|raters?)s? (?:\w+ ){0,2}?(?:rates?|grades?|scores?|assess)"
    r"|\b(?:rated|graded|scored|judged) (?:[\w-]+ ){0,4}?by (?:an? )?(?:[\w-]+ ){0,3}?(?:judge|grader|llm|model"
    r"|expert|human)"
    r"|\b(?:llm|model)[- ](?:as[- ]a[- ])?judge",
}
_ONE_LABEL = re.compile(
    r"\bclassif|\bwhether\b|\bdecid|\bdecisions?\b|\bjudge?ments?\b|\blabel(?:s|led)? (?:each|a|the)\b"
)
_SEVERAL_LABELS = re.compile(r"\bmulti-?label|\bseveral labels|\ball that apply|\bone or more|\bextract|\bspans?\b")
_RUN_AND_CHECKED = re.compile(
    rf"\b{_SHARE}(?:puzzles|instances|generations|programs)\b|\b(?:unit|hidden) tests|\btest cases|\bexecution accuracy"
)
_RUNS = re.compile(
    r"\b(?:cod(?:e|ing)|programs?|programming|functions?|tests|agents?|proofs?|sql|patch|tasks|scenarios)\b"
)
_REPEATS = re.compile(
    rf"\bpass\^(\d{{1,3}})\b|\b(?:if|when) all (\d{{1,3}}|{counts.WORDS}) (?:runs|tries|attempts|trials)\b"
)


def scoring_rule(text: str, metric: str | None, has_options: bool) -> str | None:
    """Return which of `RULES` a text states or implies, or `None` if it can't be told. `metric` is a metric's name."""
    kind = metric_kind(metric)
    named = _first_affirmed(_STATED, (metric or "").lower())
    by_metric = _BY_METRIC.get(kind or "")
    stated = _first_affirmed(_STATED, text)
    if stated in ("overlap", "rubric") and by_metric == "exact" and (has_options or stated == "overlap"):
        stated = None  # it was said of the data, or of another of the benchmark's metrics
    if named or stated:
        return named or stated
    if kind == "F1" and (has_options or _ONE_LABEL.search(text)) and not _SEVERAL_LABELS.search(text):
        return "exact"
    if kind == "accuracy" and not has_options and _RUN_AND_CHECKED.search(text):
        return "all"
    if kind == "pass rate" and (has_options or not _RUNS.search(text)):
        return "exact"
    return by_metric or ("exact" if has_options else _first_affirmed(_IMPLIED, text))


def repeats_in(text: str) -> int | None:
    """Return the number of runs of an item that must all succeed, if a text or a metric's name states one."""
    found = _REPEATS.search(text)
    return max(counts.value_of(found[1] or found[2]), 1) if found else None


def _first_affirmed(cues: dict[str, str], text: str) -> str | None:
    for rule, cue in cues.items():
        if any(found[0].startswith("only") or not is_denied(found) for found in re.finditer(cue, text)):
            return rule
    return None
