"""Ask a language model for its opinion on each of many prompts, and pool the samples of each."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from precog.engines.protocol import Request
from precog.forecasting.explanation import readability
from precog.forecasting.llm.answers import pooled
from precog.forecasting.llm.batching import run_in_batches
from precog.forecasting.llm.blend import Blend, View
from precog.forecasting.llm.dialogue import LlmSample, draw_sample, sampled
from precog.forecasting.llm.prompts import ForecastPrompt
from precog.forecasting.llm.session import LlmSession
from precog.forecasting.model.protocol import Prediction

# Searches aside, a dialogue asks for the forecast and may ask once more.
_MOST_CALLS_TO_CONCLUDE = 2
_ADVICE = {
    "unreadable": "its reply could not be read, twice",
    "cut off": "it ran out of tokens, twice; raise --max-tokens",
    "too long": "the prompt is too long for it; lower --hits or --max-steps",
    "failed": "the call failed; the same command tries it again",
}


@dataclass(frozen=True)
class Opinion:
    """What the model made of one prompt, over all its samples."""

    prompt: ForecastPrompt
    samples: list[LlmSample]
    view: View | None
    """The pooled forecast, or `None` if no sample gave one."""
    default: Prediction
    """The default's forecast with any ratings. The prompt shows it without them, so that they change no call."""

    def beside(self, rated: Prediction) -> "Opinion":
        """Return the opinion beside the default's forecast with ratings."""
        return replace(self, view=self.view and replace(self.view, rated=rated), default=rated)

    @property
    def failure(self) -> str | None:
        """Return the reason that there is no forecast, or `None` if there is one."""
        if self.view:
            return None
        return self.samples[0].failure if self.samples else "not run"

    def alone(self, blend: Blend) -> Prediction:
        """Return the model's own forecast as `blend` calibrates it, or the default's if the model gave none."""
        return blend.calibrated(self.view) if self.view else self.default

    def blended(self, blend: Blend) -> Prediction:
        """Return the model's blend with the default. The weight says nothing of texts that the default can't read."""
        if not self.view or readability.why_unreadable(self.prompt.question.reading):
            return self.default
        return blend.blend(self.view)


def ask_for_opinions(session: LlmSession, prompts: Sequence[ForecastPrompt]) -> list[Opinion]:
    """Return an opinion for each prompt. In a dry run, an opinion has only the samples whose replies are stored."""
    count = session.settings.samples
    most_searches = session.settings.max_steps if session.retrieve else 0
    fetch = partial(session.caller.ask_all, session.settings.engine, most_calls=most_searches + _MOST_CALLS_TO_CONCLUDE)
    with session.opening() as opening:
        dialogues = [
            partial(draw_sample, prompt, _request_template(session, prompt, number), opening)
            for prompt in prompts
            for number in range(count)
        ]
        samples = run_in_batches(dialogues, fetch)
    return [_opinion(prompt, samples[place * count : (place + 1) * count]) for place, prompt in enumerate(prompts)]


def fallback_warnings(engine: str, failures: Sequence[str | None]) -> list[str]:
    """Return a warning for each cause among the opinions' `failures`, with its count and its remedy."""
    return [
        f"{engine} gave no forecast for {count:,} of {len(failures):,}, so the default's was used: {_ADVICE[failure]}"
        for failure, count in Counter(failures).items()
        if failure in _ADVICE
    ]


def _request_template(session: LlmSession, prompt: ForecastPrompt, number: int) -> Request:
    """A lone sample is greedy, unless the model thinks: greedy thinking may loop without end."""
    request = Request((), session.settings.max_tokens, thinking=True, repeat=number)
    if session.settings.samples == 1 and session.caller.thinks(session.settings.engine) == "never":
        return request
    return sampled(request, prompt.messages(""), number)


def _opinion(prompt: ForecastPrompt, drawn: Sequence[LlmSample | None]) -> Opinion:
    samples = [sample for sample in drawn if sample]
    answers = [sample.answer for sample in samples if sample.answer]
    if not answers:
        return Opinion(prompt, samples, None, prompt.default)
    stated, confidence = pooled(answers, prompt.default)
    view = View(stated, confidence, prompt.default, prompt.question.reading.facts.lower_is_better)
    return Opinion(prompt, samples, view, prompt.default)
