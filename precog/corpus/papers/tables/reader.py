"""Read a table of results: for each number, the model, the data set, the metric and the setup."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from statistics import fmean

from precog.corpus.papers import findings
from precog.corpus.papers.findings import PaperFinding
from precog.corpus.papers.names import labels
from precog.corpus.papers.names.benchmarks import HINT, SURE, Benchmarks, DatasetName
from precog.corpus.papers.names.model_mentions import models_in
from precog.corpus.papers.paper import CITATION, Paper, Table, sentences_in
from precog.corpus.papers.tables.layout import STUB_TITLE, Slot, TableEntry, entries_of
from precog.corpus.papers.tables.prose import TableProse
from precog.corpus.papers.tables.systems import METHOD_TITLE, Systems, labels_by_slot
from precog.corpus.papers.tables.values import values_in

_OF_RESULTS = re.compile(
    r"(?i)\b(?:results?|perform\w+|compar\w+|scores?|evaluat\w+|ablation\w*|leaderboard|agreement|rates?|effects?"
    r"|impact)\b"
)
_OF_OTHER_THINGS = re.compile(
    r"(?i)\b(?:statistics|hyper-?parameters?|configurations?|architectures?|costs?|pricing|prices?|latency|throughput"
    r"|run-?time|speed|efficiency|number of|distribution of|composition|overview of|list of|details|examples? of"
    r"|token usage|(?:training|inference|experimental|model) (?:settings|setup|time)|specifications?|counts)\b"
)
_DATASET_TITLE = re.compile(r"(?i)\b(?:benchmarks?|data ?sets?|corpus)\b")
_METRIC_TITLE = re.compile(r"(?i)^metrics?$")
_TUNING_TITLE = re.compile(r"(?i)tuning|tuned|\bsft\b|train\w* (?:data|set|method)")
_UNTUNED = re.compile(r"(?i)no|base|zero|vanilla|original|w/o|[✗×]")
_OTHER_KIND = re.compile(
    r"(?i)(?:embedding|encoder(?:-only|-based)?|traditional|classical)s?(?: models| methods| baselines)?"
)
_ASIDE_TITLE = re.compile(r"(?i)\b(?:api|provider|access|open|licen[sc]e|organi[sz]ation|type|arch\w*|venue|source)\b")
_TITLE_OF_SUBSETS = re.compile(r"(?i)^(?:by|per) \w+$|^scores?$")
# Values in one cell that only the caption names get their names in this slot, inside every level of the header.
_SLOT_OF_PARTS = Slot("column", 99)
_SHARE_OF_METRICS = 0.4
# A slot's mean certainty of holding data sets rises by these, for a header that says so and for one sure name.
_BONUS_OF_TITLE = 0.3
_BONUS_OF_SURE_NAME = 0.1
_ENOUGH_TO_OVERRULE_CAPTION = 0.5


class TableReader:
    """Reads one table. `entries` are its numbers with their labels, and `findings` says what they mean."""

    def __init__(self, paper: Paper, table: Table, benchmarks: Benchmarks) -> None:
        self.table = table
        self._paper = paper
        self._benchmarks = benchmarks
        caption = CITATION.sub("", table.caption)
        self.entries = [entry for whole in entries_of(table) for entry in _each_value(whole, caption)]
        self._labels = labels_by_slot(self.entries)
        self._all_labels = {text for texts in self._labels.values() for text in texts}
        self._titles = self.entries[0].titles if self.entries else {}
        self.prose = TableProse(paper, table, benchmarks, corner=" ".join(self._titles.values()))

    @cached_property
    def is_of_other_things(self) -> bool:
        """Say whether the caption announces statistics, settings or costs before any results, and names no metric."""
        opening = next(iter(sentences_in(self.prose.caption)), "")
        other = _OF_OTHER_THINGS.search(opening)
        if not other or any(map(labels.metrics_in, [opening, *self._all_labels])):
            return False
        results = _OF_RESULTS.search(opening)
        return not results or results.start() > other.start() or results[0].lower().startswith("compar")

    def findings(self) -> list[PaperFinding]:
        """Return a finding for each number that is a system's score."""
        if not self.entries or self.is_of_other_things:
            return []
        caption = self.prose.caption
        says_results = _OF_RESULTS.search(caption) or labels.metrics_in(" ".join([caption, *self._all_labels]))
        if not self._systems.slots and not says_results:
            return []
        return list(filter(None, map(self._finding, self.entries)))

    @cached_property
    def _systems(self) -> Systems:
        return Systems(self._paper, self.table, self.entries, self.prose.context)

    @cached_property
    def _dataset_slot(self) -> Slot | None:
        """Return the slot that holds the data sets. Where most labels are benchmarks, the others are too."""
        systems = self._systems
        merits = {}
        for slot, texts in self._labels.items():
            title = self._titles.get(slot, "")
            is_titled = bool(_DATASET_TITLE.search(title))
            holds_systems = slot == systems.main and (systems.slots or systems.are_mixed)
            if holds_systems or (METHOD_TITLE.search(title) and not is_titled):
                continue
            plain = [text for text in texts if not (labels.AVERAGE.search(text) or labels.NO_SCORE.search(text))]
            names = [self._benchmarks.named_by(label.rest) for label in map(labels.read_label, plain) if label.rest]
            if certainties := [name.certainty if name else 0 for name in names]:
                has_sure_name = max(certainties) >= SURE
                merits[slot] = fmean(certainties) + _BONUS_OF_TITLE * is_titled + _BONUS_OF_SURE_NAME * has_sure_name
        best = max(merits, key=merits.__getitem__, default=None)
        # A caption that names one benchmark makes subsets of doubtful labels.
        enough = _ENOUGH_TO_OVERRULE_CAPTION if len(self._benchmarks.all_in(self.prose.opening)) == 1 else HINT
        return best if best and merits[best] >= enough else None

    @cached_property
    def _metric_slots(self) -> set[Slot]:
        """Return the slots that hold metrics. Where many labels are metrics and nothing else, the others are too."""

        def is_only_metric(text: str) -> bool:
            label = labels.read_label(text)
            return bool(label.metric) and not label.rest

        return {slot for slot, texts in self._labels.items() if fmean(map(is_only_metric, texts)) >= _SHARE_OF_METRICS}

    @cached_property
    def _whole_columns(self) -> set[int]:
        """Return the columns of whole numbers, if other columns have decimals."""
        with_decimals = {entry.column for entry in self.entries if re.search(r"[.%]", entry.printed)}
        return {entry.column for entry in self.entries} - with_decimals if with_decimals else set()

    def _finding(self, entry: TableEntry) -> PaperFinding | None:
        system = self._systems.of(entry)
        if system is None:
            return None
        texts = {slot: text for slot, text in entry.labels.items() if slot not in system.slots}
        read = {slot: labels.read_label(text) for slot, text in texts.items()}
        slot, named = self._dataset_among(read)
        is_gain = entry.printed.startswith("+")
        if is_gain or self._is_count(entry, read, slot, named):
            return None
        dataset, guessed = (named.dataset, False) if named else self.prose.dataset
        unclear = findings.UNCLEAR if dataset is None or (guessed and system.guessed) else None
        main = self._systems.main
        finding = PaperFinding(
            system.name,
            self._benchmarks.in_full(dataset or "unknown"),
            entry.printed,
            entry.text,
            subset=named.subset if named and not models_in(named.subset) else "",
            setup=[*system.setup, *filter(None, [entry.modifier])],
            place=entry.place,
            series=(entry.row if main and main.axis == "column" else entry.column, entry.part, dataset),
            runs_on=system.runs_on,
            mark=system.mark or _mark(entry, texts) or unclear,
            guessed=guessed or system.guessed,
        )
        self._fill_in(finding, entry, read, slot, method_slot=main if named and not system.slots else None)
        return finding

    def _is_count(
        self, entry: TableEntry, read: dict[Slot, labels.Label], dataset_slot: Slot | None, named: DatasetName | None
    ) -> bool:
        """Say whether the number is a count, a size or a cost, by the labels that run across the systems' axis."""
        main = self._systems.main
        systems_axis = main.axis if main else None
        across = [slot for slot in read if slot.axis != "group" and (slot.axis != systems_axis or slot == dataset_slot)]
        if across and read[across[-1]].metric:
            return False
        sure_slot = dataset_slot if named and named.certainty >= SURE else None
        innermost = [read[slot] for slot in across[-2:] if slot != sure_slot]
        if any(labels.NO_SCORE.search(self.prose.spelled_out(label.rest)) for label in innermost):
            return True
        # Whole numbers beside columns with decimals are counts, unless their header names a score.
        names_score = dataset_slot in across or any(label.is_measure for label in innermost)
        return systems_axis == "row" and entry.column in self._whole_columns and not names_score

    def _fill_in(
        self,
        finding: PaperFinding,
        entry: TableEntry,
        read: dict[Slot, labels.Label],
        dataset_slot: Slot | None,
        method_slot: Slot | None,
    ) -> None:
        """Give the finding its setup, its metric and its subset. Each label but the data set's is one of those."""
        subsets = [finding.subset]
        for slot, label in read.items():
            finding.setup += label.setup
            finding.percent |= label.percent
            finding.metric = label.metric or finding.metric
            if label.lower_is_better is not None:
                finding.lower_is_better = label.lower_is_better
            title = entry.titles.get(slot, "")
            rest = label.rest
            if slot == dataset_slot or not rest or _ASIDE_TITLE.search(title) or labels.NO_SCORE.search(title):
                continue
            is_setting = labels.METHOD.search(rest) or models_in(rest) or re.fullmatch(r"[\d.]{1,3}", rest)
            # A label outside the data set's, such as `Reasoning` over `GSM8K`, is a category and no subset.
            is_outside = dataset_slot and slot.axis == dataset_slot.axis and slot < dataset_slot
            if is_setting or METHOD_TITLE.search(title) or slot == method_slot:
                finding.setup.append(rest)
            elif not label.metric and (label.is_measure or _METRIC_TITLE.search(title) or slot in self._metric_slots):
                finding.metric = self.prose.spelled_out(rest)
            elif not (
                is_outside or slot.axis == "group" or STUB_TITLE.fullmatch(rest) or _TITLE_OF_SUBSETS.match(rest)
            ):
                subsets.append(rest)
        finding.subset = ", ".join(filter(None, subsets))
        finding.metric = finding.metric or self.prose.metric_for(finding.dataset)
        finding.setup = list(dict.fromkeys(finding.setup))

    def _dataset_among(self, read: dict[Slot, labels.Label]) -> tuple[Slot | None, DatasetName | None]:
        """Return which of an entry's labels names its data set, and that name."""
        usual = self._dataset_slot
        names = {slot: named for slot, label in read.items() if (named := self._benchmarks.named_by(label.rest))}
        if sure := [slot for slot, named in names.items() if named.certainty >= SURE]:
            best = max(sure, key=lambda slot: (slot == usual, names[slot].certainty, slot))
            return best, names[best]
        if usual and usual in read and read[usual].rest:
            name, _, subset = read[usual].rest.partition(" (")
            return usual, names.get(usual) or DatasetName(name, subset.rstrip(")"), 0)
        return None, None


def _each_value(entry: TableEntry, caption: str) -> Iterator[TableEntry]:
    """Yield an entry for each value of a cell: `61.2 / 70.1` under `EM / F1` gives one for `EM` and one for `F1`."""
    values = values_in(entry.text)
    if len(values) == 1:
        yield entry
        return
    list_of_names = re.compile(r" ?[/|] ?".join([r"[\w@.+-]+"] * len(values)))
    slot = next((slot for slot in reversed(entry.labels) if list_of_names.search(entry.labels[slot])), None)
    if slot is None and not any("." in value for value in values):
        return  # it is a count, as in 12/20
    listed = list_of_names.search(entry.labels[slot] if slot else caption)
    for part, value in enumerate(values):
        name = re.split(r" ?[/|] ?", listed[0])[part] if listed else f"value {part + 1}"
        label = entry.labels[slot].replace(listed[0], name) if slot and listed else name
        if value:
            yield replace(entry, labels=entry.labels | {slot or _SLOT_OF_PARTS: label}, part=part)


def _mark(entry: TableEntry, texts: dict[Slot, str]) -> str | None:
    """Return the reason to leave an entry out that is given by `texts`, the labels that don't name its system."""
    titled = [(entry.titles.get(slot, ""), text) for slot, text in texts.items() if slot.axis != "group"]
    if any(labels.AVERAGE.search(text) and not _METRIC_TITLE.search(title) for title, text in titled):
        return findings.AVERAGE
    if any(_OTHER_KIND.fullmatch(text) for slot, text in texts.items() if slot.axis != "column"):
        return findings.NO_LLM
    has_tuning_data = any(_TUNING_TITLE.search(title) and not _UNTUNED.match(text) for title, text in titled)
    says_trained = any(labels.FINE_TUNED.search(text) for text in (*entry.labels.values(), entry.modifier))
    return findings.FINE_TUNED if has_tuning_data or says_trained else None
