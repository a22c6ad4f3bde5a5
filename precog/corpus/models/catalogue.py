"""Find the model that a name means."""

import difflib
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from precog.core.parsing.dates import parse_date
from precog.core.records import Kind, Model
from precog.corpus.models.names import ModelName, checkpoint_of, parse_name, split_effort, without_host
from precog.corpus.models.printed import under_own_brand, without_remarks

_MONTH = re.compile(r"(?<![\w.-])(?P<year>20[12]\d|203\d)(?:-(?P<month>0[1-9]|1[0-2]))?(?![\w.])")
_FIELD = re.compile(r"\b(size|date|released|kind)\s*[=:]\s*", re.IGNORECASE)
_BARE_SIZE = re.compile(r"\bsize\s*[=:]\s*(\d+(?:\.\d+)?)(?![\w.])", re.IGNORECASE)
_REASONING_WORDS = {"reasoning", "reasoner", "thinking"}
_MOST_REMEMBERED_NAMES = 10_000
# Papers round a size, or count a vision encoder in.
_SIZE_TOLERANCE = 0.1
_SIMILARITY_OF_A_TYPO = 0.8
_SIMILARITY_OF_A_SUGGESTION = 0.45


@dataclass(frozen=True)
class ModelMatch:
    """The catalogue's entry for a name or, if the model is not `known`, an entry made from what the name says.

    `effort` is a reasoning setting that was part of the name. `near_miss` says that the name was read as a typo.
    """

    model: Model
    known: bool = True
    effort: str = ""
    near_miss: bool = False


class Catalogue:
    """The known models, which can be looked up by any spelling of their names."""

    def __init__(self, models: Iterable[Model]) -> None:
        self.models = {model.name: model for model in models}
        self._resolved: dict[str, ModelMatch] = {}
        self._by_spelling = {
            spelling.casefold(): model for model in self.models.values() for spelling in model.aliases
        } | {name.casefold(): model for name, model in self.models.items()}

    @cached_property
    def _parsed(self) -> list[tuple[ModelName, Model]]:
        """Return every spelling, parsed, with its model.

        Later entries win a contested key, so hub addresses come first, then bare aliases, and then the names
        themselves.
        """
        aliases = [(alias, model) for model in self.models.values() for alias in model.aliases]
        aliases.sort(key=lambda pair: "/" not in pair[0])
        return [(parse_name(spelling), model) for spelling, model in [*aliases, *self._released.items()]]

    @cached_property
    def _released(self) -> dict[str, Model]:
        """Return the models without imported checkpoints, which must never stand in for their model."""
        return {name: model for name, model in self.models.items() if not checkpoint_of(name)}

    @cached_property
    def _by_key(self) -> dict[str, Model]:
        return {parsed.key: model for parsed, model in self._parsed}

    @cached_property
    def _by_loose_words(self) -> dict[tuple[str, ...], list[ModelName]]:
        """Return the spellings that each clipped or otherwise spaced name may stand for."""
        spellings = defaultdict(list)
        for parsed, _ in self._parsed:
            clipped = parsed.clipped()
            for loose in {parsed.unspaced, clipped.unspaced, tuple(sorted(clipped.words))}:
                spellings[loose].append(parsed)
        return dict(spellings)

    def find(self, name: str) -> ModelMatch | None:
        """Return the model that `name` certainly means, or `None`. A checkpoint is found by its exact name alone."""
        if checkpoint_of(name):
            model = self._by_spelling.get(name.strip().casefold())
            return ModelMatch(model) if model else None
        if name.strip().casefold() not in self._by_spelling:
            name = without_host(name)
        bare, effort = split_effort(name)
        # The whole name goes first, since `Qwen3-Next-80B-Thinking` is a build of its own.
        for spelling in dict.fromkeys([name, bare]):
            for look_up in (self._as_written, self._as_printed):
                if model := look_up(spelling):
                    # In `Mistral-Medium` and `Phi-4-reasoning` the last word is part of the name.
                    return ModelMatch(model, effort="" if effort in model.name.casefold() else effort)
        return None

    def find_despite_remarks(self, name: str) -> ModelMatch | None:
        """Return the model that `name` means, even if it carries a remark or an agent's harness, or else `None`.

        `find` doesn't go so far, since a remark may be all that keeps two of a user's imported runs apart.
        """
        return self.find(name) or self.find(without_remarks(name))

    def _as_printed(self, name: str) -> Model | None:
        """Allow for a maker in front, other spacing, a clipped suffix and a size that the maker doesn't print."""
        for spelling in under_own_brand(name):
            parsed = parse_name(spelling)
            if model := self._as_written(spelling) or self._completed(parsed) or self._of_stated_size(parsed):
                return model
        return None

    def _completed(self, parsed: ModelName) -> Model | None:
        """Return the model that a clipped or otherwise spaced name stands for, if there is just one."""
        spellings = [
            known
            for loose in (parsed.unspaced, tuple(sorted(parsed.words)), tuple(sorted(parsed.clipped().words)))
            for known in self._by_loose_words.get(loose, [])
            if _may_be_clipped_from(parsed, known)
        ]
        builds = (self._by_tuning(replace(known, tuning=parsed.tuning), is_hub_address=False) for known in spellings)
        models = {model.name: model for model in builds if model}
        return next(iter(models.values())) if len(models) == 1 else None

    def _of_stated_size(self, parsed: ModelName) -> Model | None:
        """Return the model that the name means without its size, if it has that size: `phi4:14b` is Phi-4."""
        model = self._by_tuning(parsed.without_size(), is_hub_address=False)
        if not model or not parsed.size_b or model.vague:
            return None
        sizes = [size for size in (model.size_b, model.active_b) if size]
        return model if any(math.isclose(size, parsed.size_b, rel_tol=_SIZE_TOLERANCE) for size in sizes) else None

    def _as_written(self, name: str) -> Model | None:
        if model := self._by_spelling.get(name.strip().casefold()):
            return model
        parsed = parse_name(name)
        if model := self._by_tuning(parsed, "/" in name):
            return model
        # A code may mark a model of its own, as in the clipped `Qwen3-235B-Thinking-2507`.
        if parsed != parsed.without_build_codes() and (model := self._completed(parsed)):
            return model
        # The code goes first, so that `o1-preview-0912` is o1-preview and not o1.
        for words in (parsed.without_build_codes(), parsed.without_release_tags()):
            if model := self._by_tuning(words, "/" in name):
                return model
        return None

    def _by_tuning(self, parsed: ModelName, is_hub_address: bool) -> Model | None:
        """Choose among the base, the tuned and the unmarked build of a model."""
        if not parsed.words:
            return None
        unmarked = self._by_key.get(replace(parsed, tuning=None).key)
        base = self._by_key.get(replace(parsed, tuning="base").key)
        tuned = self._by_key.get(replace(parsed, tuning="tuned").key)
        if parsed.tuning == "base":
            return base or (unmarked if unmarked and unmarked.kind == "base" else None)
        if parsed.tuning == "tuned":
            return tuned or (unmarked if unmarked and unmarked.kind != "base" else None)
        # On the hub, a name without `-Instruct` is the base model, unless the maker marks that one.
        if is_hub_address and base and unmarked and unmarked.name.casefold().endswith(("instruct", "-it", "chat")):
            return base
        return unmarked or tuned or base

    def resolve(self, name: str) -> ModelMatch:
        """Return a match for any name: a known model, the one meant by a typo, or an entry made from the name.

        Answers are remembered, because a batch repeats names and a miss is slow.
        """
        if name not in self._resolved:
            if len(self._resolved) > _MOST_REMEMBERED_NAMES:
                self._resolved.clear()
            self._resolved[name] = self._resolve(name)
        return self._resolved[name]

    def _resolve(self, name: str) -> ModelMatch:
        if checkpoint_of(name):
            return self.find(name) or ModelMatch(self.describe(name), known=False)
        if match := self.find_despite_remarks(name):
            if name.casefold().endswith("deepseek-chat"):
                match = replace(match, effort="off")
            return self.tuned_build(name, match.model) or match
        if model := self._misspelt(parse_name(name)):
            return ModelMatch(model, near_miss=True)
        return ModelMatch(self.describe(name), known=False, effort=split_effort(name)[1])

    def tuned_build(self, name: str, found: Model) -> ModelMatch | None:
        """Return the tuned build, if `name` was found to be a base model but doesn't say that it is one.

        Some sources mean the base model by a bare name, but users who run one mean the tuned build.
        """
        served = without_host(without_remarks(name))
        is_bare = found.kind == "base" and "/" not in served and parse_name(served).tuning is None
        is_exact = name.casefold() == found.name.casefold()
        return self.find(f"{served}-instruct") if is_bare and not is_exact else None

    def _misspelt(self, parsed: ModelName) -> Model | None:
        """Return the model whose name differs by a typo in one word. Another number is another model, never a typo."""
        for known, model in reversed(self._parsed):
            if len(known.words) == len(parsed.words) > 1 and known.tuning == parsed.tuning:
                typed = set(parsed.words) - set(known.words)
                meant = set(known.words) - set(parsed.words)
                if len(typed) == len(meant) == 1 and _is_typo(typed.pop(), meant.pop()):
                    return model
        return None

    def suggestions(self, name: str, count: int = 3) -> list[str]:
        """Return the known names that are spelled most like `name`."""
        names = {known.casefold(): known for known, model in self.models.items() if not model.vague}
        typed = name.casefold().rsplit("/", 1)[-1][:80]
        return [names[close] for close in difflib.get_close_matches(typed, names, count, _SIMILARITY_OF_A_SUGGESTION)]

    def describe(self, name: str) -> Model:
        """Make an entry from a name alone, such as `Nimbus-3-8B-Instruct` or `size=8B,date=2025-06,kind=base`.

        What the name leaves open is taken from the nearest model of the same brand.
        """
        if origin := checkpoint_of(name):
            # Half-trained weights say nothing about a maker or a line, so a checkpoint belongs to neither.
            facts = self.resolve(origin).model
            return Model(
                name=name, kind=facts.kind, size_b=facts.size_b, active_b=facts.active_b, released=facts.released
            )
        text = _FIELD.sub(" ", _BARE_SIZE.sub(r" \1B ", name))
        parsed = parse_name(text)
        month = _MONTH.search(text)
        _, relative = max(self._relatives(parsed), key=lambda pair: pair[0], default=(None, None))
        kind: Kind | None = relative.kind if relative and relative.kind != "base" else None
        if _REASONING_WORDS & set(parsed.words) and not {"no", "non"} & set(parsed.words):
            kind = "reasoning"
        elif parsed.tuning:
            kind = "base" if parsed.tuning == "base" else "instruct"
        same_line = relative is not None and _version(parse_name(relative.name)) == _version(parsed)
        released = relative.released if relative else None
        if month:
            # A year alone is taken at its middle.
            released = parse_date(f"{month['year']}-{month['month'] or '06'}")
        return Model(
            name=name,
            maker=relative.maker if relative else None,
            line=relative.line if relative and same_line else None,
            kind=kind,
            size_b=parsed.size_b,
            active_b=parsed.active_b,
            released=released,
        )

    def _relatives(self, parsed: ModelName) -> Iterator[tuple[tuple[float, int], Model]]:
        """Yield the models of the same brand, each after its rank: nearness of version, and then shared words."""
        for name, model in self._released.items():
            known = parse_name(name)
            if parsed.words and known.words[:1] == parsed.words[:1] and not model.vague:
                shared = len(set(known.words) & set(parsed.words)) - len(set(known.words) - set(parsed.words))
                yield (-abs(_version(known) - _version(parsed)), shared), model


def _may_be_clipped_from(parsed: ModelName, known: ModelName) -> bool:
    """Say whether a name only leaves words out of a known one, or spaces it otherwise."""
    return set(parsed.words) <= set(known.words) or parsed.unspaced in (known.unspaced, known.clipped().unspaced)


def _is_typo(typed: str, meant: str) -> bool:
    if not (typed + meant).isalpha() or abs(len(typed) - len(meant)) > 1:
        return False
    return difflib.SequenceMatcher(None, typed, meant).ratio() >= _SIMILARITY_OF_A_TYPO


def _version(parsed: ModelName) -> float:
    """Return the version number in a name, which is 1 if it has none."""
    return next((float(word) for word in parsed.words if re.fullmatch(r"\d(\.\d+)?", word)), 1.0)
