"""The kinds of engine.

To add one, write a file in this folder with a subclass of `simple.SimpleEngine`, and add a line to `KINDS`:

    "parrot": Kind("precog.engines.parrot:ParrotEngine"),

Every command then takes `parrot:NAME` as an engine, with the reply cache, `--dry-run` and `--max-calls`.
"""

from typing import Literal, NamedTuple


class Kind(NamedTuple):
    """What precog needs to know about one kind of engine before it loads any."""

    opener: str
    """The engine's class as `module:name`. It is imported only when used, and made from a spec and a model's files."""
    runs: Literal["code", "local", "server", "replay"] = "code"
    """Where replies come from: the class alone, weights in a folder or on the hub, an address, or a log."""
    form: str = "MODEL"
    """What follows the colon in an engine's name, as messages show it."""
    settings: tuple[str, ...] = ("options",)
    """The fields of `EngineSpec` that it takes, besides those that every kind takes."""
    packages: tuple[str, ...] = ()
    """The optional packages that it imports."""
    extra: str = ""
    """The extra of precog that installs those packages."""
    worker_batch: int = 32
    """The most requests that a cluster's worker is given at a time."""
    decides_only: bool = False
    """Whether it reads a request's `candidates` in place of a prompt, and writes nothing but a label."""


_LOCAL_SETTINGS = ("context", "precision", "trust_remote_code", "batch")

KINDS = {
    "hf": Kind(
        "precog.engines.local.hf:TransformersEngine",
        runs="local",
        settings=(*_LOCAL_SETTINGS, "device"),
        packages=("psutil", "torch", "transformers"),
        extra="local",
    ),
    "vllm": Kind(
        "precog.engines.local.vllm:VllmEngine",
        runs="local",
        settings=(*_LOCAL_SETTINGS, "memory_share", "quantization", "options"),
        packages=("psutil", "torch", "transformers", "vllm"),
        extra="gpu",
        worker_batch=256,  # vLLM needs many at once to fill a GPU
    ),
    "classifier": Kind(
        "precog.engines.local.classifier:ClassifierEngine",
        runs="local",
        settings=("context", "precision", "trust_remote_code", "device"),
        packages=("psutil", "torch", "transformers"),
        extra="local",
        decides_only=True,
    ),
    "openai": Kind(
        "precog.engines.served.openai:ServerEngine",
        runs="server",
        form="MODEL@URL",
        settings=("options", "concurrency", "timeout", "retries", "api_key_env"),
    ),
    "recorded": Kind("precog.engines.recorded.replay:RecordedEngine", "replay", "PATH#JUDGE", settings=("columns",)),
}
