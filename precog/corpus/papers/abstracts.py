"""Results that a paper states in its abstract."""

import re

from precog.corpus.papers import findings
from precog.corpus.papers.findings import PaperFinding
from precog.corpus.papers.names import labels
from precog.corpus.papers.names.benchmarks import Benchmarks
from precog.corpus.papers.names.model_mentions import model_spans
from precog.corpus.papers.paper import Paper, sentences_in

_FIGURE = re.compile(r"(?<![\w.,+-])(\d{1,3}(?:\.\d+)? ?%|\d{1,3}\.\d+(?![\w.]?\d|[ -]?[a-zA-Z×]\b))")
_SCORED = re.compile(
    r"(?i)\b(?:achiev|scor|reach|attain|obtain|get|solv|resolv|answer|accura|yield|manag|succe)|^ ?\($"
)
_A_GAIN = re.compile(
    r"(?i)(?:\b(?:by|from|up to|over|than|under|below|above|within|(?:gain|improvement|increase|drop|gap|margin)s? of)"
    r"(?: \w+){0,2} |[<>~] ?)$"
)
_GAIN_AFTER = re.compile(
    r"(?i) ?(?:[-–] ?\d|(?:\w+ ){0,2}(?:improv|gain|chance|random|baseline|increas|higher|lower|better|worse|drop"
    r"|reduc|more|fewer|less|points|of the per))"
)
_OTHER_SUBJECT = re.compile(
    r"(?i)\b(?:our|we|humans?|experts?|while|whereas|compared|than|others?|vs|chance|random|average[sd]?)\b"
)


def findings_in_abstract(paper: Paper, benchmarks: Benchmarks) -> list[PaperFinding]:
    found: list[PaperFinding] = []
    for sentence in sentences_in(paper.abstract):
        models = model_spans(sentence)
        for figure in _FIGURE.finditer(sentence):
            before = [model for model in models if model.end() <= figure.start()]
            if not before or any(model.start() <= figure.start() < model.end() for model in models):
                continue
            between, after = sentence[before[-1].end() : figure.start()], sentence[figure.end() :]
            in_a_list = len(before) > 1 and re.fullmatch(
                r",? (?:and |or )?", sentence[before[-2].end() : before[-1].start()]
            )
            if in_a_list or not _SCORED.search(between) or _OTHER_SUBJECT.search(between):
                continue
            if _A_GAIN.search(between) or _GAIN_AFTER.match(after):
                continue
            clause = re.split(r"[,;] | and |\d+(?:\.\d+)?%", after)[0]
            named = benchmarks.first_in(clause) or benchmarks.first_in(sentence)
            if dataset := benchmarks.in_full(named.dataset) if named else benchmarks.introduced:
                metrics = labels.metrics_in(f"{clause} {between[-40:]} {sentence}")
                finding = PaperFinding(before[-1][0], dataset, figure[1].replace(" ", ""), sentence, series=len(found))
                finding.metric = next(iter(metrics), "score")
                finding.mark = findings.FINE_TUNED if re.search(r"(?i)fine.?tun", sentence) else None
                found.append(finding)
    return found
