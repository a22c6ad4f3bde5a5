"""The weights that `precog fit --llm` has learned, one for each engine and way of asking it."""

import json
from datetime import date
from typing import Any

from pydantic import BaseModel

from precog.core.storage.store import store_path, transaction
from precog.forecasting.llm.blend import Blend
from precog.forecasting.llm.prompts import PROMPTS
from precog.forecasting.llm.settings import METHOD, LlmSettings


class StoredBlend(BaseModel):
    """The store keeps it, so fields may be added but never renamed."""

    method: dict[str, Any]
    retrieve: bool
    prompts: int
    corpus: str
    """The hash of what the default was fitted on. The weight corrects that very default."""
    made: date
    cutoff: date
    families: list[str]
    trust: Blend

    def over(self, asked: LlmSettings) -> LlmSettings:
        return asked.model_copy(update=self.method | {"show": tuple(self.method["show"])})


def method_of(settings: LlmSettings) -> dict[str, Any]:
    return settings.model_dump(mode="json", include=METHOD)


def _engine_key(settings: LlmSettings) -> str:
    return json.dumps(settings.engine.identity(), sort_keys=True)


def keep(settings: LlmSettings, fitted: StoredBlend) -> None:
    way = json.dumps([fitted.method, fitted.retrieve], sort_keys=True)
    with transaction() as database:
        row = (_engine_key(settings), way, fitted.model_dump_json())
        database.execute("INSERT OR REPLACE INTO llm_weights VALUES (?, ?, ?)", row)


def find(asked: LlmSettings, retrieve: bool, corpus: str) -> tuple[StoredBlend | None, str]:
    """The latest fit that agrees with every setting that was stated, or else why there is none."""
    with transaction() as database:
        query = "SELECT fitted FROM llm_weights WHERE engine = ? ORDER BY rowid DESC"
        stored = [StoredBlend.model_validate_json(row) for (row,) in database.execute(query, (_engine_key(asked),))]
    stated = {name: value for name, value in method_of(asked).items() if name in asked.model_fields_set}

    def differences(fitted: StoredBlend) -> list[str]:
        names = [f"--{name.replace('_', '-')}" for name, value in stated.items() if fitted.method.get(name) != value]
        names += ["--retrieve"] * (fitted.retrieve != retrieve) + ["its prompts"] * (fitted.prompts != PROMPTS)
        return names + ["the default's corpus"] * (fitted.corpus != corpus)

    if match := next((fitted for fitted in stored if not differences(fitted)), None):
        return match, ""
    if stored:
        return None, f"its weight was fitted for a run that differs in {' and '.join(differences(stored[0]))}"
    return None, "no weight has been fitted for it"


def forget_all() -> None:
    if store_path().exists():
        with transaction() as database:
            database.execute("DELETE FROM llm_weights")
