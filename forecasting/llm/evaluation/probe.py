"""Ask a model to name the benchmark behind a masked description. One that can may remember its scores too."""

from collections.abc import Sequence
from functools import partial

from precog.core.parsing.names import mentions, name_key
from precog.engines.protocol import Message, Request
from precog.engines.thinking import without_thinking
from precog.forecasting.llm.batching import Ask, run_in_batches
from precog.forecasting.llm.evaluation.held_out import HeldOut
from precog.forecasting.llm.session import LlmSession
from precog.forecasting.llm.sources import quoted

_SHORT_REPLY_TOKENS = 24
_MOST_WORDS = 20


def recognised(session: LlmSession, rows: Sequence[HeldOut]) -> list[bool | None]:
    """Return whether the model names each row's benchmark, or `None` where it has no name or there is no reply."""
    budget = session.settings.max_tokens
    # A hosted model may think first without saying so, and a cap costs nothing unless it is reached.
    engine = session.settings.engine
    if engine.is_local and session.caller.thinks(engine) != "always":
        budget = min(budget, _SHORT_REPLY_TOKENS)
    return run_in_batches([partial(_names_it, row, budget) for row in rows], partial(session.caller.ask_all, engine))


async def _names_it(row: HeldOut, budget: int, ask: Ask) -> bool | None:
    description = row.prompt.description
    # A name that the description itself holds, such as `math`, would prove nothing.
    keys = {key for key in map(name_key, row.names) if key and not mentions(description, [key])}
    if not keys:
        return None
    question = (
        f"This describes a benchmark for language models, without naming it: {quoted(description)}\n\n"
        "Which benchmark is it? Reply with its name alone, or with: unknown"
    )
    reply = await ask(Request((Message("user", question),), budget))
    words = without_thinking(reply.said).split()[:_MOST_WORDS]
    return mentions(" ".join(words), keys) if words else None
