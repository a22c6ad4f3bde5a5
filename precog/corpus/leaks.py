"""Find what would give a score away in a task's description: names, results and remarks on how models did."""

import re
from collections.abc import Collection, Iterable

from precog.core.records import Model

_MODEL_BRANDS = (
    r"\b(?:(?:chat)?gpt|claude|gemini|gemma|llama|qwen|mistral|mixtral|deepseek|openai|anthropic|grok|phi-\d"
    r"|bert|roberta|codex|palm-\d|llava|o[13]-mini)\b"
)
_VERDICTS = (
    r"\b(?:challenging|state.of.the.art|sota|struggl\w+|saturated|unsaturated|outperform\w*|near.perfect"
    r"|superhuman|headroom|room for improvement|(?:models?|systems?) (?:do|perform|score)s? (?:well|poorly|badly))\b"
)
_AUTHORS = r"\bet al\b|\barxiv[: ]+\d{4}|https?://"
_RESULT = r"\b(?:achiev|reach|attain|obtain|scor|accuracy of)\w* (?:\w+ ){0,3}\d+(?:\.\d+)? ?(?:%|percent|points)"
_PATTERNS = {
    "a model's name": _MODEL_BRANDS,
    "a word that rates how models did": _VERDICTS,
    "a citation": _AUTHORS,
    "a result": _RESULT,
}
_WORD = re.compile(r"[^\W_]+(?:[-+.][^\W_]+)*")
_DECIMAL = re.compile(r"(?<![\w.])\d{1,2}\.\d{1,2}(?![\w.]*\w)")
_WHOLE_PERCENT = re.compile(r"(?<![\w.])\d{1,3}(?= ?(?:%|percent))")
# Among more scores than this, a whole percentage matches one of them by chance.
_FEW_SCORES = 5
_TECHNICAL_TERMS = {"arXiv", "ASCII", "PostgreSQL", "REST", "SPARQL", "STEM", "YouTube"}


def _is_coined(word: str) -> bool:
    """Say whether a word can only be a name, as `HellaSwag` and `GSM8K` can, and `Physics` can't."""
    return len(word) > 3 and bool(re.search(r"[a-z][A-Z]|[A-Za-z]\d+[A-Za-z]|^[A-Z]{4}|(?i:.bench$)", word))


class LeakCheck:
    """Checks descriptions against the names of known benchmarks and models, and against telling phrases."""

    def __init__(self, benchmark_names: Iterable[str], models: Iterable[Model]) -> None:
        words = {word for name in benchmark_names for word in _WORD.findall(name) if _is_coined(word)}
        words |= {model.name for model in models if re.search(r"\d", model.name)}
        self._names = words - _TECHNICAL_TERMS

    def problems(self, text: str, scores: Collection[float] = ()) -> list[str]:
        """Return a phrase for each leak in `text`. `scores` are those of the task that it describes."""
        found = [f"a name: {word}" for word in _WORD.findall(text) if word in self._names]
        for what, pattern in _PATTERNS.items():
            if hit := re.search(pattern, text, re.IGNORECASE):
                found.append(f"{what}: {hit[0]}")
        printed = {round(score, digits) for score in scores for digits in (1, 2)}
        numbers = _DECIMAL.findall(text)
        if len(scores) <= _FEW_SCORES:
            numbers += _WHOLE_PERCENT.findall(text)
        return found + [f"a score: {number}" for number in numbers if float(number) in printed]
