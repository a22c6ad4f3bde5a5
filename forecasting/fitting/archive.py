"""Keep named trees of dataclasses as one `.npz` file: arrays as arrays, the rest as JSON. Nothing is pickled."""

import dataclasses
import io
import json
import typing
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from precog.core.errors import PrecogError, first_line
from precog.core.io.files import write_whole

FORMAT = 4
"""The names of the dataclasses' fields are the keys of the file, so renaming one makes a new format."""


class OlderFormat(PrecogError):
    """A fit that an earlier release made. `content` is its manifest, which says how to make it again."""

    def __init__(self, path: Path, content: dict[str, Any]) -> None:
        super().__init__(f"{path}: made by an earlier precog; run `precog fit`")
        self.content = content


def save(parts: Mapping[str, Any], path: Path) -> None:
    """Write the named parts to `path`. The file is replaced whole or not at all."""
    arrays: dict[str, Any] = {}
    packed = {name: _packed(part, f"fit.{name}", arrays) for name, part in parts.items()}
    manifest = json.dumps({"format": FORMAT, "content": packed}, allow_nan=False)
    content = io.BytesIO()
    np.savez_compressed(content, manifest=np.frombuffer(manifest.encode(), dtype=np.uint8), **arrays)
    write_whole(path, content.getvalue())


def load(kinds: Mapping[str, Any], path: Path) -> dict[str, Any]:
    """Return the named parts of the file, each built as the type that `kinds` gives for it."""
    try:
        with np.load(path, allow_pickle=False) as archive:
            manifest = json.loads(archive["manifest"].tobytes())
            if manifest["format"] > FORMAT:
                raise PrecogError(f"{path}: written by a newer precog; upgrade precog, or run `precog fit`")
            if manifest["format"] < FORMAT:
                raise OlderFormat(path, manifest["content"])
            return {name: _unpacked(manifest["content"][name], kind, archive) for name, kind in kinds.items()}
    except PrecogError:
        raise
    except Exception as error:  # numpy, zipfile, zlib and json each fail in their own way
        raise PrecogError(
            f"{path}: cannot be read as a fit ({first_line(error)}); run `precog fit`, or `precog fit --reset`"
        ) from None


def _packed(value: Any, place: str, arrays: dict[str, Any]) -> Any:
    """Return a value as JSON data. Its arrays go into `arrays`, under their dotted place in the tree."""
    if isinstance(value, np.ndarray):
        # Single precision halves the file, and moves a forecast by far less than is printed.
        arrays[place] = value.astype(np.float32) if value.dtype == np.float64 else value
        return {"array": place, "dtype": value.dtype.name}
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value)]
        return {name: _packed(getattr(value, name), f"{place}.{name}", arrays) for name in names}
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json", exclude_defaults=True)
    if isinstance(value, list):
        return [_packed(item, f"{place}.{index}", arrays) for index, item in enumerate(value)]
    return value


def _unpacked(value: Any, kind: Any, archive: Any) -> Any:
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        kinds = typing.get_type_hints(kind)
        return kind(**{name: _unpacked(item, kinds[name], archive) for name, item in value.items()})
    if typing.get_origin(kind) is np.ndarray or "NDArray" in str(kind):
        return archive[value["array"]].astype(value["dtype"], copy=False)
    if typing.get_origin(kind) is list:
        (inner,) = typing.get_args(kind)
        return value if inner in (str, float, int) else [_unpacked(item, inner, archive) for item in value]
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        return kind.model_validate(value)
    return value
