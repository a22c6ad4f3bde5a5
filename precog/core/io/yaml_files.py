"""Read a user's YAML file into a model, with one line for whatever is wrong in it."""

import difflib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from precog.core.errors import InputError, first_line, shown
from precog.core.io import files

T = TypeVar("T", bound=BaseModel)
_MAX_BYTES = 1 << 20
_MAX_VALUES = 100_000


class Section(BaseModel):
    """A part of a user's file. It refuses keys that it doesn't know, and suggests the nearest one."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)

    @classmethod
    def expanded(cls, value: Any) -> Any:
        """Return the mapping that a short form stands for. A section that has a short form overrides this."""
        return value

    @model_validator(mode="before")
    @classmethod
    def _with_known_keys(cls, value: Any) -> Any:
        value = cls.expanded(value)
        if not isinstance(value, dict | cls):
            raise ValueError(f"found {shown(value)}; write `key: value` pairs, from {', '.join(cls.model_fields)}")
        for key in value if isinstance(value, dict) else ():
            if key not in cls.model_fields:
                close = difflib.get_close_matches(str(key).lower(), cls.model_fields, n=1)
                hint = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(cls.model_fields)}"
                raise ValueError(f"unknown key {shown(key)}; {hint}")
        return value


def as_list(value: Any) -> Any:
    """Put a single value in a list, since one value may be written without its brackets."""
    return value if value is None or isinstance(value, list | tuple) else [value]


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """PyYAML would keep the last of two equal keys, and silently drop the first."""
        seen = set()
        keys = [key for key, _ in node.value if isinstance(key, yaml.ScalarNode) and key.value != "<<"]
        for key in keys:
            if key.value in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"the key {shown(key.value)} is repeated", problem_mark=key.start_mark
                )
            seen.add(key.value)
        return super().construct_mapping(node, deep)


def _whole_number(loader: _Loader, node: yaml.ScalarNode) -> int | str:
    """PyYAML would read the name `007` as 7, and `010` as 8."""
    return str(node.value) if re.fullmatch(r"0\d+", node.value) else loader.construct_yaml_int(node)


def _decimal(loader: _Loader, node: yaml.ScalarNode) -> float | str:
    """`2.000` may be two thousand. Kept as text, it can be refused where a count is wanted."""
    return str(node.value) if re.fullmatch(r"[1-9]\d{0,2}\.000", node.value) else loader.construct_yaml_float(node)


_Loader.add_constructor("tag:yaml.org,2002:int", _whole_number)
_Loader.add_constructor("tag:yaml.org,2002:float", _decimal)


def read_yaml(path: Path) -> Any:
    """Return the plain values in a YAML file, and refuse one that is broken or too large."""
    content = files.read_bytes(path, _MAX_BYTES, "name a YAML file of settings")
    text = files.unfenced(files.decode(content, str(path)))
    # Copied from a web page, the spaces that shape it may be no-break ones.
    text = re.sub(r"(?m)^[ \xa0-]*(?:\w+:\xa0)?", lambda found: found[0].replace("\xa0", " "), text)
    try:
        document = yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        fix = "indent with spaces, not tabs" if "'\\t'" in str(error.problem) else "mend it there"
        raise InputError(f"{path}{line}: not valid YAML ({error.problem}); {fix}") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid YAML ({first_line(error)}); mend it") from None
    waiting = [document]
    for _ in range(_MAX_VALUES):  # Aliases can make a small file huge, or endless.
        if not waiting:
            return document
        value = waiting.pop()
        if isinstance(value, dict | list):
            waiting += value.values() if isinstance(value, dict) else value
    raise InputError(f"{path}: more than {_MAX_VALUES:,} values once its aliases are expanded; use fewer")


def validated(kind: type[T], value: Any, where: str) -> T:
    """Return `value` as a model of this `kind`, or name its first fault and where that is within `where`."""
    try:
        return kind.model_validate(value)
    except ValidationError as errors:
        error = errors.errors()[0]
    place = _place(error["loc"])
    if error["type"] == "missing":
        cause = "it is missing; add it"
    elif error["type"] == "value_error":
        cause = error["msg"].removeprefix("Value error, ")
    else:
        cause = f"found {shown(error['input'])}; {error['msg'].replace('Input', 'it').replace('Value', 'it')}"
    raise InputError(f"{where}{place}: {cause}")


def read_document(kind: type[T], path: Path) -> T:
    """Read a YAML file into a model of this `kind`. An empty file gives its defaults."""
    document = read_yaml(path)
    return validated(kind, {} if document is None else document, str(path))


def _place(steps: Sequence[str | int]) -> str:
    return "".join(f" entry {step + 1}" if isinstance(step, int) else f", {step}" for step in steps)
