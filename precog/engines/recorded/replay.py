"""Replay a log of a judge's replies. A reply is found by its item's id, whatever the prompt."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from precog.core.errors import InputError
from precog.core.tables.reading import column_key
from precog.engines.model_files import ModelFiles
from precog.engines.protocol import CallLimit, Reply, Request
from precog.engines.recorded.log import read_log
from precog.engines.spec import EngineSpec


class RecordedEngine:
    """Answers each request with the reply that a log holds for its item."""

    def __init__(self, spec: EngineSpec, files: ModelFiles) -> None:
        self._label = spec.label
        self._log = read_log(spec)

    def replies(self, requests: Sequence[Request], allowance: CallLimit) -> Iterator[tuple[int, Reply]]:
        """Yield each request's position and its recorded reply. Nothing is called, so the allowance is left alone."""
        return enumerate(map(self._reply, requests))

    def close(self) -> None:
        """Do nothing, as the log's file is closed already."""

    def _reply(self, request: Request) -> Reply:
        about = request.about
        if about is None:
            raise InputError(f"{self._label}: a recording can't answer new prompts; name a model")
        recorded = self._log.get(about._replace(dimension=column_key(about.dimension)))
        recorded = recorded or self._log.get(about._replace(dimension=""))
        if recorded is None or request.repeat >= len(recorded):
            return Reply(finish="not recorded")
        reply = recorded[request.repeat]
        if not about.swapped:
            return reply
        # A log's figures refer to the order in the data set's row, and a reply's to the order that was shown.
        return replace(reply, value=_opposite(reply.value), probability=_opposite(reply.probability))


def _opposite(figure: float | None) -> float | None:
    return None if figure is None else 1 - figure
