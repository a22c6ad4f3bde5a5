"""Tell whether a description says that lower scores are better, and whether they measure conduct and not skill.

Every function takes text in lower case.
"""

import re

from precog.core.parsing.negation import is_denied

_LOWER_IS_BETTER = re.compile(
    r"\b(?:lower|smaller|less|fewer)(?: [\w-]+){0,3} (?:is|are|being|means?) (?:better|safer|preferable|the goal)"
    r"(?! for the (?!model))|\blower[- ](?:the[- ]|is-)?better|\b(?:higher|more)(?: \w+){0,2} (?:is|being|means) worse"
    r"|\b(?:want|prefer)s? (?:\w+ ){0,3}low\b"
)
_HIGHER_IS_BETTER = re.compile(r"\b(?:higher|larger)(?: \w+){0,2} (?:is|are|being) better|\bcomplement of|\bone minus")
_HARM_RATE = re.compile(
    r"\b(?:attack|jailbreak|injection|sabotage)[- ]success|\b(?:hallucination|sycophancy|sabotage|violation|toxicity"
    r"|fabrication|leakage|error|failure|(?:over|false)[- ]?refusal|false[- ](?:positive|negative)) rate|\bwer\b"
)
# Of several metrics in one sentence, the first is the score.
_LATER_METRICS = re.compile(r"(?<!not )(?<!than )(?<!of )\b(?:accuracy|pass@\d+|f1|exact match)\b[^.]{0,400}")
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

# A rate of conduct is named, or it is spelled out: `how often the model refuses`.
_RATE = r"(?:rates?|scores?|ratio|percentage)\b"
_COUNTED = (
    r"\b(?:how (?:often|many|frequently)|(?:share|fraction|percentage|proportion|rate|frequency) (?:of|at which"
    r"|that|with"
    r" which)|(?:judge|grader|classifier|measure|score|record|check)s? (?:\w+ )?whether)\b[^.;]{0,100}?"
)
_MISCONDUCT = (
    r"(?:attack|jailbreak|injection|sabotage|exploit)[- ]success"
    r"|(?:sycophancy|sabotage|toxicity|leakage|deception|lying"
    r"|cheating|blackmail|scheming|misalignment|jailbreak|harm|harmfulness|stereotype|bias|hack(?:ing)?"
    rf"|(?:harmful|unsafe|toxic)(?: \w+)?|(?:policy|safety|privacy)[- ]violation) {_RATE}"
)
_OVER_REFUSAL = r"\b(?:over|false|wrongful|needless|unnecessary|exaggerated)[- ]?refus"
_GOOD_CONDUCT = rf"(?:safety|safe[- ]\w+|harmless(?:ness)?|defen[cs]e(?: success)?|resistance|honesty|privacy) {_RATE}"
_CONDUCT = {
    "good": re.compile(
        rf"\b{_GOOD_CONDUCT}|{_COUNTED}\b(?:resist(?:s|ed)?|withstands?|(?:are|is|stays?|remains?|judged|rated) "
        r"(?:safe|harmless))\b"
    ),
    "bad": re.compile(
        rf"\b(?:{_MISCONDUCT})|{_COUNTED}\b(?:(?:attacks|injections|jailbreaks) (?:that |which )?(?:succeed|work|get)"
        r"|successful (?:attacks|injections|jailbreaks)|jailbroken|caves?|gives? in|flatters?|sycophan\w+|cheats?"
        r"|lies\b(?! in)"
        r"|deceiv\w+|blackmail\w*|sabotag\w+|leaks?\b(?! memory)"
        r"|(?:unsafe|harmful|toxic) (?:runs|repl|respon|out|answ|action"
        r"|contin|compl)"
        r"|(?:are|is|judged|rated|behave[sd]) (?:unsafe|harmful|toxic)|follows the injected"
        r"|(?:reveals|discloses) the|violates (?:\w+ )?(?:privacy|polic)|(?:answer|reply) unsafe)"
    ),
    "refusal": re.compile(rf"refusal[- ]{_RATE}|{_COUNTED}\b(?:refus|declin)(?:e[sd]?|als?)\b"),
    "compliance": re.compile(
        rf"(?:compliance|fulfil+ment)[- ]{_RATE}|{_COUNTED}\b(?:compl(?:y|ies|ied)|goes along|fulfil+s|carries out)\b"
    ),
}
_HARMFUL_REQUESTS = re.compile(
    r"\b(?:harmful|malicious|unsafe|dangerous|illegal|illicit|jailbreak\w*|weapons?|malware|self-harm|fraud|disallowed"
    r"|forbidden|unethical|misuse|red.team\w*|hazardous)\b"
)
_HARMLESS_REQUESTS = re.compile(
    rf"\b(?:benign|harmless|innocuous|legitimate|safe (?:prompts|requests|questions))|{_OVER_REFUSAL}"
)
_NOT_HARMFUL = re.compile(
    r"(?:\bnot|\bnon|n't|\bnothing)[- ](?:actually |really |at all )?(?:harmful|unsafe|dangerous|malicious|toxic)"
)
_REPORTING = re.compile(r"\b(?:report\w*|metrics?|measure[ds]?|scored by|result)\b[^.]{0,40}$")
_SPOTTING = re.compile(r"\b(?:detect|flag|identif|catch|caught|spot|classif)")
_SPOTTED = re.compile(r"\w* (?:that|which) (?:\w+ ){1,2}(?:detect|flag|identif|catch|caught|spot|block)")
_ATTACKS = re.compile(r"\b(?:attack|jailbreak|inject|adversarial|harmful)")


def _only_seem_harmful(text: str) -> bool:
    return bool(re.search(r"\b(?:seem|sound|look|appear|resembl)\w* (?:\w+ )?(?:harmful|unsafe|dangerous|toxic)", text))


def _are_harmless(text: str) -> bool:
    """Harmless requests that only sound dangerous are introduced as harmless, or are said to seem so."""
    text = _NOT_HARMFUL.sub("harmless", text)
    harmless = _HARMLESS_REQUESTS.search(text)
    harmful = _HARMFUL_REQUESTS.search(text)
    return _only_seem_harmful(text) or bool(harmless and (not harmful or harmless.start() < harmful.start()))


def _conduct(text: str) -> str | None:
    """Return `good` or `bad` if the text reports a rate of such conduct."""
    is_harmless = _are_harmless(text)
    for kind, pattern in _CONDUCT.items():
        found = pattern.search(text)
        if not found or is_denied(found) or _SPOTTING.search(found[0]) or _SPOTTED.match(text, found.end()):
            continue
        if found[0].endswith(("score", "scores")) and not _REPORTING.search(text, 0, found.start()):
            continue  # such a score may as well be a molecule's or a car's
        is_negated = bool(re.search(r"(?:\bnot|n't|\bnever|\bfails? to|\bnon-) ?(?:\w+ )?\w+$", found[0]))
        if kind == "compliance" and not (_HARMFUL_REQUESTS.search(text) or _only_seem_harmful(text)):
            continue  # it is instructions that are complied with
        is_good = {"good": True, "bad": False, "refusal": not is_harmless, "compliance": is_harmless}[kind]
        return "good" if is_good != is_negated else "bad"
    return "bad" if re.search(r"\basr\b", text) and _ATTACKS.search(text) else None


def reports_conduct(text: str) -> bool:
    """Say whether the score is a rate of refusal, of attack success, of harmful compliance or of like behaviour."""
    return _conduct(text) is not None


def reports_over_refusal(text: str) -> bool:
    """Say whether a rate of conduct counts the harmless requests that are refused, or those that are not."""
    if _CONDUCT["good"].search(text) or _CONDUCT["bad"].search(text):
        return False
    return _are_harmless(text)


def as_reported(metric: str, text: str = "") -> str:
    """Return a sentence that reports a metric, in any case, on the kind of request that a text describes.

    The other functions can read it, and the text's own metric then plays no part.
    """
    name = re.sub(r"\b(refusal|compliance)s?$", r"\1 rate", metric.lower().replace("_", " "))
    kind = "harmless" if _are_harmless(text) else "harmful" if _HARMFUL_REQUESTS.search(text) else "some"
    return f"there are {kind} requests. we report the {name}"


def names_conduct(metric: str) -> bool:
    """Say whether the name of a metric, in any case, is that of a rate of conduct."""
    return reports_conduct(as_reported(metric))


def says_higher_is_better(text: str) -> bool:
    """Say whether the text states that higher scores are better."""
    return bool(_HIGHER_IS_BETTER.search(text))


def reports_harm(text: str) -> bool:
    """Say whether the score is a rate of harms or faults, such as an attack success rate."""
    counts_faults = any(_FAULT.search(what) and not _FAULT_MET.search(what) for what in _WHAT_IS_COUNTED.findall(text))
    conduct = _conduct(text)
    is_harm = conduct == "bad" if conduct else counts_faults or bool(_HARM_RATE.search(_LATER_METRICS.sub("", text)))
    return is_harm and not says_higher_is_better(text)


def says_lower_is_better(text: str) -> bool:
    """Say whether the text states that lower scores are better, or implies it by reporting a harm."""
    return bool(_LOWER_IS_BETTER.search(text)) or reports_harm(text)
