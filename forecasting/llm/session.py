"""Which language model a command asks, and how."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext

from precog.core.errors import InputError, missing_extra
from precog.core.io.yaml_files import validated
from precog.engines.calls.caller import Caller
from precog.engines.calls.progress import ProgressLines
from precog.forecasting.description.texts import Report
from precog.forecasting.fitting import store as fit_store
from precog.forecasting.llm import blend_store
from precog.forecasting.llm.dialogue import Opening, ask_directly
from precog.forecasting.llm.settings import LlmSettings
from precog.retrieval.index import EMPTY_WARNING, Index

_ONLY_FOR_SCORES = {"show", "hits", "samples"}


class LlmSession:
    """An open engine, with the settings by which it is asked for forecasts. It does no work itself.

    If a weight was fitted with settings that agree with those in `asked`, it is `fitted`, and the settings that
    `asked` leaves open are taken from it. Otherwise `why_unfitted` gives the reason.
    """

    def __init__(self, asked: LlmSettings, retrieve: bool, caller: Caller, report: Report) -> None:
        self.fitted, self.why_unfitted = blend_store.find(asked, retrieve, fit_store.current().origin.corpus_hash)
        self.settings = self.fitted.over(asked) if self.fitted else asked
        self.is_told_to_rate = "ask" in asked.model_fields_set and asked.asks_for_ratings
        """Whether the user asked for ratings in so many words."""
        self.retrieve = retrieve
        self.report = report
        self.caller = caller
        self.is_dry_run = caller.is_dry_run
        self.opening()  # A missing extra is reported now, before any fit is made.

    @property
    def warnings(self) -> list[str]:
        """Return a warning if the model is to search an empty index."""
        return [EMPTY_WARNING] if self.retrieve and Index().is_empty else []

    def opening(self) -> AbstractContextManager[Opening]:
        """Return a context that gives the first part of each dialogue: the agent's searches, or a direct question."""
        if not self.retrieve:
            return nullcontext(ask_directly)
        try:
            from precog.forecasting.llm.agent import searching
        except ImportError:
            raise missing_extra("--retrieve", "agent") from None
        return searching(self.settings)


@contextmanager
def open_llm_session(
    llm: str | Mapping[str, object], retrieve: bool, report: Report, dry_run: bool = False
) -> Iterator[LlmSession]:
    """Open a session for an engine's name, or for a mapping of `LlmSettings`. The engine closes when the block ends."""
    settings = validated(LlmSettings, llm if isinstance(llm, str) else dict(llm), "--llm")
    if not settings.asks_for_scores and (retrieve or settings.model_fields_set & _ONLY_FOR_SCORES):
        raise InputError("--ask ratings takes no --retrieve, --show, --hits or --samples; they are for scores")
    if "max_steps" in settings.model_fields_set and not retrieve:
        raise InputError("--max-steps counts searches; add --retrieve, or leave it out")
    with Caller(max_calls=settings.max_calls, is_dry_run=dry_run, progress=ProgressLines(report)) as caller:
        yield LlmSession(settings, retrieve, caller, report)
