"""Read a table of results: for each number, the model, the data set, the metric and the setup."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from statistics import fmean

from precog.corpus.papers import findings
from precog.corpus.papers.findings import PaperFinding
from precog.corpus.papers.names import labels
from precog.corpus.papers.names.benchmarks import Benchmarks, Named
from precog.corpus.papers.names.model_mentions import models_in
from precog.corpus.papers.paper import CITATION, Paper, Table, sentences_in
from precog.corpus.papers.tables.layout import STUB_TITLE, Slot, TableEntry, entries_of
from precog.corpus.papers.tables.prose import TableProse
from precog.corpus.papers.tables.systems import METHOD_TITLE, System, Systems, labels_by_slot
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
_SURE, _LIKELY = 0.7, 0.3


class TableReader:
    def __init__(self, paper: Paper, table: Table, benchmarks: Benchmarks) -> None:
        self.table, self._paper, self._benchmarks = table, paper, benchmarks
        self._caption = CITATION.sub("", table.caption)
        self.entries = [entry for whole in entries_of(table) for entry in self._each_value(whole)]
        corner = " ".join(self.entries[0].titles.values()) if self.entries else ""
        self.prose = TableProse(paper, table, benchmarks, corner)

    @cached_property
    def is_of_other_things(self) -> bool:
        opening = next(iter(sentences_in(self._caption)), "")
        other, results = _OF_OTHER_THINGS.search(opening), _OF_RESULTS.search(opening)
        if not other or labels.metrics_in(opening) or any(labels.metrics_in(text) for text in self._all_labels):
            return False
        return not results or (results.start() > other.start() or results[0].lower().startswith("compar"))

    @cached_property
    def _all_labels(self) -> set[str]:
        return {text for entry in self.entries for text in entry.labels.values()}

    def findings(self) -> list[PaperFinding]:
        if not self.entries or self.is_of_other_things:
            return []
        systems = Systems(self._paper, self.table, self.entries, self.prose.context)
        says_results = _OF_RESULTS.search(self._caption) or labels.metrics_in(
            " ".join([self._caption, *self._all_labels])
        )
        if not systems.slots and not says_results:
            return []
        likely = self._dataset_slot(systems)
        found = ((entry, systems.of(entry)) for entry in self.entries)
        made = (self._finding(entry, system, likely, systems.main) for entry, system in found if system)
        return [finding for finding in made if finding]

    def _each_value(self, entry: TableEntry) -> Iterator[TableEntry]:
        """`61.2 / 70.1` under `EM / F1` is two entries."""
        values = values_in(entry.text)
        if len(values) == 1:
            yield entry
            return
        listed = re.compile(r"[\w@.+-]+" + r"(?: ?[/|] ?[\w@.+-]+)" * (len(values) - 1))
        places = [(slot, found) for slot, text in entry.labels.items() if (found := listed.search(text))]
        stated = listed.search(self._caption)
        if not places and not any("." in value for value in values):
            return  # a count, as in 12/20
        for part, value in enumerate(values):
            slot, found = places[-1] if places else (Slot("column", 99), stated)
            name = re.split(r" ?[/|] ?", found[0])[part] if found else f"value {part + 1}"
            text = entry.labels[slot].replace(found[0], name) if places and found else name
            if value:
                yield replace(entry, labels=entry.labels | {slot: text}, part=part)

    def _dataset_slot(self, systems: Systems) -> Slot | None:
        """Where most labels are benchmarks, the others are too."""
        merits, titles = {}, self.entries[0].titles
        for slot, texts in labels_by_slot(self.entries).items():
            title = titles.get(slot, "")
            of_systems = slot in systems.slots[:1] or (slot == systems.main and systems.are_mixed)
            if of_systems or (METHOD_TITLE.search(title) and not _DATASET_TITLE.search(title)):
                continue
            read = [labels.read_label(t) for t in texts if not (labels.AVERAGE.search(t) or labels.NO_SCORE.search(t))]
            named = [self._benchmarks.named_by(label.rest) for label in read if label.rest]
            sureness = [n.sureness if n else 0 for n in named]
            if named:
                merits[slot] = (
                    fmean(sureness) + 0.3 * bool(_DATASET_TITLE.search(title)) + 0.1 * (max(sureness) >= _SURE)
                )
        best = max(merits, key=merits.__getitem__, default=None)
        # A caption that names one benchmark makes subsets of doubtful labels.
        enough = 0.5 if len(self._benchmarks.all_in(self.prose.opening)) == 1 else _LIKELY
        return best if best and merits[best] >= enough else None

    @cached_property
    def _metric_slots(self) -> set[Slot]:
        """Where many labels are metrics and nothing else, the others are too."""
        by_slot = {slot: [*map(labels.read_label, own)] for slot, own in labels_by_slot(self.entries).items()}
        return {s for s, read in by_slot.items() if fmean(bool(r.metric and not r.rest) for r in read) >= 0.4}

    @cached_property
    def _whole_columns(self) -> set[int]:
        """Whole numbers beside columns with decimals are counts, unless their header names a score."""
        exact = {e.column for e in self.entries if re.search(r"[.%]", values_in(e.text)[e.part])}
        return {entry.column for entry in self.entries} - exact if exact else set()

    def _finding(
        self, entry: TableEntry, system: System, likely: Slot | None, main: Slot | None
    ) -> PaperFinding | None:
        printed = values_in(entry.text)[entry.part]
        texts = {slot: text for slot, text in entry.labels.items() if slot not in system.slots}
        read = {slot: labels.read_label(text) for slot, text in texts.items()}
        slot, named = self._dataset_among(read, likely)
        across = [s for s in texts if s.axis != "group" and (main is None or s.axis != main.axis or s == slot)]
        inner = [read[s] for s in across[-2:] if not (s == slot and named and named.sureness >= _SURE)]
        is_count = entry.column in self._whole_columns and slot not in across and not any(r.is_measure for r in inner)
        is_count = (is_count and main is not None and main.axis == "row") or any(
            labels.NO_SCORE.search(self.prose.spelled_out(r.rest)) for r in inner
        )
        if printed.startswith("+") or (is_count and not any(read[s].metric for s in across[-1:])):
            return None
        dataset, guessed = (named.dataset, False) if named else self.prose.dataset
        unclear = findings.UNCLEAR if dataset is None or (guessed and system.guessed) else None
        finding = PaperFinding(
            system.name,
            self._benchmarks.in_full(dataset or "unknown"),
            printed,
            entry.text,
            setup=[*system.setup, *filter(None, [entry.modifier])],
            place=(entry.row + 1, entry.column + 1),
            series=(entry.row if main and main.axis == "column" else entry.column, entry.part, dataset),
            runs_on=system.runs_on,
            mark=system.mark or self._mark(entry, texts) or unclear,
            guessed=guessed or system.guessed,
        )
        self._fill_in(finding, entry, read, slot, named, main if named and not system.slots else None)
        return finding

    def _fill_in(
        self,
        finding: PaperFinding,
        entry: TableEntry,
        read: dict[Slot, labels.Label],
        slot: Slot | None,
        named: Named | None,
        of_methods: Slot | None,
    ) -> None:
        """Each label but the data set's, in `slot`, is a setup, a metric or a subset."""
        subsets = [named.subset] if named and not models_in(named.subset) else []
        for other, label in read.items():
            title = entry.titles.get(other, "")
            finding.setup += label.setup
            finding.percent |= label.percent
            finding.metric = label.metric or finding.metric
            if label.lower_is_better is not None:
                finding.lower_is_better = label.lower_is_better
            outside = slot is not None and (other.axis == "group" or (other.axis == slot.axis and other < slot))
            if other == slot or not label.rest or _ASIDE_TITLE.search(title) or labels.NO_SCORE.search(title):
                continue
            is_setting = (
                labels.METHOD.search(label.rest) or models_in(label.rest) or re.fullmatch(r"[\d.]{1,3}", label.rest)
            )
            if is_setting or METHOD_TITLE.search(title) or other == of_methods:
                finding.setup.append(label.rest)
            elif not label.metric and (label.is_measure or _METRIC_TITLE.search(title) or other in self._metric_slots):
                finding.metric = self.prose.spelled_out(label.rest)
            elif not outside and other.axis != "group" and not STUB_TITLE.fullmatch(label.rest):
                subsets.append(re.sub(r"(?i)^(?:by|per) \w+$|^scores?$", "", label.rest))
        finding.subset = ", ".join(filter(None, subsets))
        finding.metric = finding.metric or self.prose.metric_for(finding.dataset)
        finding.setup = list(dict.fromkeys(finding.setup))

    def _dataset_among(self, read: dict[Slot, labels.Label], likely: Slot | None) -> tuple[Slot | None, Named | None]:
        found = {slot: named for slot, label in read.items() if (named := self._benchmarks.named_by(label.rest))}
        sure = [slot for slot, named in found.items() if named.sureness >= _SURE]
        if slot := likely if likely in sure else max(sure, key=lambda slot: (found[slot].sureness, slot), default=None):
            return slot, found[slot]
        if likely in read and (rest := read[likely].rest) and likely:
            name, _, subset = rest.partition(" (")
            return likely, found.get(likely) or Named(name, subset.rstrip(")"), 0)
        return None, None

    def _mark(self, entry: TableEntry, texts: dict[Slot, str]) -> str | None:
        """`texts` are the labels that don't name the system."""
        titled = [(entry.titles.get(slot, ""), text) for slot, text in texts.items() if slot.axis != "group"]
        if any(labels.AVERAGE.search(text) and not _METRIC_TITLE.search(title) for title, text in titled):
            return findings.AVERAGE
        if any(_OTHER_KIND.fullmatch(text) for slot, text in texts.items() if slot.axis != "column"):
            return findings.NO_LLM
        tuned_on = any(_TUNING_TITLE.search(title) and not _UNTUNED.match(text) for title, text in titled)
        trained = any(labels.FINE_TUNED.search(text) for text in (*entry.labels.values(), entry.modifier))
        return findings.FINE_TUNED if tuned_on or trained else None
