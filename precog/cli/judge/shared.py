"""Steps that the commands which run judges and students have in common."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from precog.cli import output

if TYPE_CHECKING:
    from precog.engines.spec import EngineSpec


def engine_named(flag: str, name: str, /, **settings: str | None) -> "EngineSpec":
    """Read the engine that was given with `flag`, with those of the settings that have a value."""
    from precog.core.io.yaml_files import validated
    from precog.engines.spec import EngineSpec

    stated = {key: value for key, value in settings.items() if value}
    return validated(EngineSpec, stated | {"engine": name}, flag)


def present(result: Any, as_json: bool, show: Callable[[Any], None]) -> None:
    """Print a result's warnings, and then the result: as JSON, or with `show` for a person to read."""
    output.warn(result.warnings)
    if as_json:
        output.print_json(result.model_dump(mode="json"))
    else:
        show(result)
