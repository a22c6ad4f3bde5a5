"""Ask a model to name the benchmark behind a masked description. One that can may remember its scores too."""

from collections.abc import Sequence
from functools import partial

from precog.core.parsing.names import mentions, name_key
from precog.engines.protocol import Message, Request
from precog.engines.thinking import without_thinking
from precog.forecasting.llm.evaluation.held_out import HeldOut
from precog.forecasting.llm.lockstep import Ask
from precog.forecasting.llm.session import LlmSession
from precog.forecasting.llm.sources import quoted

_SHORT_REPLY, _MOST_WORDS = 24, 20


def recognised(consultant: LlmSession, rows: Sequence[HeldOut]) -> list[bool | None]:
    """`None` where the row has no name, or the model gave no reply."""
    # A hosted model may think first without saying so, and a cap costs nothing unless it is reached.
    short = consultant.settings.engine.is_local and consultant.asker.thinks != "always"
    budget = min(consultant.settings.max_tokens, _SHORT_REPLY) if short else consultant.settings.max_tokens
    return consultant.converse([partial(_names_it, row, budget) for row in rows], 1)


def _names_it(row: HeldOut, budget: int, ask: Ask) -> bool | None:
    description = row.brief.description
    # A name that the description itself holds, such as `math`, would prove nothing.
    if not (keys := {key for key in map(name_key, row.names) if key and not mentions(description, [key])}):
        return None
    question = (
        f"This describes a benchmark for language models, without naming it: {quoted(description)}\n\n"
        "Which benchmark is it? Reply with its name alone, or with: unknown"
    )
    reply = ask(Request((Message("user", question),), budget))
    words = without_thinking(reply.said).split()[:_MOST_WORDS]
    return mentions(" ".join(words), keys) if words else None
