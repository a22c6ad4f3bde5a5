"""Turn results into DataFrames."""

import dataclasses
import inspect
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import ConfigDict

if TYPE_CHECKING:
    import pandas as pd

TEXT = "string"
NUMBER = "float64"
COUNT = "Int64"
FLAG = "bool"
FLAG_OR_UNKNOWN = "boolean"
DAY = "datetime64[s]"
MOMENT = "datetime64[s, UTC]"
COLLECTION = "object"


def _keep_description(schema: dict[str, Any], model: type) -> None:
    """Put a model's docstring into its JSON schema, since pydantic leaves out that of a dataclass."""
    schema["description"] = inspect.getdoc(model)


class FrameRow:
    """A mixin for pydantic models, so that `pandas.DataFrame` gives a list of them a column for each field.

    Pandas reads fields by name from a dataclass, unless it takes the object for a list, as it does whatever can be
    iterated over and has dimensions. So the model is declared to be a dataclass, with no dimensions.
    """

    model_config: ClassVar[ConfigDict] = ConfigDict(json_schema_extra=_keep_description)
    ndim: ClassVar[int] = 0

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        dataclasses.dataclass(init=False, repr=False, eq=False, match_args=False, kw_only=True)(cls)


def frame(rows: Iterable[Mapping[str, object]], columns: Mapping[str, str]) -> "pd.DataFrame":
    """Return the named columns of the rows, each with its dtype, even if there is no row or no value."""
    import pandas as pd

    listed = list(rows)
    return pd.DataFrame({name: pd.Series([row[name] for row in listed], dtype=kind) for name, kind in columns.items()})
