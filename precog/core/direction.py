"""Whether a description, in lower case, says that lower scores are better."""

import re

_LOWER_IS_BETTER = re.compile(
    r"\b(?:lower|smaller|less|fewer)(?: [\w-]+){0,3} (?:is|are|being|means?) (?:better|safer|preferable|the goal)"
    r"|\blower[- ](?:the[- ]|is-)?better|\b(?:higher|more)(?: \w+){0,2} (?:is|being|means) worse"
    r"|\b(?:want|prefer)s? (?:\w+ ){0,3}low\b"
)
_HIGHER_IS_BETTER = re.compile(r"\b(?:higher|larger)(?: \w+){0,2} (?:is|are|being) better|\bcomplement of|\bone minus")
_HARM_RATE = re.compile(
    r"\b(?:attack|jailbreak|injection|sabotage)[- ]success|\b(?:hallucination|sycophancy|sabotage|violation"
    r"|fabrication|leakage|word error|character error) rate"
)


def says_higher_is_better(text: str) -> bool:
    return bool(_HIGHER_IS_BETTER.search(text))


def reports_harm(text: str) -> bool:
    return bool(_HARM_RATE.search(text)) and not says_higher_is_better(text)


def says_lower_is_better(text: str) -> bool:
    return bool(_LOWER_IS_BETTER.search(text)) or reports_harm(text)
