"""Read from free text how a model was run: its shots, reasoning, tools and attempts."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from precog.core.parsing.negation import is_denied

# How far each setting lies from a reasoning model's default.
EFFORT = {"off": -1.0, "minimal": -0.8, "low": -0.35, "medium": 0.0, "on": 0.1, "high": 0.25, "xhigh": 0.35}
_COUNTS = {"zero": 0, "no": 0, "one": 1, "single": 1, "two": 2, "three": 3, "four": 4, "few": 4, "five": 5}
_COUNTS |= {"six": 6, "eight": 8, "ten": 10, "twelve": 12}
_DENIED = r"(?:\bno|\bnot|n't|\bnever|\bwithout|\bw/o) (?:(?!but|and|then)\w+ ){0,3}?"
_RULED_OUT = (
    r"(?: \w+){0,4}? (?:is|are) (?:not (?:allowed|permitted|used|available)|disabled|forbidden|(?:turned )?off)"
)
_COUNT = r"(\d{1,3}|" + "|".join(_COUNTS) + ")"
SHOTS = re.compile(
    rf"\b{_COUNT}[- ]?shots?\b|\bshots?\s*[=:]\s*{_COUNT}\b"
    rf"|\b{_COUNT} (?:(?:worked|solved|labell?ed|in-context|few-shot|prompt) examples?|demonstrations?|exemplars?)\b"
    rf"|\b{_COUNT} examples? (?:\w+ ){{0,2}}?(?:in|per) (?:the |each )?(?:prompt|context)"
)
# Wordings that give the shots but, unlike `SHOTS`, are not a label that can be cut out of a text.
_EXAMPLES_FIRST = re.compile(
    rf"\b(?:prompts? (?:\w+ ){{0,2}}?(?:with|includes?|contains?|has|holds?|shows?)|preceded by)"
    rf" {_COUNT} examples?\b(?! of)"
)
_ANY_EXAMPLES = re.compile(
    r"\b(?:(?:in-context|worked|solved|few-shot) examples?|demonstrations|exemplars|in-context learning"
    r"|(?:(?<=without )|(?<=without any ))examples(?! of))\b"
)
# In a terse setup such as `no cot few-shot`, the denial is used up by the setting in between.
_OTHER_SETTINGS = ("cot ", "thought ", "thinking ", "reasoning ", "tools ")
_COUNT_DENIALS = ("not ", "n't use ", "not use ")
_THINKING_OFF = re.compile(
    r"\b(no|non|without)[- ]?(extended )?think|\bnon-?reasoning|\b(thinking|reasoning|effort)[ =:]*(is )?"
    r"(off|none|disabled)|^none$"
)
_EFFORT = re.compile(
    r"\b(?:effort|reasoning|thinking)[ =:]*(minimal|low|medium|x?high|max)\b"
    r"|\b(minimal|low|medium|x?high|max)(?:imum)?[- ](?:reasoning|thinking|effort|compute)"
    r"|^(minimal|low|medium|x?high)$"
)
_THINKING_ON = re.compile(r"(?<!critical )\bthinking\b|^(think|reasoning)$|\breasoning[ =:]*(mode|on\b|enabled)")
_DIRECT = re.compile(
    r"\b(no|without( any)?) (cot|chain.of.thought|reasoning|explanation)|^direct\b|=(direct|vanilla)"
    r"|\b(answer\w*|respond\w*|repl\w+) directly|\bdirect(ly)? (answer|prompt|repl)|answer.only|budget=\d\d?\b"
    rf"|{_DENIED}(cot\b|chain.of.thought|step.by.step)|(\bcot|chain.of.thought){_RULED_OUT}"
)
_COT = re.compile(r"(\b|_)cot\b|chain.of.thought|step.by.step|budget=\d{3}")
_NO_TOOLS = re.compile(rf"{_DENIED}tools?\b|tools=(none|no|off)|\btools?{_RULED_OUT}")
_TOOLS = re.compile(
    r"\btools?\b(?!=(unknown|varies))|\bagent|scaffold|\breact\b|code (execution|interpreter)"
    r"|\bsearch\b|brows|with python"
)
_ATTEMPTS = re.compile(
    r"\b(?:pass|maj|cons|success|best)[@ -](?:of[- ]|at[- ])?(\d{1,4})\b|\b(\d{1,4}) attempts (?:per|at|for|each)"
)


@dataclass(frozen=True)
class Setup:
    """How a model was run. `None` means that the text doesn't say."""

    shots: int | None = None
    chain_of_thought: bool | None = None
    effort: str | None = None
    tools: bool | None = None
    attempts: int | None = None

    def over(self, other: "Setup") -> "Setup":
        """Return this setup, with its gaps filled from `other`."""
        return replace(other, **{name: value for name, value in vars(self).items() if value is not None})

    def words(self) -> list[str]:
        """Return everything but the shots, in words that `read_setup` reads back."""
        parts = [
            {True: "cot", False: "direct", None: ""}[self.chain_of_thought],
            f"thinking={self.effort}" if self.effort else "",
            {True: "tools", False: "no tools", None: ""}[self.tools],
            f"pass@{self.attempts}" if self.attempts and self.attempts > 1 else "",
        ]
        return [part for part in parts if part]


@lru_cache(maxsize=4096)
def read_setup(text: str | None, shots: int | None = None) -> Setup:
    """Return the setup that a text describes. `shots`, where it is given, overrides the text."""
    text = (text or "").strip().lower()
    attempts = _ATTEMPTS.search(text)
    return Setup(
        shots=_read_shots(text) if shots is None else shots,
        chain_of_thought=_read_switch(text, off=_DIRECT, on=_COT),
        effort=_read_effort(text),
        tools=_read_switch(text, off=_NO_TOOLS, on=_TOOLS),
        attempts=max(1, int(_matched_group(attempts))) if attempts else None,
    )


def _matched_group(found: re.Match[str]) -> str:
    """Each alternative of a pattern has a group of its own, and only one of them matches."""
    return next(filter(None, found.groups()))


def _read_shots(text: str) -> int | None:
    """The first count that isn't denied wins. To deny examples, and give no count, is to say zero-shot."""
    denies_examples = any(map(is_denied, _ANY_EXAMPLES.finditer(text)))
    for mention in (*SHOTS.finditer(text), *_EXAMPLES_FIRST.finditer(text)):
        count = _matched_group(mention)
        follows_a_setting = text.endswith(_OTHER_SETTINGS, 0, mention.start())
        if count == "few" and is_denied(mention) and not follows_a_setting:
            denies_examples = True
        elif not text.endswith(_COUNT_DENIALS, 0, mention.start()):
            return _COUNTS[count] if count in _COUNTS else int(count)
    return 0 if denies_examples else None


def _read_switch(text: str, off: re.Pattern[str], on: re.Pattern[str]) -> bool | None:
    """A denial wins, because `no tools` mentions tools too."""
    if off.search(text):
        return False
    return True if on.search(text) else None


def _read_effort(text: str) -> str | None:
    if _THINKING_OFF.search(text):
        return "off"
    if found := _EFFORT.search(text):
        return _matched_group(found).replace("max", "xhigh")
    return "on" if _THINKING_ON.search(text) else None
