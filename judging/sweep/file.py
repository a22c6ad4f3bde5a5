"""Read a sweep's YAML file: its settings, and the strategies that it names."""

from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field

from precog.core.errors import InputError
from precog.core.io.yaml_files import read_document
from precog.core.tables.reading import SUFFIXES
from precog.engines.spec import EngineSpec
from precog.judging.cells.strategy import Strategy
from precog.judging.config.sweep_file import LISTED, SweepSettings, located
from precog.judging.strategies.registry import read_strategy
from precog.judging.strategies.single import Single


class Sweep(SweepSettings):
    """The whole of a sweep's file."""

    strategies: Annotated[list[Annotated[Strategy, BeforeValidator(read_strategy)]], LISTED] = Field(
        [Single()], min_length=1
    )


def read_sweep(path: Path) -> Sweep:
    """Read and check a sweep's file. The logs of its recorded judges are looked for beside it."""
    if path.suffix.lower() in SUFFIXES and path.suffix.lower() != ".json":
        raise InputError(f"{path}: this is a table, not a sweep; `precog init sweep` writes one that can list it")
    sweep = read_document(Sweep, path)
    return sweep.model_copy(update={"judges": [_with_log_located(judge, path.parent) for judge in sweep.judges]})


def _with_log_located(judge: EngineSpec, folder: Path) -> EngineSpec:
    if not judge.is_recorded:
        return judge
    log, name = judge.recording
    return judge.model_copy(update={"engine": f"{judge.kind}:{located(str(log), folder)}#{name}", "name": judge.label})
