"""The file of a frozen cascade: its tiers, their thresholds, and what it was fitted with."""

import hashlib
import json
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from precog.core.errors import InputError
from precog.core.io import files
from precog.core.io.yaml_files import validated
from precog.engines.calls.caller import Caller
from precog.engines.spec import EngineSpec
from precog.judging.config.sweep_file import ModeName, TokenBudget

FORMAT = "precog cascade"
VERSION = 2


class Promise(BaseModel):
    """The most accuracy that a cascade may lose, or the most errors that it may make, as a share from 0 to 1."""

    kind: Literal["loss", "error"]
    most: float
    risk: float
    """The chance, over the labelled sample, that the promise doesn't hold."""

    def __str__(self) -> str:
        if self.kind == "loss":
            return f"a loss of at most {100 * self.most:g} points against the last judge"
        return f"at most {100 * self.most:g}% of its verdicts wrong, with {100 * (1 - self.risk):g}% confidence"


class Tier(BaseModel, allow_inf_nan=False):
    """One judge of a cascade, with the confidence from which it keeps a verdict."""

    judge: str
    budget: TokenBudget
    threshold: float | None = Field(ge=0, le=1)
    """A tier with `None` is never asked. Under a promise of loss the last has 0, and keeps whatever it says."""
    reason: str
    cutoff: float | None = Field(None, gt=0, lt=1)
    """The probability above which its verdict accepts. With `None` its words stand, as they do in version 1."""
    settings: str
    files: str
    prompt: str
    """These three are hashes: of the judge's settings, of the version of a local model's files, and of the prompt."""
    confidences: list[float | None]
    """Its confidences on the labelled items that reached it, or an even selection of them."""

    def keeps(self, confidence: float | None) -> bool:
        """Say whether the tier keeps a verdict that has this confidence."""
        return confidence is not None and self.threshold is not None and confidence >= self.threshold


class Cascade(BaseModel):
    """A fitted cascade. Users keep these files, so fields may be added but never renamed."""

    format: str = FORMAT
    version: int = VERSION
    promise: Promise
    mode: ModeName
    dataset: str
    fitted_on: int
    tiers: list[Tier] = Field(min_length=2)

    def write(self, path: Path) -> None:
        """Write the cascade as JSON."""
        files.write_whole(path, (self.model_dump_json(indent=1) + "\n").encode())


def read_cascade(path: Path) -> Cascade:
    """Read the file that `precog judge cascade` wrote, and refuse any other."""
    if not path.exists():
        raise InputError(f"{path}: no such file; `precog judge cascade` writes it")
    text = files.read_text(path)
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        document = None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f"{path}: not a frozen cascade; name the file that `precog judge cascade` wrote")
    version = document.get("version")
    if isinstance(version, int) and version > VERSION:
        raise InputError(f"{path}: it has version {version}, and this precog reads {VERSION}; upgrade precog")
    return validated(Cascade, document, str(path))


def hashed(value: object) -> str:
    """Return a short hash of a value that can be written as JSON."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def files_hash(judge: EngineSpec, caller: Caller) -> str:
    """Return a hash of the version of a local judge's files, or an empty text where there is none.

    A recorded judge has none, because its log may grow, or be followed by another, and the judge is still the same.
    """
    version = json.loads(caller.identity(judge))[1] if judge.is_local else ""
    return hashed(version) if version else ""
