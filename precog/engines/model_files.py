"""What a local model's small files say about it, learned without loading it."""

import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from precog.core.errors import first_line
from precog.engines.protocol import EngineError
from precog.engines.spec import EngineSpec

_ALWAYS_THINKS = re.compile(r"(?i)phi-4.*reasoning|deepseek-r1|qwq|(?<!non)-thinking\b|magistral|gpt-oss")
_THINKS_ON_REQUEST = re.compile(r"(?i)qwen3(?!.*(?:instruct|coder))|smollm3")


@dataclass(frozen=True)
class ModelFiles:
    version: str = ""
    """The commit of a hub model, or the sizes and times of a folder's files."""
    commit: str | None = None
    template: str | None = None


def model_files(spec: EngineSpec, download: bool) -> ModelFiles:
    """A hub model stays at the commit that is in the user's cache. Without `download`, an absent one has no files."""
    if spec.is_recorded and (log := spec.recording[0]).is_file():
        return ModelFiles(json.dumps([str(log.resolve()), log.stat().st_size, log.stat().st_mtime_ns]))
    if not spec.is_local:
        return ModelFiles()
    if (folder := Path(os.path.expanduser(spec.model))).is_dir():
        own = [f for f in sorted(folder.iterdir()) if f.is_file() and f.suffix != ".md" and not f.name.startswith(".")]
        found = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in own]
        return ModelFiles(json.dumps(found), None, _template(folder))
    import huggingface_hub

    def fetched(cached: bool) -> Path:
        path = huggingface_hub.hf_hub_download(
            spec.model, "config.json", revision=spec.revision, local_files_only=cached
        )
        return Path(path).parent

    try:
        folder = fetched(cached=True)
    except Exception:  # the hub's errors share no base class
        if not download:
            return ModelFiles()
        try:
            folder = fetched(cached=False)
        except Exception as error:
            raise EngineError(
                f"cannot fetch the model ({first_line(error)}); check its name and revision, and log in if it is gated"
            ) from None
    if download and _template(folder) is None:
        for name in ("tokenizer_config.json", "chat_template.jinja"):
            with suppress(Exception):  # a model has one, both or neither
                if _template(folder) is None and not _known_absent(spec.model, name, folder.name):
                    huggingface_hub.hf_hub_download(spec.model, name, revision=folder.name)
    return ModelFiles(folder.name, folder.name, _template(folder))


def _known_absent(model: str, name: str, commit: str) -> bool:
    from huggingface_hub import try_to_load_from_cache

    return not isinstance(try_to_load_from_cache(model, name, revision=commit), str | None)


def _template(folder: Path) -> str | None:
    with suppress(OSError, ValueError):
        return (folder / "chat_template.jinja").read_text(encoding="utf-8")
    with suppress(OSError, ValueError, KeyError):
        return str(json.loads((folder / "tokenizer_config.json").read_bytes())["chat_template"])
    return None


def how_it_thinks(spec: EngineSpec, template: str | None) -> str:
    """`always`, `on request` or `never`: from the user, the chat template or, failing those, the name."""
    if spec.thinks:
        return spec.thinks
    if spec.is_recorded:  # whatever it did is done, so it takes any budget
        return "never"
    if template and "enable_thinking" in template:
        return "on request"
    opens_block = template and re.search(r"add_generation_prompt(?!.*</think>).*<think>", template, re.DOTALL)
    has_analysis_channel = template and "<|channel|>analysis" in template
    if opens_block or has_analysis_channel or _ALWAYS_THINKS.search(spec.model):
        return "always"
    return "on request" if not template and _THINKS_ON_REQUEST.search(spec.model) else "never"
