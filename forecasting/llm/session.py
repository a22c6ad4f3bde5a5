"""A language model at work on forecasts: its settings, its calls, and what they came to."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from typing import TypeVar

from precog.core.errors import InputError, missing_extra
from precog.core.io.yaml_files import validated
from precog.corpus.corpus import Corpus
from precog.corpus.search import RecordSearch
from precog.engines.calls.asker import Asker
from precog.engines.calls.caller import Caller
from precog.engines.protocol import Request, seed_for
from precog.forecasting.description.texts import Report
from precog.forecasting.fitting import store as fit_store
from precog.forecasting.llm import blend_store as trust_store
from precog.forecasting.llm import dialogue
from precog.forecasting.llm.answers import pooled
from precog.forecasting.llm.blend import View
from precog.forecasting.llm.dialogue import LlmSample, Method
from precog.forecasting.llm.lockstep import Ask, in_lockstep
from precog.forecasting.llm.prompts import ForecastPrompt
from precog.forecasting.llm.settings import LlmSettings
from precog.forecasting.llm.sources import Library, SearchScope
from precog.forecasting.model.abilities import Abilities
from precog.forecasting.model.protocol import Prediction, Question
from precog.retrieval.index import EMPTY_WARNING, Index
from precog.retrieval.limits import Limits

T = TypeVar("T")
_AT_ONCE = 2048
_ADVICE = {
    "unreadable": "its reply could not be read, twice",
    "cut off": "it ran out of tokens, twice; raise --max-tokens",
    "too long": "the prompt is too long for it; lower --hits or --max-steps",
    "failed": "the call failed; the same command tries it again",
}


@dataclass(frozen=True)
class Opinion:
    brief: ForecastPrompt
    samples: list[LlmSample]
    view: View | None
    """`None` if no sample gave a forecast."""

    @property
    def failure(self) -> str | None:
        return None if self.view else self.samples[0].failure if self.samples else "not run"


class LlmSession:
    def __init__(self, asked: LlmSettings, retrieve: bool, caller: Caller, report: Report) -> None:
        self.fitted, self.why_unfitted = trust_store.find(asked, retrieve, fit_store.current().origin.corpus_hash)
        self.settings = self.fitted.over(asked) if self.fitted else asked
        self.retrieve, self.report, self.index = retrieve, report, Index()
        self.asker, self.is_dry_run = Asker(asked.engine, caller, report), caller.offline
        self._method: Method = _searching(self.settings) if retrieve else dialogue.at_once

    @property
    def warnings(self) -> list[str]:
        return [EMPTY_WARNING] if self.retrieve and self.index.is_empty else []

    def library(self, corpus: Corpus, abilities: Abilities) -> Library:
        return Library(corpus, RecordSearch(corpus, self.report), abilities, self.index)

    def brief(self, library: Library, question: Question, default: Prediction, limits: Limits) -> ForecastPrompt:
        settings = self.settings
        sources, families = limits.sources + settings.exclude_sources, limits.families + settings.exclude_families
        shelf = SearchScope(library, Limits(limits.before, sources, families), question.match.model, settings.hits)
        return ForecastPrompt(question, default, shelf, settings.show, self.retrieve)

    def opinions(self, briefs: Sequence[ForecastPrompt]) -> list[Opinion]:
        count = self.settings.samples
        conversations = [
            partial(dialogue.sample, brief, self._blank(brief, number), self._method)
            for brief in briefs
            for number in range(count)
        ]
        made = self.converse(conversations, 2 + self.retrieve * self.settings.max_steps)
        opinions = []
        for place, brief in enumerate(briefs):
            samples = [sample for sample in made[place * count : (place + 1) * count] if sample]
            answers, lower = [s.answer for s in samples if s.answer], brief.question.reading.facts.lower_is_better
            view = View(*pooled(answers, brief.default), brief.default, lower) if answers else None
            opinions.append(Opinion(brief, samples, view))
        return opinions

    def converse(self, conversations: Sequence[Callable[[Ask], T]], most_calls: int) -> list[T | None]:
        """Only a dry run leaves some unfinished. `most_calls` is for each conversation."""
        results: list[T | Request] = []
        fetch = partial(self.asker.replies, most_calls=most_calls)
        for start in range(0, len(conversations), _AT_ONCE):
            results += in_lockstep(conversations[start : start + _AT_ONCE], fetch)
        return [None if isinstance(result, Request) else result for result in results]

    def fallback_warnings(self, failures: Sequence[str | None]) -> list[str]:
        return [
            f"{self.settings.engine.label} gave no forecast for {count:,} of {len(failures):,}, so the default's was"
            f" used: {_ADVICE[failure]}"
            for failure, count in Counter(failures).items()
            if failure in _ADVICE
        ]

    def memory_warnings(self, as_of: date | None) -> list[str]:
        if as_of is None:
            return []
        return [f"--as-of limits what {self.settings.engine.label} is shown, but not what it remembers"]

    def _blank(self, brief: ForecastPrompt, number: int) -> Request:
        """One sample is greedy, unless the model thinks: then it may loop without end."""
        settings = self.settings
        request = Request((), settings.max_tokens, thinking=True, repeat=number)
        if settings.samples == 1 and self.asker.thinks == "never":
            return request
        return replace(request, temperature=0.7, top_p=0.95, seed=seed_for(brief.opening(""), 0, number))


def _searching(settings: LlmSettings) -> Method:
    try:
        from precog.forecasting.llm.agent import after_searching
    except ImportError:
        raise missing_extra("--retrieve", "agent") from None
    return partial(after_searching, steps=settings.max_steps, native=not settings.engine.is_local)


@contextmanager
def consulting(
    llm: str | Mapping[str, object], retrieve: bool, report: Report, dry_run: bool = False
) -> Iterator[LlmSession]:
    settings = validated(LlmSettings, llm if isinstance(llm, str) else dict(llm), "--llm")
    if "max_steps" in settings.model_fields_set and not retrieve:
        raise InputError("--max-steps counts searches; add --retrieve, or leave it out")
    with Caller(max_calls=settings.max_calls, offline=dry_run) as caller:
        yield LlmSession(settings, retrieve, caller, report)
