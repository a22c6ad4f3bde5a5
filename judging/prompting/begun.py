"""Keep a sweep on the prompt with which it was begun, so that its stored replies and open forecasts stay of use."""

from dataclasses import replace

from precog.core.storage import ledger
from precog.judging.prompting.prompts import Prompts


def as_begun(prompts: Prompts, digest: str) -> Prompts:
    """Return the prompts of the data set with this digest, without the tuned one if it was judged before there was one.

    Such a data set has cells in the ledger that lack `facts`, which came with the tuned prompts.
    """
    if prompts.tuned is None:
        return prompts
    earlier = (entry.details for entry in ledger.entries() if "seats" in entry.details and "facts" not in entry.details)
    return replace(prompts, tuned=None) if any(digest.startswith(cell["dataset"]) for cell in earlier) else prompts
