"""Take a model's name apart, so that its many spellings compare equal."""

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

Tuning = Literal["base", "tuned"]

_ENGINE = re.compile(r"^(hf|vllm|openai|ollama):|@https?://.*$")
# Cloud hosts wrap a name in a region, the maker and a revision: `us.anthropic.claude-3-haiku-20240307-v1:0`.
_HOSTED = re.compile(
    r"^((us|eu|apac|global)\.)?(anthropic|meta|mistral|amazon|cohere|ai21|openai|google|qwen)\.(?=[a-z])"
    r"|-v\d(:\d+\w?)+$|-v\d(?=@\d{8})|(?<=\db)-(versatile|instant)$"
)
_SNAPSHOT = re.compile(r"(?<![\d.])(20[2-3]\d-?[01]\d-?[0-3]\d|[01]\d-20[2-3]\d|[01]\d-[0-3]\d)(?![\d.b])")
_QUANTISATION = re.compile(r"\b(fp(8|16|32)|bf16|nvfp4|int[48]|[48]-?bit|q[2-8](-k)?(-[0sml])?)\b")
_DASHED_VERSION = re.compile(r"(?<![\d.])(\d)[-p](\d)(?![\d.a-z])")
_TOKEN = re.compile(
    r"\d+x\d+b\b|\b[ae]\d+(?:\.\d+)?b\b|\d+(?:\.\d+)?[bmkt]\b|\d+(?:\.\d+)?[ov]\b|\bo\d\b"
    r"|\d+(?:\.\d+)*|[^\W\d_]+|\+"
)
_PACKAGING = {"hf", "awq", "gptq", "gguf", "mlx", "tput", "meta", "v", "l", "c4ai"}
_TUNING: dict[str, Tuning] = {
    "instruct": "tuned",
    "it": "tuned",
    "chat": "tuned",
    "base": "base",
    "pt": "base",
    "pretrained": "base",
}
_RELEASE_STAGE = {"preview", "exp", "experimental", "beta", "latest"}
_EFFORT = re.compile(
    r"[-#@ (]+((no|non)[- ]?(think|thinking|reasoning)|none|minimal|low|medium|high|xhigh"
    r"|thinking(-\d+k)?|think|reasoning)\)?$"
)


@dataclass(frozen=True)
class ModelName:
    """A name as an unordered bag of words: `Claude 3.5 Sonnet` is `claude-sonnet-3-5`."""

    words: tuple[str, ...]
    tuning: Tuning | None = None

    @property
    def key(self) -> str:
        return " ".join(sorted(self.words)) + (f" [{self.tuning}]" if self.tuning else "")

    @property
    def size_b(self) -> float | None:
        """Billions of parameters, where the name states them."""
        for word in self.words:
            if experts := re.fullmatch(r"(\d+)x(\d+)b", word):
                # Experts share their attention layers, so the total is below the product.
                return 0.82 * int(experts[1]) * int(experts[2])
            if size := re.fullmatch(r"e?(\d+(?:\.\d+)?)([bmt])", word):
                billions = float(size[1]) * {"m": 0.001, "b": 1, "t": 1000}[size[2]]
                if 0.005 < billions < 1e5:  # `1m` is a context length
                    return billions
        return None

    @property
    def active_b(self) -> float | None:
        for word in self.words:
            if active := re.fullmatch(r"a(\d+(?:\.\d+)?)b", word):
                return float(active[1]) or None
        return None

    def without_release_tags(self) -> "ModelName":
        """Drop `preview`, `latest` and build codes such as `0613`."""
        kept = (w for w in self.words if w not in _RELEASE_STAGE and not re.fullmatch(r"0\d{2,3}|[12]\d{3}", w))
        return replace(self, words=tuple(kept))


@lru_cache(maxsize=16384)
def parse_name(name: str) -> ModelName:
    text = unicodedata.normalize("NFKD", name).casefold().strip()
    text = "".join(letter for letter in text if not unicodedata.combining(letter))
    text = _ENGINE.sub("", text).rstrip("/").rsplit("/", 1)[-1].replace("_", "-")
    text = _HOSTED.sub("", text).replace("gpt-35-", "gpt-3.5-")
    text = _QUANTISATION.sub(" ", _SNAPSHOT.sub(" ", text))
    words = [
        "plus" if word == "+" else re.sub(r"\.0(?=b?$)", "", word)
        for word in _TOKEN.findall(_DASHED_VERSION.sub(r"\1.\2", text))
        if word not in _PACKAGING
    ]
    tuning = next((_TUNING[word] for word in words if word in _TUNING), None)
    return ModelName(tuple(word for word in words if word not in _TUNING), tuning)


def split_effort(name: str) -> tuple[str, str]:
    """Split a trailing reasoning setting from a name: `o3-high` gives `o3` and `high`."""
    found = _EFFORT.search(name.strip().lower())
    return (name.strip()[: found.start()], found[1]) if found else (name, "")
