"""The kinds of engine. A new one is a file with a class that follows `protocol.Engine`, and a line in `KINDS`."""

from typing import Literal, NamedTuple


class Kind(NamedTuple):
    opener: str
    """The class as `module:name`, which is imported only when used. It is made from a spec and the model's files."""
    runs: Literal["local", "server", "replay"]
    form: str
    """How its name is written."""
    extra: str = ""
    """The optional dependencies that it needs."""


KINDS = {
    "hf": Kind("precog.engines.local.hf:TransformersEngine", "local", "hf:MODEL", "local"),
    "vllm": Kind("precog.engines.local.vllm:VllmEngine", "local", "vllm:MODEL", "gpu"),
    "openai": Kind("precog.engines.served.openai:ServerEngine", "server", "openai:MODEL@URL"),
    "recorded": Kind("precog.engines.recorded.replay:RecordedEngine", "replay", "recorded:PATH#JUDGE"),
}
