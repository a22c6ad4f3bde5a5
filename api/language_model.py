"""The one language model that a server may call, as it was set at the start."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from starlette.exceptions import HTTPException

from precog.core.errors import InputError, PrecogError
from precog.engines.calls.caller import Caller
from precog.forecasting.description.texts import quietly

if TYPE_CHECKING:
    from precog.forecasting.llm.session import LlmSession
    from precog.forecasting.llm.settings import LlmSettings


class LanguageModel:
    """The server's language model, which must be used on one thread only.

    A local model stays loaded between requests, and `max_calls` counts over the server's whole life.
    """

    def __init__(self, settings: "LlmSettings", retrieve: bool) -> None:
        self._settings = settings
        self._retrieve = retrieve
        self._caller: Caller | None = None

    @property
    def gives_scores(self) -> bool:
        """Return whether the model forecasts scores itself, and doesn't only rate descriptions."""
        return self._settings.asks_for_scores

    @contextmanager
    def consulted(self) -> Iterator["LlmSession"]:
        """Yield a session for one request. A failure of the engine becomes status 502."""
        from precog.forecasting.llm.session import LlmSession

        self._caller = self._caller or Caller(max_calls=self._settings.max_calls)
        self._caller.start_afresh()  # an engine that gave out may be back
        try:
            yield LlmSession(self._settings, self._retrieve, self._caller, quietly)
        except InputError:
            raise
        except PrecogError as error:
            raise HTTPException(502, str(error)) from None

    def close(self) -> None:
        """Unload the model, and close the reply cache."""
        if self._caller:
            self._caller.__exit__(None, None, None)
