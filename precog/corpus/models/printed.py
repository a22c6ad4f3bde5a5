"""Take off what papers and gateways print around a model's name: a maker in front, a remark or an agent's harness."""

import re
from collections.abc import Iterator

from precog.corpus.models.names import parse_name, split_effort

_MAKER = re.compile(
    r"""^(open\s?ai|anthropic|google(\sdeepmind)?|deepmind|meta(\sai)?|microsoft|alibaba(\scloud)?|x-?ai|cohere|amazon
    |aws|azure(\sopenai)?|nvidia|ibm|moonshot(\s?ai)?|zhipu(\s?ai)?|z\.?ai|thudm|bytedance|doubao|baidu|tencent|xiaomi
    |mistral(\s?ai)?|deepseek(-ai)?|qwen|minimax|allenai|ai2|ai21(\slabs)?|01[.-]ai|tii|stepfun|perplexity)
    (['\u2019]s)?[\s:_-]+(?=[a-z])""",
    re.VERBOSE | re.IGNORECASE,
)
# A brand that a paper has left out, or has put where the maker doesn't.
_BRANDS = (
    (re.compile(r"^(chat)?gpt[\s-]*(?=o\d)", re.IGNORECASE), ""),
    (re.compile(r"^chatgpt(?=[\s-]*\d)", re.IGNORECASE), "gpt"),
    (re.compile(r"^(?=(opus|sonnet|haiku)[\s-]*\d)", re.IGNORECASE), "claude "),
    (re.compile(r"^(?=r1[\s-]distill)", re.IGNORECASE), "deepseek "),
    (re.compile(r"^llava[\s-]*next", re.IGNORECASE), "llava-1.6"),
)
_BRACKETS = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]")
_HARNESS = (
    r"(?:(?:mini-)?swe[- ]?agent|openhands|opendevin|agentless|aider|claude[- ]code|(?:codex|gemini)[- ]cli|cursor"
    r"|cline|terminus(?:[- ]\d)?|react|codeact|autocoderover|moatless|browser[- ]use|opencode)"
)
_JOINED_BY = r"(?:\s*\+\s*|\s+(?:with|w/|via|in|/)\s+)"
_HARNESS_BEFORE = re.compile(rf"{_HARNESS}(?:{_JOINED_BY}(.+)|\s*[(\[](.+)[)\]])", re.IGNORECASE)
_HARNESS_AFTER = re.compile(rf"(.+?){_JOINED_BY}{_HARNESS}", re.IGNORECASE)
# A remark with one of these words speaks of other weights than those that the name alone means.
_OTHER_WEIGHTS = re.compile(
    r"\b(s?ft|fine-?\s?tun\w*|tuned|(re)?trained|q?lora|rl\w*|[dgkop]r?po|ours?|my|distill\w*|pruned|merged?|adapt\w*"
    r"|abliterated|uncensored|unlearn\w*|checkpoint|ckpt|epoch|step"
    r"|mini|nano|micro|lite|small|medium|large|pro|max|plus|ultra|turbo|flash|air|opus|sonnet|haiku|coder|math)\b",
    re.IGNORECASE,
)
_VERSION = re.compile(r"v?\d(\.\d+)?", re.IGNORECASE)
_EFFORT_REMARK = re.compile(r"(minimal|low|medium|high|xhigh)[ -](reasoning|thinking|effort)( effort)?", re.IGNORECASE)


def under_own_brand(name: str) -> Iterator[str]:
    """Yield the name, and then the name as its maker would begin it: `OpenAI GPT-o3` leads to `o3`."""
    for spelling in dict.fromkeys([name, _MAKER.sub("", name)]):
        yield spelling
        for brand, replacement in _BRANDS:
            if brand.search(spelling):
                yield brand.sub(replacement, spelling)


def without_remarks(name: str) -> str:
    """Drop a harness, footnote marks and the remarks in brackets, except what tells one model from another.

    A reasoning setting moves to the end: `OpenHands + GPT-5 (high, 3 runs)` gives `GPT-5 high`.
    """
    name = name.strip().rstrip("*†‡")
    if harnessed := _HARNESS_BEFORE.fullmatch(name) or _HARNESS_AFTER.fullmatch(name):
        name = next(part for part in harnessed.groups() if part)
    kept = []
    efforts = []
    for brackets in _BRACKETS.findall(name):
        for remark in map(str.strip, re.split("[,;]", brackets)):
            if effort := _effort(remark):
                efforts.append(effort)
            elif _tells_models_apart(remark):
                kept.append(remark)
    return " ".join([_BRACKETS.sub(" ", name).strip(), *kept, *efforts[:1]])


def _effort(remark: str) -> str:
    if worded := _EFFORT_REMARK.fullmatch(remark):
        return worded[1]
    rest, effort = split_effort(f"model {remark}")
    return effort if rest == "model" else ""


def _tells_models_apart(remark: str) -> bool:
    if re.fullmatch(_HARNESS, remark, re.IGNORECASE):
        return False
    parsed = parse_name(remark)
    return bool(parsed.size_b or parsed.tuning or _VERSION.fullmatch(remark) or _OTHER_WEIGHTS.search(remark))
