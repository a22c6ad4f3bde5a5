"""What `precog fit --llm` has learned about each engine as a rater. It is kept beside the blends."""

import hashlib
import json
from datetime import date

from pydantic import BaseModel

from precog.core.storage.store import transaction
from precog.forecasting.llm.blend_store import engine_key
from precog.forecasting.llm.rating.dialogue import instructions
from precog.forecasting.llm.rating.trust import RaterTrust
from precog.forecasting.llm.settings import LlmSettings


class StoredRater(BaseModel):
    """A rater's measured trust, with what it was measured on.

    The store keeps it, so fields may be added but never renamed.
    """

    corpus: str
    """The hash of what the default was fitted on."""
    made: date
    cutoff: date
    families: list[str]
    trust: RaterTrust


def _key(settings: LlmSettings) -> tuple[str, str]:
    """A trust holds for one engine and one rubric, however the engine is asked for scores."""
    return f"rater {engine_key(settings)}", hashlib.sha256(json.dumps(instructions()).encode()).hexdigest()


def keep(settings: LlmSettings, measured: StoredRater) -> None:
    """Store what was measured, in place of any earlier measurement of the engine."""
    with transaction() as database:
        row = (*_key(settings), measured.model_dump_json())
        database.execute("INSERT OR REPLACE INTO llm_weights VALUES (?, ?, ?)", row)


def find(settings: LlmSettings, corpus: str) -> StoredRater | None:
    """Return what was measured of the engine, if anything. `corpus` is the hash of what the default is fitted on.

    A refit makes a rater no better and no worse, so its weight stands. Its narrower intervals were measured against
    the old default's, and don't.
    """
    with transaction() as database:
        query = "SELECT fitted FROM llm_weights WHERE engine = ? AND way = ?"
        row = database.execute(query, _key(settings)).fetchone()
    if row is None:
        return None
    stored = StoredRater.model_validate_json(row[0])
    if stored.corpus != corpus:
        stored.trust.width = max(stored.trust.width, 1)
    return stored
