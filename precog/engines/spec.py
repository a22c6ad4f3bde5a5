"""Which model is run, where, and how."""

import os
import re
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import ConfigDict, Field, NonNegativeFloat, PositiveFloat, PositiveInt, PrivateAttr, model_validator

from precog.core.address_keys import without_keys
from precog.core.errors import shown
from precog.core.io.yaml_files import Section
from precog.engines.kinds import KINDS

OPENAI_ADDRESS = "https://api.openai.com/v1"
_NAME = re.compile(rf"({'|'.join(KINDS)}):\s*(\S.*?)(?:@(https?://\S+))?")
_LIKE_AN_ADDRESS = re.compile(r"@[\w.-]+(?::\d|/|\?)|@.*@|://")
# These can't change a reply. Every other setting is part of the cache's key, so a new one is safe by default.
_HARMLESS = {
    "engine", "name", "forecast_as", "memory_share", "batch", "concurrency", "timeout", "retries", "api_key_env",
    "input_price", "output_price", "hourly_price", "thinks", "trust_remote_code",
}  # fmt: skip
_LOCAL, _SERVERS, _REPLAYS = (
    {name for name, kind in KINDS.items() if kind.runs == runs} for runs in ("local", "server", "replay")
)
_ONLY_FOR = {
    "context": _LOCAL, "precision": _LOCAL, "trust_remote_code": _LOCAL, "batch": _LOCAL, "device": {"hf"},
    "memory_share": {"vllm"}, "quantization": {"vllm"}, "options": {"vllm", *_SERVERS}, "concurrency": _SERVERS,
    "timeout": _SERVERS, "retries": _SERVERS, "api_key_env": _SERVERS, "columns": _REPLAYS,
}  # fmt: skip


class EngineSpec(Section):
    """An engine and its settings. A key in its address is taken out at once, and only `address_to_call` gives it."""

    model_config = ConfigDict(hide_input_in_errors=True)

    engine: str
    name: str | None = None
    forecast_as: str | None = None
    """The model's name in the catalogue, where a server or a folder calls it something else."""
    thinks: Literal["always", "on request", "never"] | None = None
    revision: str | None = None
    context: PositiveInt | None = None
    precision: Literal["auto", "float32", "bfloat16", "float16"] = "auto"
    quantization: str | None = None
    memory_share: float | None = Field(None, gt=0, le=1)
    device: str | None = None
    batch: PositiveInt | None = None
    trust_remote_code: bool = False
    options: dict[str, Any] = Field(default_factory=dict)
    """Passed on as they are: to `vllm.LLM`, or in the body of each request."""
    concurrency: int = Field(32, ge=1, le=1024)
    timeout: PositiveFloat = 600
    retries: int = Field(4, ge=0, le=100)
    api_key_env: str | None = None
    input_price: NonNegativeFloat | None = None
    output_price: NonNegativeFloat | None = None
    """For a million tokens."""
    hourly_price: NonNegativeFloat | None = None
    columns: dict[str, str | None] = Field(default_factory=dict)
    """A recording's own names for its columns."""
    _written_address: str = PrivateAttr("")

    @classmethod
    def expanded(cls, value: Any) -> Any:
        return {"engine": value} if isinstance(value, str) else value

    def model_post_init(self, context: Any) -> None:
        if found := _NAME.fullmatch(self.engine.strip()):
            self._written_address = found[3] or ""
        # The model is frozen, so its fields can be written only in this way.
        vars(self).update(engine=without_keys(self.engine), name=self.name and without_keys(self.name))

    @model_validator(mode="after")
    def _is_usable(self) -> "EngineSpec":
        found = _NAME.fullmatch(self.engine.strip())
        # An address that is written wrongly may hold a key in any place, so messages leave all of it out.
        quoted = shown(re.sub(r"(?s)(@|://).*", r"\1...", self.engine))
        if not found or (found[3] and found[1] not in _SERVERS):
            forms = ", ".join(kind.form for kind in KINDS.values())
            raise ValueError(f"{quoted} is no engine; write one of {forms}")
        if not found[3] and not self.is_recorded and _LIKE_AN_ADDRESS.search(found[2]):
            raise ValueError(f"the address in {quoted} has no scheme; write it after an @, with http:// or https://")
        if misplaced := [key for key in self.model_fields_set if self.kind not in _ONLY_FOR.get(key, {self.kind})]:
            raise ValueError(f"{min(misplaced)} doesn't apply to {self.kind}: engines; remove it")
        if self.api_key_env and not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,63}", self.api_key_env):
            raise ValueError("api_key_env takes the name of an environment variable, never the key itself")
        if self.kind in _SERVERS and not _can_be_called(self.address_to_call):
            raise ValueError(
                "the address needs a host, a valid port, and no password; name the key's variable in api_key_env"
            )
        return self

    @property
    def _parts(self) -> tuple[str, ...]:
        found = _NAME.fullmatch(self.engine.strip())
        return found.groups("") if found else ()

    @property
    def kind(self) -> str:
        return self._parts[0]

    @property
    def model(self) -> str:
        if self.is_recorded:
            path, judge = self.recording
            return judge or path.stem
        return self._parts[1]

    @property
    def recording(self) -> tuple[Path, str]:
        """The log that it replays, and the judge in it, if one is named."""
        path, judge = self._parts[1].rsplit("#", 1) if "#" in self._parts[1] else (self._parts[1], "")
        return Path(path.strip()), judge.strip()

    @property
    def address(self) -> str:
        """The server's address as it is shown and stored, without any key."""
        return without_keys(self.address_to_call)

    @property
    def address_to_call(self) -> str:
        """The address as it was written. It may hold a key, so it is never shown or stored."""
        if self.kind not in _SERVERS:
            return ""
        address = (self._written_address or os.environ.get("OPENAI_BASE_URL") or OPENAI_ADDRESS).rstrip("/")
        return address.removesuffix("/chat/completions")

    @property
    def is_local(self) -> bool:
        return self.kind in _LOCAL

    @property
    def is_recorded(self) -> bool:
        return self.kind in _REPLAYS

    @property
    def label(self) -> str:
        return self.name or self.engine

    def identity(self) -> dict[str, Any]:
        """Everything about it that could change a reply, but for the version of its files."""
        settings = self.model_dump(mode="json", exclude=_HARMLESS, exclude_defaults=True)
        return {"kind": self.kind, "model": self.model, "address": self.address, **settings}

    def price(self, prompt_tokens: float, completion_tokens: float, seconds: float) -> float | None:
        if self.input_price is None and self.output_price is None and self.hourly_price is None:
            return None
        tokens = prompt_tokens * (self.input_price or 0) + completion_tokens * (self.output_price or 0)
        return tokens / 1e6 + (self.hourly_price or 0) * self.wall_seconds(seconds) / 3600

    def wall_seconds(self, seconds: float) -> float:
        """At best: a server's calls overlap."""
        return seconds / self.concurrency if self.kind in _SERVERS else seconds


def _can_be_called(address: str) -> bool:
    try:
        parts = urlsplit(address)
        return bool(parts.hostname) and parts.port != 0 and "@" not in parts.netloc
    except ValueError:  # its message would quote a piece of the address
        return False
