"""Which models a choice considers."""

import difflib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from precog.core.errors import InputError, shown
from precog.core.records import Model
from precog.corpus.models.catalogue import Catalogue
from precog.forecasting.fitting.fit import Fit
from precog.forecasting.model_lists import expanded
from precog.forecasting.request import Evidence
from precog.planning.choosing.terms import ChoiceTerms

_NO_PRICE = {"input_price": None, "output_price": None, "priced": None}


def catalogue_before(catalogue: Catalogue, limit: date | None) -> Catalogue:
    """Return the catalogue without the prices that aren't known to have held before `limit`."""
    if limit is None:
        return catalogue
    return Catalogue(
        model if model.priced and model.priced < limit else model.model_copy(update=_NO_PRICE)
        for model in catalogue.models.values()
    )


@dataclass(frozen=True)
class Shortlisting:
    """Decides which models are candidates. `catalogue` is the fit's, without any prices from after `limit`."""

    fit: Fit
    catalogue: Catalogue
    terms: ChoiceTerms
    limit: date | None

    def names(self, asked: Sequence[str], evidence: Evidence) -> tuple[list[str], list[str]]:
        """Return the candidates' names, and a warning for each model that was asked for by name but is left out.

        If no model is asked for, they are the catalogue's usable models and those that the user has priced or run.
        """
        self._check_makers()
        if evidence.scored and not asked:
            raise InputError(
                "--scored gives one model's scores; name it with --model, and add --model all for the rest"
            )
        members = expanded(asked, self.fit)
        named = [name for name in members if _is_spelled_out(name, asked)]
        listed = self._without_base([name for name in members if name not in named])
        if not asked:
            listed = [*self._usable(), *self._mentioned(evidence)]

        names: dict[tuple[str, str], str] = {}
        warnings = []
        for name in [*named, *listed]:
            match = self.catalogue.resolve(name)
            if objection := self._objection(match.model):
                if name in named:
                    warnings.append(f"{name} was left out, because {objection}")
            else:
                names.setdefault((match.model.name, match.effort), name)
        if not names:
            cause = warnings[0] if warnings else "none passes the filters"
            raise InputError(f"there is no model to choose from: {cause}; loosen the filters, or name other models")
        return list(names.values()), warnings

    def _usable(self) -> list[str]:
        """Return the models that a person could act on: tuned, named exactly, and with a score or a price."""
        return [
            name
            for name, model in self.catalogue.models.items()
            if model.kind != "base" and not model.vague and (self._has_scores(model) or model.input_price is not None)
        ]

    def _without_base(self, names: list[str]) -> list[str]:
        """Leave out the base models that patterns bring up, unless they bring up nothing else."""
        return [name for name in names if self.catalogue.resolve(name).model.kind != "base"] or names

    def _mentioned(self, evidence: Evidence) -> list[str]:
        if not isinstance(evidence.pilots, Mapping):
            raise InputError("say which model the pilot ran on, as in --pilot GPT-4o=17/50")
        priced = [name for name in self.terms.prices if name != "default"]
        return [*evidence.known, *evidence.pilots, *priced]

    def _has_scores(self, model: Model) -> bool:
        return self.fit.default.standing.abilities.has_scores(model)

    def _objection(self, model: Model) -> str | None:
        """Say why a model doesn't pass the filters, if it doesn't. A fact that isn't known passes no filter."""
        terms = self.terms
        # A score from before the limit shows that the model existed, even if its release is known only by the month.
        if self.limit and model.released and model.released >= self.limit and not self._has_scores(model):
            return f"it wasn't released before {self.limit}"
        if terms.open_weights and not model.open_weights:
            return "its weights aren't known to be open"
        if terms.max_size and not (model.size_b and model.size_b <= terms.max_size):
            return f"it isn't known to have at most {terms.max_size:g}B parameters"
        if terms.makers and not any(_is_maker(maker, model.maker) for maker in terms.makers):
            return f"it isn't known to be made by {' or '.join(terms.makers)}"
        return None

    def _check_makers(self) -> None:
        makers = sorted({model.maker for model in self.catalogue.models.values() if model.maker})
        for asked in self.terms.makers or []:
            if not any(_is_maker(asked, maker) for maker in makers):
                # A brand, such as Qwen, is often taken for its maker.
                of_brand = self.catalogue.describe(asked).maker
                close = [of_brand] if of_brand else difflib.get_close_matches(asked, makers, n=1)
                fix = f"did you mean {close[0]}?" if close else "`precog models` lists the models with their makers"
                raise InputError(f"the catalogue has no maker {shown(asked)}; {fix}")


def _is_spelled_out(name: str, asked: Sequence[str]) -> bool:
    """Say whether the user wrote this name, alone or in a list, and not only a pattern that it fits."""
    return name in asked or any(name in map(str.strip, text.split(",")) for text in asked)


def _is_maker(asked: str, maker: str | None) -> bool:
    """Say whether a name means this maker. Its last words may be left out, as in `mistral` for Mistral AI."""
    words = asked.casefold().split()
    return bool(words) and (maker or "").casefold().split()[: len(words)] == words
