"""Find models by a part of a name."""

import re
from collections.abc import Mapping

from precog.core.records import Model
from precog.corpus.models.catalogue import Catalogue


def models_called(catalogue: Catalogue, query: str, records: Mapping[str, int] | None = None) -> list[Model]:
    """Return the model that `query` means, and then those with a name that contains each of its words.

    If `records` gives each model's number of records, names that begin with the query come first among the latter,
    and ties go to the model with more records.
    """
    words = _words(query) or [query.casefold()]

    def holds_them(model: Model) -> bool:
        return any(all(word in name for word in words) for name in map(str.casefold, [model.name, *model.aliases]))

    def rank(model: Model) -> tuple[bool, bool, int]:
        begins = "".join(_words(model.name)).startswith("".join(words))
        return not begins, model.vague, -(records or {}).get(model.name, 0)

    holding = list(filter(holds_them, catalogue.models.values()))
    if records is not None:
        holding.sort(key=rank)
    meant = [match.model] if query and (match := catalogue.resolve(query)).known else []
    return list({model.name: model for model in meant + holding}.values())


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s_-]+", text.casefold())
