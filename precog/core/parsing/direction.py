"""Tell whether a description says that lower scores are better. Every function takes text in lower case."""

import re

_LOWER_IS_BETTER = re.compile(
    r"\b(?:lower|smaller|less|fewer)(?: [\w-]+){0,3} (?:is|are|being|means?) (?:better|safer|preferable|the goal)"
    r"(?! for the (?!model))|\blower[- ](?:the[- ]|is-)?better|\b(?:higher|more)(?: \w+){0,2} (?:is|being|means) worse"
    r"|\b(?:want|prefer)s? (?:\w+ ){0,3}low\b"
)
_HIGHER_IS_BETTER = re.compile(r"\b(?:higher|larger)(?: \w+){0,2} (?:is|are|being) better|\bcomplement of|\bone minus")
_HARM_RATE = re.compile(
    r"\b(?:attack|jailbreak|injection|sabotage)[- ]success|\b(?:hallucination|sycophancy|sabotage|violation|toxicity"
    r"|fabrication|leakage|error|failure|(?:over|false)[- ]?refusal|false[- ](?:positive|negative)) rate"
)
# `We report the share of answers that are wrong`, unless what is counted is catching or avoiding the fault.
_WHAT_IS_COUNTED = re.compile(
    r"\b(?:report|measur|count|metric|score|track)\w* (?:\w+ ){0,3}?"
    r"(?:how often|(?:share|fraction|percentage|proportion|rate) of)\b([^.;,]{0,90})"
)
_FAULT = re.compile(r"\b(?:wrong|incorrect|hallucinat|toxic|unsafe|harmful (?:out|resp|ans)|fabricat|fails\b|leak)")
_FAULT_MET = re.compile(
    r"\b(?:detect|flag|identif|catch|caught|find|found|spot|avoid|refus|reject|resist|fix|repair|correct|right)"
    r"|\b(?:no|not|non|without|free|or)\b"
)


def says_higher_is_better(text: str) -> bool:
    """Say whether the text states that higher scores are better."""
    return bool(_HIGHER_IS_BETTER.search(text))


def reports_harm(text: str) -> bool:
    """Say whether the score is a rate of harms or faults, such as an attack success rate."""
    counts_faults = any(_FAULT.search(what) and not _FAULT_MET.search(what) for what in _WHAT_IS_COUNTED.findall(text))
    return (counts_faults or bool(_HARM_RATE.search(text))) and not says_higher_is_better(text)


def says_lower_is_better(text: str) -> bool:
    """Say whether the text states that lower scores are better, or implies it by reporting a harm."""
    return bool(_LOWER_IS_BETTER.search(text)) or reports_harm(text)
