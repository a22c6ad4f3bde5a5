"""What a label or a sentence says of the metric and the setup, and what kind of row or column it names."""

import re
from functools import lru_cache
from typing import NamedTuple

from precog.core.parsing.setups import SHOTS

_METRIC = re.compile(
    r"(?i)(?<![\w-])(?:(?:pass|cons|maj|avg|mean|acc|hits?|recall|precision|ndcg|mrr|map|[pr]\d?) ?[@^] ?(?:\d*\.?\d+"
    r"|k)|m?iou|(?:(?:macro|micro|weighted|token)[- ])?f-?1(?:[- ]scores?)?|(?:balanced |execution )?accurac(?:y|ies)"
    r"|acc(?:_norm)?\b\.?|exact[- ]match|str-em|em|precision|recall|prec\b\.?|^pre$|rec\b\.?|(?:sacre|sp)?bleu(?:-?\d)?"
    r"|rouge(?:-?(?:\d|l|lsum))?|r-[12l]|chrf\+*|meteor|comet|bertscore|(?:lc )?win[- ]?rates?|(?:attack "
    r"|task )?success rates?|asr|sr|au(?:ro|pr)?c|mrr|ndcg|(?:pass|solve|resolved?|error|refusal"
    r"|hallucination) rates?|spearman|pearson|kendall(?:-tau)?|(?:cohen's )?(?:kappa|κ)|correlations?|mcc|elo|rating"
    r"|percentile|perplexity|ppl|bpb|brier(?: scores?)?|ece|calibration error|r?mse|mae|[wc]er|[ρτ](?! ?=))(?![\w@]"
    r"|-[a-z]{4})"
)
_SPELLED = {"ρ": "spearman", "τ": "kendall", "κ": "kappa", "cohen's κ": "kappa", "em": "exact match"}
_SPELLED |= {
    "acc": "accuracy",
    "accuracies": "accuracy",
    "sr": "success rate",
    "prec": "precision",
    "pre": "precision",
    "rec": "recall",
}
_SETUP = re.compile(
    rf"(?i){SHOTS.pattern}|(?<![\w])(?:w/o? |no[- ]|with(?:out)? )?(?:cot|chain[- ]of[- ]thoughts?|rag"
    rf"|self-consistency)\b"
    r"|(?<!\w)[\wτ]{1,12} ?= ?[\d.]+k?|(?:\s\+\s?|\b(?:w/o?|with|without) )[^()]+(?:\([^()]*\))?|^ret-"
)
METHOD = re.compile(
    r"(?i)\b(?:prompt\w*|ours|base(?:line)?|vanilla|standard|direct|single|oracle|context|retriev\w+|scratchpad|react"
    r"|reflexion|sampling|greedy|voting|tools?|search|thinking|closed.book|open.book|icl|few|zero|self-\w+|pot|tot)\b"
)
AVERAGE = re.compile(
    r"(?i)(?<![\w-])(?:avg|ave|average[ds]?|overall)\b(?! ?@| precision)|^(?:mean|total|all|sum|micro|macro"
    r"|geo\.? ?mean)\W*$"
)
HUMAN = re.compile(r"(?i)\b(?:humans?|experts?|annotators?|crowd\w*|physicians?|doctors?|students?|people)\b(?!-?eval)")
TRIVIAL = re.compile(
    r"(?i)\b(?:random|chance|majority (?:class|baseline)|upper.bound|sota|state.of.the.art|gold)\b|^majority$"
)
FINE_TUNED = re.compile(
    r"(?i)(?<!no )(?<!w/o )(?<!without )(?<![a-z])(?:fine.?tun\w*|sft|ft|q?lora|dpo|grpo|ppo|rlhf|rl|rft|supervised"
    r"|trained|training.based)(?![a-z])(?!.free)|(?-i:^\+ ?\w+(?:RL|SFT|DPO)\b)"
)
NO_SCORE = re.compile(
    r"(?i)#|[Δ∆△$]|(?<![\w-])(?:param(?:eter)?s?|size|tokens?|toks?|cost|price|time|latency|speed\w*|throughput"
    r"|memory \(|flops|gpus?|length|len|words|count|number|num|no\. of|rank|year|date|gains?|diff(?:erence)?|delta"
    r"|improv\w*|impr|drop \(|p-value|std|stdev|variance|ci|steps|turns|calls|layers|heads|dim|epochs?|batch|lr"
    r"|temperature|samples|instances|examples|questions|efficiency|attempts|retries|ratio|freq\w*|significance"
    r"|context window|vocab\w*)(?![\w-])|\((?:m?s|sec|min|h|[gm]b|[kmb])\)|^[nkpbtz]$|^p (?!@)|χ"
)


class Label(NamedTuple):
    rest: str
    metric: str | None
    setup: tuple[str, ...]
    lower_is_better: bool | None
    percent: bool

    @property
    def is_measure(self) -> bool:
        """A metric of the paper's own."""
        return self.percent or self.lower_is_better is not None or self.rest.lower().endswith(" rate")


def metrics_in(text: str) -> list[str]:
    found = (re.sub(r"(?i)\.$| scores?$", "", name) for name in _METRIC.findall(text))
    spelled = (_SPELLED.get(name.lower(), name.lower() if name[1:].islower() else name) for name in found)
    return list(dict.fromkeys(spelled))


def setups_in(text: str) -> list[str]:
    return [found[0].strip(" -") for found in _SETUP.finditer(text) if not found[0].lower().startswith("n=")]


@lru_cache(maxsize=8192)
def read_label(text: str) -> Label:
    lower, percent = True if "↓" in text else False if "↑" in text else None, "%" in text
    text = re.sub(
        r"[↑↓%*∗†‡]|(?i:\(ours\))|\[[^\]]*\]|\((?:[nN] ?= ?)?[\d,]{1,7}(?: \w+s)?\)(?<!\(20\d\d\))", " ", text[:300]
    )
    setups, text = setups_in(text), _SETUP.sub(" ", text)
    metrics, rest = metrics_in(text), _METRIC.sub(" ", text)
    rest = " ".join(re.sub(r"[(\[][\s,;/.-]*[)\]]", " ", rest).split()).strip(" ,;:/-–")
    return Label(
        re.sub(r"(?<=\()\W+|[\s,;-]+(?=\))", "", rest), " ".join(metrics) or None, tuple(setups), lower, percent
    )
