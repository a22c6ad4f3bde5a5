"""The weights that `precog fit --llm` has learned, one for each engine and way of asking it."""

import json
from datetime import date
from typing import Any

from pydantic import BaseModel, field_validator

from precog.core.storage.store import store_path, transaction
from precog.forecasting.llm.blend import Blend
from precog.forecasting.llm.prompts import PROMPTS_VERSION
from precog.forecasting.llm.settings import METHOD_SETTINGS, LlmSettings


class StoredBlend(BaseModel):
    """A fitted blend, with the conditions under which it holds.

    The store keeps it, so fields may be added but never renamed.
    """

    method: dict[str, Any]
    retrieve: bool
    prompts: int
    corpus: str
    """The hash of what the default was fitted on. The weight corrects that very default."""
    made: date
    cutoff: date
    families: list[str]
    trust: Blend

    @field_validator("method")
    @classmethod
    def _with_what_was_asked(cls, method: dict[str, Any]) -> dict[str, Any]:
        """A blend that doesn't say what was asked was fitted before models gave ratings."""
        return {"ask": "scores"} | method

    def over(self, asked: LlmSettings) -> LlmSettings:
        """Return `asked` with the settings that this blend was fitted with."""
        return asked.model_copy(update=self.method | {"show": tuple(self.method["show"])})


def method_of(settings: LlmSettings) -> dict[str, Any]:
    """Return the settings that a weight depends on, as they are stored."""
    return settings.model_dump(mode="json", include=METHOD_SETTINGS)


def engine_key(settings: LlmSettings) -> str:
    """Return what tells the engine from all others in the store."""
    return json.dumps(settings.engine.identity(), sort_keys=True)


def keep(settings: LlmSettings, fitted: StoredBlend) -> None:
    """Store a blend, in place of any that was fitted for the same engine and settings."""
    way = json.dumps([fitted.method, fitted.retrieve], sort_keys=True)
    with transaction() as database:
        row = (engine_key(settings), way, fitted.model_dump_json())
        database.execute("INSERT OR REPLACE INTO llm_weights VALUES (?, ?, ?)", row)


def find(asked: LlmSettings, retrieve: bool, corpus: str) -> tuple[StoredBlend | None, str]:
    """Return the latest blend that agrees with every stated setting, or else `None` and the reason.

    `corpus` is the hash of what the current default was fitted on.
    """
    with transaction() as database:
        query = "SELECT fitted FROM llm_weights WHERE engine = ? ORDER BY rowid DESC"
        stored = [StoredBlend.model_validate_json(row) for (row,) in database.execute(query, (engine_key(asked),))]
    stated = {name: value for name, value in method_of(asked).items() if name in asked.model_fields_set}

    def differences(fitted: StoredBlend) -> list[str]:
        names = [f"--{name.replace('_', '-')}" for name, value in stated.items() if fitted.method.get(name) != value]
        if fitted.retrieve != retrieve:
            names.append("--retrieve")
        if fitted.prompts != PROMPTS_VERSION:
            names.append("its prompts")
        if fitted.corpus != corpus:
            names.append("the default's corpus")
        return names

    for fitted in stored:
        if not differences(fitted):
            return fitted, ""
    if stored:
        return None, f"its weight was fitted for a run that differs in {' and '.join(differences(stored[0]))}"
    return None, "no weight has been fitted for it"


def forget_all() -> None:
    """Delete every stored blend."""
    if store_path().exists():
        with transaction() as database:
            database.execute("DELETE FROM llm_weights")
