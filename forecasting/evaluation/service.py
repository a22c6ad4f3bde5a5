"""Score the forecasters: on held-out families of the corpus, or on a user's own rows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from pydantic import BaseModel

from precog.core.errors import InputError
from precog.core.statistics import positions_by_group
from precog.forecasting.batch import ROWS_AT_ONCE
from precog.forecasting.description.texts import Report
from precog.forecasting.evaluation import evidence_splits, splits
from precog.forecasting.evaluation.metrics import Figures, figures
from precog.forecasting.evaluation.own_gain import Gain, gain_in, with_variants_joined, without_imports
from precog.forecasting.evaluation.own_rows import read_own_rows
from precog.forecasting.evaluation.trials import WITHOUT, Trial, as_scored, groups_of, run_round
from precog.forecasting.fitting import store as fit_store
from precog.forecasting.fitting.fit import FORECASTERS, WITH_LLM, check_forecaster
from precog.forecasting.session import ForecastSession
from precog.retrieval.embedders import get_embedder

_ABLATED_SPLITS = ("folds", "new-2025")
_LARGE_GROUP = 100
# There are many groups, so their intervals rest on fewer bootstrap samples.
_GROUP_DRAWS = 200


class Recognition(BaseModel):
    """How many masked benchmarks a language model was asked to name, and how many it named."""

    asked: int
    named: int


class LlmTally(BaseModel):
    """What a language model did during an evaluation."""

    engine: str
    cutoff: date | None
    rows: int
    fallbacks: dict[str, int]
    """The number of rows that got the default's forecast, by cause."""
    asked_again: int
    searched: int
    weight: float
    """The mean weight in the blend over the rows, each of whose weights was fitted without it."""
    stated_confidence: float | None
    probe: dict[str, Recognition]
    """The results of the probe, by the age of the rows."""


class Evaluation(BaseModel):
    """The result of `precog evaluate`."""

    results: list[Figures]
    conditions: list[Figures]
    """The default forecaster with more or less to go on."""
    ablation: list[Figures]
    groups: list[Figures]
    """The default forecaster, for each kind of task with at least 100 scored records.

    With a language model: each forecaster, by the age of the rows and by whether the probe named them.
    """
    unscored: int
    warnings: list[str]
    llm: LlmTally | None = None
    gain: Gain | None = None
    """What the user's imports bring, on the split `own`."""


@dataclass
class Trials:
    """The forecasts of an evaluation beside their measured scores, before they are summed up."""

    by_split: dict[str, list[Trial]] = field(default_factory=dict)
    unscored: int = 0
    warnings: list[str] = field(default_factory=list)
    llm: LlmTally | None = None
    kinds_of: Sequence[str] = ("default",)
    """The forecasters that are also scored for each kind of row."""
    kinds_from: int = _LARGE_GROUP
    """The number of rows that a kind needs."""

    def evaluation(self) -> Evaluation:
        """Return the figures of each variant on each split, and of each kind of row that is common enough."""
        result = Evaluation(
            results=[],
            conditions=[],
            ablation=[],
            groups=[],
            unscored=self.unscored,
            warnings=self.warnings,
            llm=self.llm,
            gain=gain_in(self.by_split.get(splits.OWN, [])),
        )
        for split, trials in self.by_split.items():
            for chosen in _by_variant(trials):
                scored = figures(chosen, split)
                if scored.forecaster in FORECASTERS + WITH_LLM:
                    result.results.append(scored)
                elif scored.forecaster.startswith(WITHOUT):
                    result.ablation.append(scored)
                else:
                    result.conditions.append(scored)
            for kind, rows in sorted(self._by_kind(trials).items()):
                large = [chosen for chosen in _by_variant(rows) if len(chosen) >= self.kinds_from]
                result.groups += [figures(chosen, split, kind, draws=_GROUP_DRAWS) for chosen in large]
        return result

    def _by_kind(self, trials: list[Trial]) -> dict[str, list[Trial]]:
        kinds = defaultdict(list)
        for trial in trials:
            if trial.variant in self.kinds_of:
                for aspect, value in trial.groups.items():
                    kinds[f"{aspect}: {value}"].append(trial)
        return kinds


def _by_variant(trials: list[Trial]) -> list[list[Trial]]:
    return [[trials[row] for row in rows] for rows in positions_by_group([trial.variant for trial in trials])]


def _checked(forecasters: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(map(check_forecaster, forecasters or FORECASTERS)))


def try_on_corpus(forecasters: Sequence[str], split_names: Sequence[str], ablate: bool, report: Report) -> Trials:
    """Forecast held-out families of the current fit's corpus, refitting everything for each fold.

    Without names, all forecasters are tried on the default splits. `ablate` also refits the default forecaster
    without each of its parts, on the splits `folds` and `new-2025`.
    """
    named = _checked(forecasters)
    origin = fit_store.current(report).origin
    trials = Trials()
    for split in dict.fromkeys(map(splits.check_split, split_names or splits.DEFAULT_SPLITS)):
        is_own = split == splits.OWN
        corpus = fit_store.corpus_for("all" if is_own and origin.scope == "shipped" else origin.scope)
        if is_own:
            corpus = with_variants_joined(corpus)
        if split in splits.EVIDENCE_SPLITS:
            if made := evidence_splits.try_split(corpus, split, get_embedder(origin.embedder), report):
                trials.by_split[split] = made
            else:
                trials.warnings.append(f"the corpus has too few models, retellings or variants for the split {split!r}")
            continue
        rounds = splits.usable_rounds(corpus, split)
        if not rounds:
            if is_own:
                raise InputError("too few imported families have a description; see `precog corpus import --help`")
            if split in splits.NEW_SPLITS and not split_names:  # a corpus of imports has no first reports
                continue
            trials.warnings.append(f"the corpus has too few families, dates or sources for the split {split!r}")
            continue
        made = trials.by_split.setdefault(split, [])
        wanted = ["default"] if is_own and not forecasters else named
        for number, held in enumerate(rounds, 1):
            report(f"{split}: fit {number} of {len(rounds)}")
            is_ablated = ablate and split in _ABLATED_SPLITS
            made += run_round(corpus, held, wanted, get_embedder(origin.embedder), is_ablated, report)
        if is_own:
            made += without_imports(corpus, rounds, report)
    return trials


def try_on_file(path: str | Path, forecasters: Sequence[str], report: Report) -> Trials:
    """Forecast every readable row of a file. Families that the fit has seen are left out of it first."""
    forecasters = _checked(forecasters)
    own = read_own_rows(path, report)
    made = []
    for start in range(0, len(own.rows), ROWS_AT_ONCE):
        chunk = own.rows[start : start + ROWS_AT_ONCE]
        for name in forecasters:
            sessions = ForecastSession(own.fit, name).about_each([row.request for row in chunk])
            for row, session in zip(chunk, sessions, strict=True):
                groups = groups_of(session.questions[0])
                made.append(
                    Trial(name, row.family, row.measured, as_scored(session), own.fit.mean_score, groups, row.column)
                )
    return Trials({"file": made}, own.unscored, own.warnings)
