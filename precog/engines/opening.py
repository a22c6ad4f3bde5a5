"""Load an engine of any kind, with one line for whatever stops it."""

from collections.abc import Callable
from pkgutil import resolve_name

from precog.core.errors import PrecogError, first_line, missing_extra
from precog.engines.kinds import KINDS
from precog.engines.model_files import ModelFiles
from precog.engines.protocol import Engine, EngineError
from precog.engines.spec import EngineSpec

Opener = Callable[[EngineSpec, ModelFiles], Engine]


def open_engine(spec: EngineSpec, files: ModelFiles) -> Engine:
    """Load the engine that the spec names. Whatever stops it is raised as an error of one line."""
    kind = KINDS[spec.kind]
    try:
        engine: Engine = resolve_name(kind.opener)(spec, files)
    except Exception as error:  # weights, drivers and memory each fail in their own way
        if isinstance(error, EngineError) or (isinstance(error, PrecogError) and spec.is_recorded):
            raise
        if isinstance(error, ModuleNotFoundError) and error.name in kind.packages:
            raise EngineError(str(missing_extra(f"an engine of the kind {spec.kind}:", kind.extra))) from None
        raise EngineError(f"cannot be loaded ({first_line(error)}); check its name and settings") from None
    return engine
