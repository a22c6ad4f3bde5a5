"""Find the model that a name means."""

import difflib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from precog.core.parsing.dates import parse_date
from precog.core.records import Kind, Model
from precog.corpus.models.names import ModelName, checkpoint_of, parse_name, split_effort, without_host

_MONTH = re.compile(r"(?<![\w.-])(20[12]\d|203\d)(-(0[1-9]|1[0-2]))?(?![\w.])")
_FIELD = re.compile(r"\b(size|date|released|kind)\s*[=:]\s*", re.IGNORECASE)
_BARE_SIZE = re.compile(r"\bsize\s*[=:]\s*(\d+(?:\.\d+)?)(?![\w.])", re.IGNORECASE)
_REASONING_WORDS = {"reasoning", "reasoner", "thinking", "think"}


@dataclass(frozen=True)
class ModelMatch:
    """The catalogue's entry for a name or, if it isn't `known`, an entry made from what the name says."""

    model: Model
    known: bool = True
    effort: str = ""
    near_miss: bool = False


class Catalogue:
    def __init__(self, models: Iterable[Model]) -> None:
        self.models = {model.name: model for model in models}
        self._resolved: dict[str, ModelMatch] = {}
        self._by_spelling = {
            spelling.casefold(): model for model in self.models.values() for spelling in model.aliases
        } | {name.casefold(): model for name, model in self.models.items()}

    @cached_property
    def _parsed(self) -> list[tuple[ModelName, Model]]:
        """Later entries win a contested key: hub addresses, then bare aliases, then the names themselves."""
        aliases = [(alias, model) for model in self.models.values() for alias in model.aliases]
        aliases.sort(key=lambda pair: "/" not in pair[0])
        return [(parse_name(spelling), model) for spelling, model in [*aliases, *self._released.items()]]

    @cached_property
    def _released(self) -> dict[str, Model]:
        """An imported checkpoint is found by its exact name alone, so that it never stands in for its model."""
        return {name: model for name, model in self.models.items() if not checkpoint_of(name)}

    @cached_property
    def _by_key(self) -> dict[str, Model]:
        return {parsed.key: model for parsed, model in self._parsed}

    def find(self, name: str) -> ModelMatch | None:
        """The model that `name` certainly means."""
        if checkpoint_of(name):
            model = self._by_spelling.get(name.strip().casefold())
            return ModelMatch(model) if model else None
        if name.strip().casefold() not in self._by_spelling:
            name = without_host(name)
        bare, effort = split_effort(name)
        for spelling in dict.fromkeys([name, bare]):
            if model := self._by_spelling.get(spelling.strip().casefold()) or self._by_words(spelling):
                # In `Mistral-Medium` and `Phi-4-reasoning` the last word is part of the name.
                return ModelMatch(model, effort="" if effort in model.name.casefold() else effort)
        return None

    def _by_words(self, name: str) -> Model | None:
        parsed = parse_name(name)
        for candidate in (parsed, parsed.without_release_tags()):
            if not candidate.words:
                continue
            unmarked, base, tuned = (
                self._by_key.get(replace(candidate, tuning=t).key) for t in (None, "base", "tuned")
            )
            if candidate.tuning is None:
                # On the hub, a name without `-Instruct` is the base model, unless the maker marks that one.
                on_hub = (
                    "/" in name and base and unmarked and unmarked.name.casefold().endswith(("instruct", "-it", "chat"))
                )
                model = base if on_hub else unmarked or tuned or base
            else:
                wants_base = candidate.tuning == "base"
                agrees = unmarked is not None and (unmarked.kind == "base") == wants_base
                model = (base if wants_base else tuned) or (unmarked if agrees else None)
            if model:
                return model
        return None

    def resolve(self, name: str) -> ModelMatch:
        """Any name gets a match. It is remembered, because a batch repeats names and a miss is slow."""
        if name not in self._resolved:
            if len(self._resolved) > 10_000:
                self._resolved.clear()
            self._resolved[name] = self._resolve(name)
        return self._resolved[name]

    def _resolve(self, name: str) -> ModelMatch:
        if checkpoint_of(name):
            return self.find(name) or ModelMatch(self.describe(name), known=False)
        if match := self.find(name):
            # Some sources mean the base model by a bare name, but users who run one mean the tuned build.
            served = without_host(name)
            bare = match.model.kind == "base" and "/" not in served and parse_name(served).tuning is None
            is_exact = name.casefold() == match.model.name.casefold()
            tuned = self.find(f"{served}-instruct") if bare and not is_exact else None
            return tuned or (replace(match, effort="off") if name.casefold().endswith("deepseek-chat") else match)
        if model := self._misspelt(parse_name(name)):
            return ModelMatch(model, near_miss=True)
        return ModelMatch(self.describe(name), known=False, effort=split_effort(name)[1])

    def _misspelt(self, parsed: ModelName) -> Model | None:
        """A slip in one word. Another number is another model, never a slip."""
        for known, model in reversed(self._parsed):
            if len(known.words) == len(parsed.words) > 1 and known.tuning == parsed.tuning:
                ours, theirs = set(parsed.words) - set(known.words), set(known.words) - set(parsed.words)
                if len(ours) == len(theirs) == 1:
                    typed, meant = ours.pop(), theirs.pop()
                    alike = (typed + meant).isalpha() and abs(len(typed) - len(meant)) <= 1
                    if alike and difflib.SequenceMatcher(None, typed, meant).ratio() >= 0.8:
                        return model
        return None

    def suggestions(self, name: str, count: int = 3) -> list[str]:
        names = {known.casefold(): known for known, model in self.models.items() if not model.vague}
        typed = name.casefold().rsplit("/", 1)[-1][:80]
        return [names[close] for close in difflib.get_close_matches(typed, names, count, cutoff=0.45)]

    def describe(self, name: str) -> Model:
        """An entry from the name alone: `Nimbus-3-8B-Instruct`, or `size=8B,date=2025-06,kind=base`."""
        if origin := checkpoint_of(name):
            # Half-trained weights say nothing about a maker or a line, so a checkpoint belongs to neither.
            facts = self.resolve(origin).model
            return Model(
                name=name, kind=facts.kind, size_b=facts.size_b, active_b=facts.active_b, released=facts.released
            )
        text = _FIELD.sub(" ", _BARE_SIZE.sub(r" \1B ", name))
        parsed, month = parse_name(text), _MONTH.search(text)
        relative = max(self._relatives(parsed), key=lambda pair: pair[0], default=(None, None))[1]
        kind: Kind | None = relative.kind if relative and relative.kind != "base" else None
        if _REASONING_WORDS & set(parsed.words) and not {"no", "non"} & set(parsed.words):
            kind = "reasoning"
        elif parsed.tuning:
            kind = "base" if parsed.tuning == "base" else "instruct"
        same_line = relative is not None and _version(parse_name(relative.name)) == _version(parsed)
        released = relative.released if relative else None
        return Model(
            name=name,
            maker=relative.maker if relative else None,
            line=relative.line if relative and same_line else None,
            kind=kind,
            size_b=parsed.size_b,
            active_b=parsed.active_b,
            released=parse_date(f"{month[1]}{month[2] or '-06'}") if month else released,
        )

    def _relatives(self, parsed: ModelName) -> Iterator[tuple[tuple[float, int], Model]]:
        """Models of the same brand, ranked by nearness of version and then by shared words."""
        for name, model in self._released.items():
            known = parse_name(name)
            if parsed.words and known.words[:1] == parsed.words[:1] and not model.vague:
                shared = len(set(known.words) & set(parsed.words)) - len(set(known.words) - set(parsed.words))
                yield (-abs(_version(known) - _version(parsed)), shared), model


def _version(parsed: ModelName) -> float:
    return next((float(word) for word in parsed.words if re.fullmatch(r"\d(\.\d+)?", word)), 1.0)
