"""Which system a table's number belongs to, and whether that is a prompted language model."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from precog.corpus.papers import findings
from precog.corpus.papers.names import labels
from precog.corpus.papers.names.lexicon import is_coined, spelling
from precog.corpus.papers.names.model_mentions import NO_LLM, SIZE, models_in, names_a_model
from precog.corpus.papers.paper import Paper, Table
from precog.corpus.papers.tables.layout import Slot, TableEntry

MODEL_TITLE = re.compile(r"(?i)\b(?:models?|m?llms?|v?lms?|backbone|judges?)\b")
METHOD_TITLE = re.compile(r"(?i)\b(?:methods?|approach\w*|systems?|strateg\w+|prompt\w*|settings?|variants?|agents?)\b")
_RUNS_ON = re.compile(
    r"(?i)\b(?:backbone|base (?:model|llm)|underlying|default|powered|based on|us(?:es?|ing)|employ\w*|with)\b"
)
_TUNING = re.compile(r"(?i)fine.?tun|instruction.tuning|\bsft\b|(?<![\w-])train(?:s|ed)?\b")


class System(NamedTuple):
    name: str
    slots: tuple[Slot, ...] = ()
    """The labels that it has used up."""
    setup: tuple[str, ...] = ()
    runs_on: str | None = None
    mark: str | None = None
    guessed: bool = False


def labels_by_slot(entries: Sequence[TableEntry]) -> dict[Slot, list[str]]:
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
    """For one table."""

    def __init__(self, paper: Paper, table: Table, entries: Sequence[TableEntry], context: str) -> None:
        self._paper, self._table, self._context, self._titles = paper, table, context, entries[0].titles
        texts = labels_by_slot(entries)
        shares = {slot: sum(map(names_a_model, own)) / len(own) for slot, own in texts.items()}

        def merit(slot: Slot) -> float:
            titled = bool(MODEL_TITLE.search(self._titles.get(slot, "")))
            return shares[slot] + 0.5 * titled + 0.1 * (slot.axis == "row") - 0.5 * (slot.axis == "group")

        self.slots = sorted((s for s in shares if shares[s] >= (0.1 if s.axis == "row" else 0.3)), key=merit)[::-1]
        rows = [slot for slot in texts if slot.axis == "row"]
        titled = [s for s in rows if MODEL_TITLE.search(self._titles[s]) or METHOD_TITLE.search(self._titles[s])]
        self.main = next(iter(self.slots or titled[::-1] or rows[::-1]), None)
        self._has_names = bool(self.slots) or (
            self.main in titled and bool(MODEL_TITLE.search(self._titles[self.main]))
        )
        self.are_mixed = self.main in rows and any(NO_LLM.search(labels.read_label(t).rest) for t in texts[self.main])
        """Rows of other kinds of system stand beside those of language models, so none shares a model."""
        self._unbranded: dict[str, tuple[str | None, str | None]] = {}
        self._last_model = ""

    @cached_property
    def _table_model(self) -> tuple[str | None, bool]:
        """The one model of a table of methods, and whether that is a guess."""
        if named := list(dict.fromkeys(models_in(self._table.caption))):
            return named[0], len(named) > 1
        telling = [s.text for s in self._paper.sentences if _RUNS_ON.search(s.text) and "elated" not in s.section]
        named = models_in(" ".join(telling)) + 3 * models_in(self._context)
        votes = Counter(name for name in named if re.search(r"\d|(?i:chatgpt)", name))
        return (votes.most_common(1)[0][0] if votes else None), True

    def of(self, entry: TableEntry) -> System | None:
        own = entry.labels.get(self.main, "") if self.main else ""
        used = (self.main,) if self.main else ()
        is_metric = not (self._has_names or self.are_mixed or labels.read_label(own).rest)
        if not (names_a_model(own) or is_metric) and (mark := _baseline_mark(own)):
            return System(own, used, mark=mark)
        if slot := next((slot for slot in self.slots if names_a_model(entry.labels.get(slot, ""))), None):
            return self._named(entry, slot)
        if self._has_names and labels.AVERAGE.search(own):
            return System(own, used, mark=findings.AVERAGE)
        if bracketed := models_in(own):
            return System(bracketed[0], used, (own,), mark=self._said_of(own.partition(" (")[0])[1])
        if own and (system := self._by_its_own_name(entry, own)):
            return system
        if (
            self.slots
            and self._last_model
            and not is_coined(labels.read_label(own).rest)
            and (labels.METHOD.search(own) or labels.setups_in(own))
        ):
            return System(self._last_model)
        model, guessed = self._table_model
        if self.are_mixed or (self.slots and (guessed or not model)):
            return System(own, used, mark=findings.NO_LLM) if own else None
        by_people = any(labels.HUMAN.search(text) for text in entry.labels.values())
        return System(model, mark=findings.HUMAN if by_people else None, guessed=guessed) if model else None

    def _named(self, entry: TableEntry, slot: Slot) -> System:
        label = labels.read_label(entry.labels[slot])
        name, setup = label.rest, label.setup
        if not names_a_model(name):  # `ReAct + GPT-4`
            name, setup = next(iter(models_in(entry.labels[slot])), entry.labels[slot]), (entry.labels[slot],)
        name, sizes = self._with_size(entry, slot, name)
        self._last_model = name
        return System(name, (slot, *sizes), setup, mark=findings.NO_LLM if NO_LLM.search(name) else None)

    def _with_size(self, entry: TableEntry, slot: Slot, name: str) -> tuple[str, list[Slot]]:
        sizes = [
            other
            for other, text in entry.labels.items()
            if other.axis == slot.axis
            and SIZE.fullmatch(text)
            and not re.search("(?i)token|data", entry.titles.get(other, ""))
        ]
        unsized = sizes and not SIZE.search(name.replace("-", " "))
        return (f"{name} {entry.labels[sizes[0]]}" if unsized else name), sizes

    def _by_its_own_name(self, entry: TableEntry, own: str) -> System | None:
        """A system that no brand gives away. The prose may say that it was trained, or which model it runs on."""
        label = labels.read_label(own)
        if not label.rest or labels.METHOD.search(label.rest) or not self.main or self.main.axis == "group":
            return None
        name, sizes = self._with_size(entry, self.main, label.rest)
        if label.rest not in self._unbranded:
            self._unbranded[label.rest] = self._said_of(label.rest)
        (runs_on, mark), used = self._unbranded[label.rest], (self.main, *sizes)
        if self._has_names and (
            mark or SIZE.search(name.replace("-", " ")) or (re.search(r"\d", name) and "_" not in name and not runs_on)
        ):
            return System(name, used, label.setup, mark=mark)
        return System(name, used, label.setup, runs_on) if runs_on else None

    def _said_of(self, name: str) -> tuple[str | None, str | None]:
        stem = SIZE.sub("", name.replace("-", " ")).strip() or name
        pattern = spelling(stem)
        said = [(s.text, found) for s in self._paper.sentences if (found := pattern.search(s.text))]
        trained = sum(bool(_TUNING.search(text)) for text, _ in said)
        is_tuned = trained > len(said) / 4 or (trained > 1 and bool(pattern.search(self._paper.title)))
        for text, found in said:
            for clause in (text[found.end() : found.end() + 90], text[max(0, found.start() - 90) : found.start()]):
                if (
                    _RUNS_ON.search(clause)
                    and (models := models_in(clause))
                    and not is_tuned
                    and (self.are_mixed or self._has_names)
                ):
                    return models[0], None
        return None, findings.FINE_TUNED if is_tuned or trained > len(said) / 8 else None
