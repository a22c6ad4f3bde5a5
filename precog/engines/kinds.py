"""The kinds of engine. A new one is a file with a class that follows `protocol.Engine`, and a line in `KINDS`."""

from typing import Literal, NamedTuple


class Kind(NamedTuple):
    opener: str
    """The class in the module that is named after the kind. It is made from a spec and the model's files."""
    runs: Literal["local", "server", "replay"]
    form: str
    """How its name is written."""
    extra: str = ""
    """The optional dependencies that it needs."""


KINDS = {
    "hf": Kind("TransformersEngine", "local", "hf:MODEL", "local"),
    "vllm": Kind("VllmEngine", "local", "vllm:MODEL", "gpu"),
    "openai": Kind("ServerEngine", "server", "openai:MODEL@URL"),
    "recorded": Kind("RecordedEngine", "replay", "recorded:PATH#JUDGE"),
}
