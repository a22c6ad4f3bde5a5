"""What a local model's small files say about it, learned without loading it."""

import hashlib
import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from precog.core.errors import first_line
from precog.engines.kinds import KINDS
from precog.engines.protocol import EngineError
from precog.engines.spec import EngineSpec

_ALWAYS_THINKS = re.compile(r"(?i)phi-4.*reasoning|deepseek-r1|qwq|(?<!non)-thinking\b|magistral|gpt-oss")
_THINKS_ON_REQUEST = re.compile(r"(?i)qwen3(?!.*(?:instruct|coder))|smollm3")


@dataclass(frozen=True)
class ModelFiles:
    """Which version of a model an engine runs, and the model's chat template if it has one."""

    version: str = ""
    """A text that changes when the files do: a hub model's commit, or the sizes and times of a folder's files."""
    commit: str | None = None
    template: str | None = None


def model_files(spec: EngineSpec, download: bool) -> ModelFiles:
    """Return what is known about the files behind an engine. Nothing is known about a server's.

    A hub model stays at the commit that is in the user's cache. Without `download`, an absent one has no files.
    """
    kind = KINDS[spec.kind]
    if kind.runs == "code":
        return ModelFiles(_source_hash(kind.opener))
    if spec.is_recorded:
        log, _ = spec.recording
        if log.is_file():
            return ModelFiles(json.dumps([str(log.resolve()), log.stat().st_size, log.stat().st_mtime_ns]))
    if not spec.is_local:
        return ModelFiles()
    folder = Path(os.path.expanduser(spec.model))
    return _folder_files(folder) if folder.is_dir() else _hub_files(spec, download)


def _source_hash(opener: str) -> str:
    """Return a hash of the file that defines an engine, so that cached replies don't outlive a change to its code."""
    module, _, _ = opener.partition(":")
    with suppress(ImportError):
        found = find_spec(module)
        if found and found.origin:
            return hashlib.sha256(Path(found.origin).read_bytes()).hexdigest()
    raise EngineError(f"there is no module {module}; check its line in precog/engines/kinds.py")


def _folder_files(folder: Path) -> ModelFiles:
    stamps = [
        (file.name, file.stat().st_size, file.stat().st_mtime_ns)
        for file in sorted(folder.iterdir())
        if file.is_file() and file.suffix != ".md" and not file.name.startswith(".")
    ]
    return ModelFiles(json.dumps(stamps), template=_template(folder))


def _hub_files(spec: EngineSpec, download: bool) -> ModelFiles:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        config = hf_hub_download(spec.model, "config.json", revision=spec.revision, local_files_only=True)
    except Exception:  # the hub's errors share no base class
        if not download:
            return ModelFiles()
        try:
            config = hf_hub_download(spec.model, "config.json", revision=spec.revision)
        except Exception as error:
            raise EngineError(
                f"cannot fetch the model ({first_line(error)}); check its name and revision, and log in if it is gated"
            ) from None
    folder = Path(config).parent
    commit = folder.name
    for name in ("tokenizer_config.json", "chat_template.jinja"):
        with suppress(Exception):  # a model has one, both or neither
            # The hub's cache also remembers the files that a commit lacks, so none is asked for twice.
            if download and _template(folder) is None and not try_to_load_from_cache(spec.model, name, revision=commit):
                hf_hub_download(spec.model, name, revision=commit)
    return ModelFiles(commit, commit, _template(folder))


def _template(folder: Path) -> str | None:
    with suppress(OSError, ValueError):
        return (folder / "chat_template.jinja").read_text(encoding="utf-8")
    with suppress(OSError, ValueError, KeyError):
        return str(json.loads((folder / "tokenizer_config.json").read_bytes())["chat_template"])
    return None


def how_it_thinks(spec: EngineSpec, template: str | None) -> str:
    """Return `always`, `on request` or `never`, going by the user's setting, the chat template or else the name."""
    if spec.thinks:
        return spec.thinks
    if spec.is_recorded or spec.decides_only:  # neither writes anything now, so they take any budget
        return "never"
    if template and "enable_thinking" in template:
        return "on request"
    opens_block = template and re.search(r"add_generation_prompt(?!.*</think>).*<think>", template, re.DOTALL)
    has_analysis_channel = template and "<|channel|>analysis" in template
    if opens_block or has_analysis_channel or _ALWAYS_THINKS.search(spec.model):
        return "always"
    return "on request" if not template and _THINKS_ON_REQUEST.search(spec.model) else "never"
