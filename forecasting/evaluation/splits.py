"""Which families are held out, and which of their records are scored. Only `judge-line` cuts a family."""

import re
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

import numpy as np

from precog.core.errors import unknown_choice
from precog.core.records import IMPORTED, Record
from precog.core.statistics import positions_by_group
from precog.corpus.corpus import Corpus
from precog.forecasting import hyperparameters as hp

OWN = "own"
EVIDENCE_SPLITS = ("benchmark", "benchpress", "model", "retold", "variant")
"""These test forecasts from other scores. `evidence_splits` makes them."""
NEW_SPLITS = ("new", "new-2025")
"""These score the whole tables that came with new benchmarks. Methods are chosen on the second."""
SPLITS = (*NEW_SPLITS, "folds", "date", "source", "judge-line", "judge-set", *EVIDENCE_SPLITS, OWN)
DEFAULT_SPLITS = ("folds", "date", "new")
FIRST_REPORT_SOURCES = frozenset({"acl-papers", "benchmark-readmes", "paper-notes", "paper-notes-en"})
# Each two neighbouring days bound a window, which is forecast from the families that came out before it.
_WINDOW_EDGES = {
    "new": (date(2026, 1, 1), date(2027, 1, 1)),
    "new-2025": (date(2025, 6, 1), date(2025, 9, 1), date(2026, 1, 1)),
}
_FOLDS = 5
_SEED = 0
_JUDGE_STUDY = "slmjury"


@dataclass(frozen=True)
class Fold:
    """One round of a split: the corpus to fit on, and the held-out records to score."""

    fitted_on: Corpus
    scored: list[Record]


def _scored_records(corpus: Corpus) -> dict[str, list[Record]]:
    """Draw a few records of each family that has a card, so that one large leaderboard doesn't decide a figure."""
    random = np.random.default_rng(_SEED)
    records = corpus.described
    groups = positions_by_group([corpus.family_of(record) for record in records])
    drawn = [[records[place] for place in random.permutation(group)[: hp.RECORDS_A_FAMILY]] for group in groups]
    return {corpus.family_of(chosen[0]): chosen for chosen in drawn}


def check_split(name: str) -> str:
    """Return the name of a split, or raise `InputError` if it is unknown."""
    if name not in SPLITS:
        raise unknown_choice("split", name, SPLITS)
    return name


def usable_rounds(corpus: Corpus, split: str) -> list[Fold]:
    """Return the folds of a split, or none at all if any would leave too little to fit on."""
    made = rounds(corpus, split)
    return made if all(held.fitted_on.can_be_fitted for held in made) else []


def rounds(corpus: Corpus, split: str) -> list[Fold]:
    """Return the folds of one of the `SPLITS`. They are the same on every run."""
    if split.startswith("judge-"):
        return _of_judges(corpus, by_line=split == "judge-line")
    if split in NEW_SPLITS:
        windows = (_first_reports(corpus, start, end) for start, end in pairwise(_WINDOW_EDGES[split]))
        return [window for window in windows if window.scored]
    candidates = corpus.where(lambda record: record.source.startswith(IMPORTED)) if split == OWN else corpus
    scored = _scored_records(candidates)
    if split == "date":
        return _by_date(corpus, scored)
    if split == "source":
        groups = _by_source(scored)
    else:
        shuffled = np.random.default_rng(_SEED).permutation(sorted(scored)).tolist()
        groups = [shuffled[fold::_FOLDS] for fold in range(_FOLDS)]
    return [Fold(corpus.without_families(set(group)), _records_of(group, scored)) for group in groups if group]


def _records_of(families: list[str], scored: dict[str, list[Record]]) -> list[Record]:
    return [record for family in families for record in scored[family]]


def _first_reports(corpus: Corpus, start: date, end: date) -> Fold:
    """Every first report of the families that came out in the window is scored. Undated families stay out."""
    releases = corpus.first_releases()
    older = {family for family, released in releases.items() if released < start}
    new = {family for family, released in releases.items() if start <= released < end}
    scored = [
        record
        for record in corpus.described
        if record.source in FIRST_REPORT_SOURCES and corpus.family_of(record) in new
    ]
    return Fold(corpus.where(lambda record: corpus.family_of(record) in older), scored)


def _by_date(corpus: Corpus, scored: dict[str, list[Record]]) -> list[Fold]:
    """The newest fifth of the dated families is scored. Undated ones are neither scored nor fitted on."""
    releases = corpus.first_releases()
    dated = sorted(releases[family] for family in scored if family in releases)
    if len(dated) < _FOLDS:
        return []
    limit = dated[-(len(dated) // _FOLDS)]
    older = {family for family, released in releases.items() if released < limit}
    newest = _records_of([family for family in scored if family in releases and family not in older], scored)
    return [Fold(corpus.where(lambda record: corpus.family_of(record) in older), newest)] if older else []


def _by_source(scored: dict[str, list[Record]]) -> list[list[str]]:
    """Return groups of families of like size, each holding whole sources. A family goes with its first record."""
    families = list(scored)
    groups: list[list[str]] = [[] for _ in range(_FOLDS)]
    sources = positions_by_group([scored[family][0].source for family in families])
    for members in sorted(sources, key=len, reverse=True):
        min(groups, key=len).extend(families[place] for place in members)
    return groups if len(sources) > 1 else []


def _of_judges(corpus: Corpus, by_line: bool) -> list[Fold]:
    """Every SLMJury record is scored: without the study's scores of its judge's line, or without its family."""
    records = [record for record in corpus.described if record.source == _JUDGE_STUDY]

    def line_of(record: Record) -> str:
        # Llama 3.1 and 3.2 are one line of judges, and so are the builds of Phi-4; Qwen2.5 and Qwen3 are two.
        return re.sub(r"(?<=Llama-3).*|(?<=Phi-4).*", "", corpus.models[record.model].line or record.model)

    def without(scored: list[Record]) -> Corpus:
        if not by_line:
            return corpus.without_families({corpus.family_of(scored[0])})
        return corpus.where(lambda record: record.source != _JUDGE_STUDY or line_of(record) != line_of(scored[0]))

    groups = positions_by_group([*map(line_of if by_line else corpus.family_of, records)])
    held_out = [[records[row] for row in rows] for rows in groups]
    return [Fold(without(scored), scored) for scored in held_out]
