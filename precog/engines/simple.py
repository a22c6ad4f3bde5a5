"""The base class for a new engine that answers one request at a time."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

from precog.engines.model_files import ModelFiles
from precog.engines.protocol import CallLimit, Engine, Reply, Request
from precog.engines.spec import EngineSpec


class SimpleEngine(Engine, ABC):
    """An engine for which only `reply` has to be written.

    `self.spec.model` is the text after the colon in the engine's name, and `self.spec.options` holds the `options` of
    its entry in a sweep file. Cached replies are used until either of these, or the engine's own file, changes.
    """

    def __init__(self, spec: EngineSpec, files: ModelFiles) -> None:
        self.spec = spec

    @abstractmethod
    def reply(self, request: Request) -> Reply:
        """Return the reply to one request, such as `Reply("Correct")`. Raise `EngineError` to stop this engine."""

    def replies(self, requests: Sequence[Request], allowance: CallLimit) -> Iterator[tuple[int, Reply]]:
        """Yield each request's position and its reply, for as long as the allowance lasts."""
        for place, request in enumerate(requests):
            if allowance.take():
                yield place, self.reply(request)

    def close(self) -> None:
        """Free whatever the engine holds, which by default is nothing."""
