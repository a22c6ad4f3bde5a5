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
    r"""^(([a-z]{2}(-gov)?|apac|global)\.(?=[a-z][a-z\d]+\.[a-z]))?  # the region, and then the maker
    ((anthropic|meta|mistral|amazon|cohere|ai21|openai|google|qwen|moonshot(ai)?|minimax|nvidia|writer)\.(?=[a-z]))?
    | -v\d(:\d+\w?)+$ | (?<=\db)-\d:0$ | -v\d(?=@\d{8})  # the host's revision
    | (?<=\db)-(versatile|instant)$                      # the host's tier""",
    re.VERBOSE,
)
_SERVER_ADDRESS = re.compile(r"@https?://.*$")
# These hosts have names of their own, in which a model is the tuned one unless it says otherwise.
_CHAT_HOST = re.compile(r"^(ollama|ollama_chat|groq|cerebras)/", re.IGNORECASE)
_OLLAMA_TAG = re.compile(r"(?:^|[/:])([\w.-]+:(?:\d+x|e)?\d+(?:\.\d+)?[bm](?:-[\w.-]+)?)$", re.IGNORECASE)
_ROUTING = re.compile(r":(free|nitro|floor|exacto|extended)$|[-:]cloud$|@(main|master|default)$", re.IGNORECASE)
# After an `@`, hosts put a release's date or number, and users an effort. Anything else is a revision of the weights.
# An `@` that opens an address, as Cloudflare's do, is none of these.
_REVISION = re.compile(r"(?<=[^/:])@(.+)")
_RELEASE = re.compile(r"(main|master|latest|default|20\d\d-?\d\d-?\d\d|00\d)(\W.*)?")
_TRAINING_STEP = re.compile(r"(?<![a-z])(checkpoint|ckpt|epoch|iter|(global_)?steps?)[-_=]?\d+(?![\d.])", re.IGNORECASE)
_SNAPSHOT = re.compile(r"(?<![\d.])(20[2-3]\d-?[01]\d-?[0-3]\d|[01]\d-20[2-3]\d|[01]\d-[0-3]\d)(?![\d.b])")
_QUANTISATION = re.compile(r"\b(fp(8|16|32)|bf16|nvfp4|int[48]|[48]-?bit|q[2-8](-k)?(-[0sml])?)\b")
_DASHED_VERSION = re.compile(r"(?<![\d.])(\d)[-p](\d)(?![\d.a-z])")
# Video-LLaVA and LLaVA-Video are different models, which a bag of words can't tell apart.
_VIDEO_LLAVA = re.compile(r"video[ -]llava")
_TOKEN = re.compile(
    r"""\d+x\d+b\b | \b[ae]\d+(?:\.\d+)?b\b | \d+(?:\.\d+)?[bmkt]\b  # sizes: 8x7b, a3b, 1.5b
    | \d+(?:\.\d+)?[ov]\b | \bo\d\b                                  # versions with a letter: 4o, o3
    | \d+(?:\.\d+)* | [^\W\d_]+ | \+                                 # any other number, word or plus sign""",
    re.VERBOSE,
)
# Experts share their attention layers, so a mixture's size is below the product of their number and size.
_SHARE_OF_EXPERTS_PRODUCT = 0.82
_PACKAGING = {"hf", "awq", "gptq", "gguf", "mlx", "tput", "meta", "v", "l", "c4ai"}
_TUNING: dict[str, Tuning] = {
    "instruct": "tuned",
    "inst": "tuned",
    "ins": "tuned",
    "instruction": "tuned",
    "it": "tuned",
    "chat": "tuned",
    "base": "base",
    "pt": "base",
    "pretrained": "base",
}
_ABBREVIATIONS = {"+": "plus", "ds": "deepseek", "ov": "onevision", "think": "thinking"}
_RELEASE_STAGE = {"preview", "exp", "experimental", "beta", "latest"}
_SIZE = re.compile(r"a?\d+(\.\d+)?b")
_ACTIVE_SIZE = re.compile(r"a\d+(\.\d+)?b")
_BUILD_CODE = re.compile(r"0\d{2,3}|[12]\d{3}")
_EFFORT = re.compile(
    r"[-#@: (]+((no|non)[- ]?(think|thinking|reasoning)|none|minimal|low|medium|high|xhigh"
    r"|thinking(-\d+k)?|think|reasoning)\)?$"
)
# These lines call their highest effort `max`. Elsewhere the word names a model, as in `Qwen3-Max`.
_MAX_EFFORT = re.compile(r"[-#@: (]+max\)?$")
_HAS_MAX_EFFORT = re.compile(r"opus|sonnet|deepseek")


@dataclass(frozen=True)
class ModelName:
    """A name as an unordered bag of words: `Claude 3.5 Sonnet` is `claude-sonnet-3-5`."""

    words: tuple[str, ...]
    tuning: Tuning | None = None

    @property
    def key(self) -> str:
        """Return a text that is the same for every spelling of this name."""
        return " ".join(sorted(self.words)) + (f" [{self.tuning}]" if self.tuning else "")

    @property
    def unspaced(self) -> tuple[str, ...]:
        """Return the letters as one word, and then the numbers, which is the same for `QwenVL 2.5` and `Qwen2.5-VL`."""
        letters = "".join(word for word in self.words if word.isalpha())
        return (letters, *(word for word in self.words if not word.isalpha()))

    @property
    def size_b(self) -> float | None:
        """Return the billions of parameters, if the name states them."""
        for word in self.words:
            if experts := re.fullmatch(r"(\d+)x(\d+)b", word):
                return _SHARE_OF_EXPERTS_PRODUCT * int(experts[1]) * int(experts[2])
            if size := re.fullmatch(r"e?(\d+(?:\.\d+)?)([bmt])", word):
                billions = float(size[1]) * {"m": 0.001, "b": 1, "t": 1000}[size[2]]
                if 0.005 < billions < 1e5:  # `1m` is a context length
                    return billions
        return None

    @property
    def active_b(self) -> float | None:
        """Return the billions of parameters that are active for a token, if the name states them, as `A3B` does."""
        for word in self.words:
            if active := re.fullmatch(r"a(\d+(?:\.\d+)?)b", word):
                return float(active[1]) or None
        return None

    def without_build_codes(self) -> "ModelName":
        """Drop build codes such as `0613`."""
        return replace(self, words=tuple(word for word in self.words if not _BUILD_CODE.fullmatch(word)))

    def without_release_tags(self) -> "ModelName":
        """Drop `preview`, `latest` and build codes."""
        kept = (word for word in self.without_build_codes().words if word not in _RELEASE_STAGE)
        return replace(self, words=tuple(kept))

    def without_size(self) -> "ModelName":
        """Drop the words that count parameters, such as `30b` and `a3b`."""
        return replace(self, words=tuple(word for word in self.words if not _SIZE.fullmatch(word)))

    def clipped(self) -> "ModelName":
        """Drop what people leave out once they have given a size: the active parameters, and a distillation's base."""
        if not self.size_b:
            return self
        optional = {"distill", "qwen", "llama"} if "r" in self.words and "deepseek" in self.words else set()
        kept = (word for word in self.words if word not in optional and not _ACTIVE_SIZE.fullmatch(word))
        return replace(self, words=tuple(kept))


@lru_cache(maxsize=16384)
def parse_name(name: str) -> ModelName:
    """Split a name into its words, without the engine, the host, snapshot dates, quantisation and packaging."""
    text = unicodedata.normalize("NFKD", name).casefold().strip()
    text = "".join(letter for letter in text if not unicodedata.combining(letter))
    text = _ENGINE.sub("", text).rstrip("/").rsplit("/", 1)[-1].replace("_", "-")
    text = _HOSTED.sub("", text).replace("gpt-35-", "gpt-3.5-")
    text = _VIDEO_LLAVA.sub("videollava", text)
    text = _QUANTISATION.sub(" ", _SNAPSHOT.sub(" ", text))
    words = [
        _ABBREVIATIONS.get(word) or re.sub(r"\.0(?=b?$)", "", word)
        for word in _TOKEN.findall(_DASHED_VERSION.sub(r"\1.\2", text))
        if word not in _PACKAGING
    ]
    tuning = next((_TUNING[word] for word in words if word in _TUNING), None)
    return ModelName(tuple(word for word in words if word not in _TUNING), tuning)


def without_host(name: str) -> str:
    """Drop what says only where a model is served. A slash that remains is part of an address on the hub."""
    name = _SERVER_ADDRESS.sub("", name.strip())
    name = _CHAT_HOST.sub("", name)
    name = _ROUTING.sub("", name)
    if tag := _OLLAMA_TAG.search(name):
        # Ollama calls a base model `text`.
        return re.sub(r"-text\b", "-base", tag[1])
    return name


def checkpoint_name(model: str, revision: object) -> str:
    """Name the weights that a run loaded: `pythia-1b@step1000`, or the model itself for its main revision."""
    if revision is None or str(revision) in ("", "None", "main", "master"):
        return model
    name = f"{model}@{revision}"
    # A branch may be called `high` or `20240101`, and must not then pass for an effort or a release.
    return name if checkpoint_of(name) else f"{model}@revision-{revision}"


def checkpoint_of(name: str) -> str | None:
    """Return the model of which `name` is a checkpoint, or `None` if it names a released model."""
    name = _SERVER_ADDRESS.sub("", name.strip())
    found = _REVISION.search(name)
    if found and not _RELEASE.fullmatch(found[1]) and not _EFFORT.fullmatch(found[0].lower()):
        return name[: found.start()]
    folders, _, last = name.rstrip("/").rpartition("/")
    return last if _TRAINING_STEP.search(folders) else None


def split_effort(name: str) -> tuple[str, str]:
    """Split a trailing reasoning setting from a name: `o3-high` gives `o3` and `high`."""
    text = name.strip().lower()
    if found := _EFFORT.search(text):
        return name.strip()[: found.start()], found[1]
    if _HAS_MAX_EFFORT.search(text) and (found := _MAX_EFFORT.search(text)):
        return name.strip()[: found.start()], "xhigh"
    return name, ""
