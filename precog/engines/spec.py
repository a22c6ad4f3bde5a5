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
_NAME = re.compile(r"(?P<kind>[\w-]+):\s*(?P<model>\S.*?)(?:@(?P<address>https?://\S+))?")
_LIKE_AN_ADDRESS = re.compile(r"@[\w.-]+(?::\d|/|\?)|@.*@|://")
# These can't change a reply. Every other setting is part of the cache's key, so a new one is safe by default.
_NOT_IN_THE_CACHE_KEY = {
    "engine", "name", "forecast_as", "memory_share", "batch", "concurrency", "timeout", "retries", "api_key_env",
    "input_price", "output_price", "hourly_price", "thinks", "trust_remote_code",
}  # fmt: skip
_TOKENS_PRICED = 1_000_000
_SECONDS_AN_HOUR = 3600


class EngineSpec(Section):
    """An engine's name, such as `openai:MODEL@URL`, and its settings.

    A key in the address is taken out of the name at once, and only `address_to_call` gives it.
    """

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
    """The engine gets these as they are. They go to `vllm.LLM`, or into the body of each request to a server."""
    concurrency: int = Field(32, ge=1, le=1024)
    timeout: PositiveFloat = 600
    retries: int = Field(4, ge=0, le=100)
    api_key_env: str | None = None
    input_price: NonNegativeFloat | None = None
    output_price: NonNegativeFloat | None = None
    """Both prices are for a million tokens."""
    hourly_price: NonNegativeFloat | None = None
    columns: dict[str, str | None] = Field(default_factory=dict)
    """A recording's own names for its columns."""
    _written_address: str = PrivateAttr("")

    @classmethod
    def expanded(cls, value: Any) -> Any:
        """Return the settings that a bare name stands for."""
        return {"engine": value} if isinstance(value, str) else value

    def model_post_init(self, context: Any) -> None:
        """Move any key out of the engine's name."""
        self._written_address = self._part("address")
        # The model is frozen, so its fields can be written only in this way.
        vars(self).update(engine=without_keys(self.engine), name=self.name and without_keys(self.name))

    @model_validator(mode="after")
    def _is_usable(self) -> "EngineSpec":
        # An address that is written wrongly may hold a key in any place, so messages leave all of it out.
        quoted = shown(re.sub(r"(?s)(@|://).*", r"\1...", self.engine))
        has_address = bool(self._part("address"))
        if self.kind not in KINDS or (has_address and not self.is_served):
            forms = ", ".join(f"{name}:{kind.form}" for name, kind in KINDS.items())
            raise ValueError(f"{quoted} is no engine; write one of {forms}")
        if not has_address and not self.is_recorded and _LIKE_AN_ADDRESS.search(self.model):
            raise ValueError(f"the address in {quoted} has no scheme; write it after an @, with http:// or https://")
        particular_settings = {setting for kind in KINDS.values() for setting in kind.settings}
        misplaced = (self.model_fields_set & particular_settings).difference(KINDS[self.kind].settings)
        if misplaced:
            raise ValueError(f"{min(misplaced)} doesn't apply to {self.kind}: engines; remove it")
        if self.api_key_env and not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,63}", self.api_key_env):
            raise ValueError("api_key_env takes the name of an environment variable, never the key itself")
        if self.is_served and not _can_be_called(self.address_to_call):
            raise ValueError(
                "the address needs a host, a valid port, and no password; name the key's variable in api_key_env"
            )
        return self

    def _part(self, name: str) -> str:
        """Return the `kind`, `model` or `address` in the engine's name, or an empty text if it has none."""
        found = _NAME.fullmatch(self.engine.strip())
        return found.groupdict("")[name] if found else ""

    @property
    def kind(self) -> str:
        """The text before the colon, which is a key of `KINDS`."""
        return self._part("kind")

    @property
    def model(self) -> str:
        """The model's name. For a recording, it is the judge's name or else the log's."""
        if self.is_recorded:
            path, judge = self.recording
            return judge or path.stem
        return self._part("model")

    @property
    def recording(self) -> tuple[Path, str]:
        """The log that a recording replays, and the judge in it, which is empty if none is named."""
        path, *judge = self._part("model").rsplit("#", 1)
        return Path(path.strip()), "".join(judge).strip()

    @property
    def address(self) -> str:
        """The server's address as it is shown and stored, without any key."""
        return without_keys(self.address_to_call)

    @property
    def address_to_call(self) -> str:
        """The address as it was written. It may hold a key, so it is never shown or stored."""
        if not self.is_served:
            return ""
        address = (self._written_address or os.environ.get("OPENAI_BASE_URL") or OPENAI_ADDRESS).rstrip("/")
        return address.removesuffix("/chat/completions")

    @property
    def is_at_openai(self) -> bool:
        """Whether the server is OpenAI's own."""
        return self.address.startswith("https://api.openai.com/")

    @property
    def is_local(self) -> bool:
        """Whether the engine loads a model's weights into this process."""
        return KINDS[self.kind].runs == "local"

    @property
    def is_served(self) -> bool:
        """Whether the engine calls a server."""
        return KINDS[self.kind].runs == "server"

    @property
    def is_recorded(self) -> bool:
        """Whether the engine replays a log."""
        return KINDS[self.kind].runs == "replay"

    @property
    def decides_only(self) -> bool:
        """Whether the engine is a classifier, which reads no prompt and gives only a verdict's probability."""
        return KINDS[self.kind].decides_only

    @property
    def label(self) -> str:
        """The name under which results show the engine."""
        return self.name or self.engine

    def identity(self) -> dict[str, Any]:
        """Return everything about the engine that could change a reply, except the version of its files."""
        settings = self.model_dump(mode="json", exclude=_NOT_IN_THE_CACHE_KEY, exclude_defaults=True)
        return {"kind": self.kind, "model": self.model, "address": self.address, **settings}

    def price(self, prompt_tokens: float, completion_tokens: float, seconds: float) -> float | None:
        """Return the price of calls that used these tokens and seconds in all, or `None` if no price is set."""
        if self.input_price is None and self.output_price is None and self.hourly_price is None:
            return None
        for_tokens = prompt_tokens * (self.input_price or 0) + completion_tokens * (self.output_price or 0)
        for_time = (self.hourly_price or 0) * self.wall_seconds(seconds)
        return for_tokens / _TOKENS_PRICED + for_time / _SECONDS_AN_HOUR

    def wall_seconds(self, seconds: float) -> float:
        """Return the least time on the clock for calls that take these seconds in all. A server's calls overlap."""
        return seconds / self.concurrency if self.is_served else seconds


def _can_be_called(address: str) -> bool:
    try:
        parts = urlsplit(address)
        return bool(parts.hostname) and parts.port != 0 and "@" not in parts.netloc
    except ValueError:  # its message would quote a piece of the address
        return False
