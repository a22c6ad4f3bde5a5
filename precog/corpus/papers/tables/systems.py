"""Find the system that a table's number belongs to, and whether that is a prompted language model."""

import re
import statistics
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property
from typing import NamedTuple

from precog.corpus.papers import findings
from precog.corpus.papers.names import labels
from precog.corpus.papers.names.lexicon import is_coined, spelling
from precog.corpus.papers.names.model_mentions import NO_LLM, SIZE, models_in, names_a_model
from precog.corpus.papers.paper import Paper, Table
from precog.corpus.papers.tables.layout import Slot, TableEntry

_MODEL_TITLE = re.compile(r"(?i)\b(?:models?|m?llms?|v?lms?|backbone|judges?)\b")
METHOD_TITLE = re.compile(r"(?i)\b(?:methods?|approach\w*|systems?|strateg\w+|prompt\w*|settings?|variants?|agents?)\b")
_RUNS_ON = re.compile(
    r"(?i)\b(?:backbone|base (?:model|llm)|underlying|default|powered|based on|us(?:es?|ing)|employ\w*|with)\b"
)
_TUNING = re.compile(r"(?i)fine.?tun|instruction.tuning|\bsft\b|(?<![\w-])train(?:s|ed)?\b")
# A slot holds the systems if at least this share of its labels name models.
_SHARE_OF_MODELS = {"row": 0.1, "column": 0.3, "group": 0.3}
# Where several do, the shares decide, with this much added for the axis and for a header such as `Model`.
_BONUS_OF_AXIS = {"row": 0.1, "column": 0, "group": -0.5}
_BONUS_OF_TITLE = 0.5
_VOTES_OF_NEARBY_MENTION = 3
_CLAUSE_CHARACTERS = 90


class System(NamedTuple):
    """What got a score. `slots` are the labels that name it, and the other fields are those of `PaperFinding`."""

    name: str
    slots: tuple[Slot, ...] = ()
    setup: tuple[str, ...] = ()
    runs_on: str | None = None
    mark: str | None = None
    guessed: bool = False


def labels_by_slot(entries: Sequence[TableEntry]) -> dict[Slot, list[str]]:
    """Return the distinct labels in each slot, in the table's order."""
    found: dict[Slot, dict[str, None]] = defaultdict(dict)
    for entry in entries:
        for slot, text in entry.labels.items():
            found[slot][text] = None
    return {slot: list(texts) for slot, texts in found.items()}


def _baseline_mark(text: str) -> str | None:
    if labels.HUMAN.search(text):
        return findings.HUMAN
    return findings.NO_LLM if labels.TRIVIAL.search(text) or NO_LLM.search(text) else None


class Systems:
    """Names the system of each entry of one table. `context` holds the sentences that refer to the table.

    `slots` are the slots that hold names of models, likeliest first. `main` is the first of them or, in a table of
    methods, the slot that tells the rows apart. `are_mixed` says that rows of other kinds of system stand beside
    those of language models, so that the rows share no model.
    """

    def __init__(self, paper: Paper, table: Table, entries: Sequence[TableEntry], context: str) -> None:
        self._paper = paper
        self._table = table
        self._context = context
        # Of two tables side by side, the second may have more columns of labels than the first.
        titles = {slot: title for entry in reversed(entries) for slot, title in entry.titles.items()}
        texts = labels_by_slot(entries)
        rows = [slot for slot in texts if slot.axis == "row"]
        titled_model = [slot for slot in rows if _MODEL_TITLE.search(titles[slot])]
        titled = [slot for slot in rows if slot in titled_model or METHOD_TITLE.search(titles[slot])]
        shares = {slot: sum(map(names_a_model, own)) / len(own) for slot, own in texts.items()}

        def merit(slot: Slot) -> float:
            return shares[slot] + _BONUS_OF_TITLE * (slot in titled_model) + _BONUS_OF_AXIS[slot.axis]

        self.slots = sorted((slot for slot in texts if shares[slot] >= _SHARE_OF_MODELS[slot.axis]), key=merit)[::-1]
        self.main = next(iter(self.slots or titled[::-1] or rows[::-1]), None)
        self.are_mixed = self.main in rows and any(
            NO_LLM.search(labels.read_label(text).rest) for text in texts[self.main]
        )
        self._lists_models = bool(self.slots) or self.main in titled_model
        self._said_of = cache(self._find_in_prose)
        self._last_model = ""

    @cached_property
    def _table_model(self) -> tuple[str | None, bool]:
        """Return the one model that a table of methods was run on, and whether that is a guess."""
        if named := models_in(self._table.caption):
            return named[0], len(set(named)) > 1
        # The models in "Related work" are other people's.
        own_work = (sentence.text for sentence in self._paper.sentences if "elated" not in sentence.section)
        votes = models_in(" ".join(filter(_RUNS_ON.search, own_work)))
        votes += _VOTES_OF_NEARBY_MENTION * models_in(self._context)
        versioned = [name for name in votes if re.search(r"\d|(?i:chatgpt)", name)]
        return statistics.mode(versioned) if versioned else None, True

    def of(self, entry: TableEntry) -> System | None:
        """Return the entry's system, or `None` if there is no telling. Call it for the entries in their order."""
        own = entry.labels.get(self.main, "") if self.main else ""
        used = (self.main,) if self.main else ()
        rest = labels.read_label(own).rest
        is_metric = not (self._lists_models or self.are_mixed or rest)
        if not (names_a_model(own) or is_metric) and (mark := _baseline_mark(own)):
            return System(own, used, mark=mark)
        for slot in self.slots:
            if names_a_model(entry.labels.get(slot, "")):
                return self._named(entry, slot)
        if self._lists_models and labels.AVERAGE.search(own):
            return System(own, used, mark=findings.AVERAGE)
        if bracketed := models_in(own):
            _, mark = self._said_of(own.partition(" (")[0])
            return System(bracketed[0], used, (own,), mark=mark)
        if system := self._by_its_own_name(entry, own):
            return system
        # A row that names only a method continues the model above it.
        if self._last_model and not is_coined(rest) and (labels.METHOD.search(own) or labels.setups_in(own)):
            return System(self._last_model)
        model, guessed = self._table_model
        if self.are_mixed or (self.slots and guessed):
            return System(own, used, mark=findings.NO_LLM) if own else None
        is_human = any(labels.HUMAN.search(text) for text in entry.labels.values())
        mark = findings.HUMAN if is_human else None
        return System(model, mark=mark, guessed=guessed) if model else None

    def _named(self, entry: TableEntry, slot: Slot) -> System:
        """Return the model that the label in `slot` names."""
        text = entry.labels[slot]
        label = labels.read_label(text)
        name = label.rest
        setup = label.setup
        if not names_a_model(name):
            # In `ReAct + GPT-4`, the model was taken for a setup.
            name = next(iter(models_in(text)), text)
            setup = (text,)
        name, sizes = _with_size(entry, slot, name)
        self._last_model = name
        return System(name, (slot, *sizes), setup, mark=findings.NO_LLM if NO_LLM.search(name) else None)

    def _by_its_own_name(self, entry: TableEntry, own: str) -> System | None:
        """Return a system of no known brand, if it has a size or a version, or if the prose says what it is."""
        label = labels.read_label(own)
        if not label.rest or labels.METHOD.search(label.rest) or not self.main or self.main.axis == "group":
            return None
        name, sizes = _with_size(entry, self.main, label.rest)
        used = (self.main, *sizes)
        runs_on, mark = self._said_of(label.rest)
        has_version = re.search(r"\d", name) and "_" not in name and not runs_on
        if self._lists_models and (mark or _has_size(name) or has_version):
            return System(name, used, label.setup, mark=mark)
        return System(name, used, label.setup, runs_on) if runs_on else None

    def _find_in_prose(self, name: str) -> tuple[str | None, str | None]:
        """Return the model that the prose says a system runs on, and its mark if the prose says that it was trained."""
        pattern = spelling(SIZE.sub("", name.replace("-", " ")).strip() or name)
        mentions = [found for sentence in self._paper.sentences if (found := pattern.search(sentence.text))]
        on_training = sum(bool(_TUNING.search(found.string)) for found in mentions)
        # A quarter of the mentions outweighs any base model, as do two for the paper's own system.
        if on_training > len(mentions) / 4 or (on_training > 1 and pattern.search(self._paper.title)):
            return None, findings.FINE_TUNED
        if self.are_mixed or self._lists_models:
            for found in mentions:
                after = found.string[found.end() :][:_CLAUSE_CHARACTERS]
                before = found.string[: found.start()][-_CLAUSE_CHARACTERS:]
                for clause in (after, before):
                    if _RUNS_ON.search(clause) and (models := models_in(clause)):
                        return models[0], None
        return None, findings.FINE_TUNED if on_training > len(mentions) / 8 else None


def _has_size(name: str) -> bool:
    return bool(SIZE.search(name.replace("-", " ")))


def _with_size(entry: TableEntry, slot: Slot, name: str) -> tuple[str, list[Slot]]:
    """Add to a name the size that stands beside it in a label of its own. Return it, and the slots of the sizes."""
    beside = [other for other, text in entry.labels.items() if other.axis == slot.axis and SIZE.fullmatch(text)]
    sizes = [other for other in beside if not re.search("(?i)token|data", entry.titles.get(other, ""))]
    if sizes and not _has_size(name):
        name = f"{name} {entry.labels[sizes[0]]}"
    return name, sizes
