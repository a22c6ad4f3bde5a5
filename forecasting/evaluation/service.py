"""Score the forecasters: on held-out families of the corpus, or on a user's own rows."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from pydantic import BaseModel

from precog.core.errors import InputError
from precog.forecasting.batch import ROWS_AT_ONCE, questions_for
from precog.forecasting.description.texts import Report
from precog.forecasting.evaluation import splits
from precog.forecasting.evaluation.metrics import Figures, figures
from precog.forecasting.evaluation.own_gain import Gain, gain_in, with_variants_joined, without_imports
from precog.forecasting.evaluation.own_rows import read_own_rows
from precog.forecasting.evaluation.trials import WITHOUT, Trial, as_scored, groups_of, run_round
from precog.forecasting.fitting import store as fit_store
from precog.forecasting.fitting.fit import FORECASTERS, WITH_LLM, check_forecaster
from precog.retrieval.embedders import get_embedder

_LARGE_GROUP = 100


class Recognition(BaseModel):
    asked: int
    named: int


class LlmTally(BaseModel):
    engine: str
    cutoff: date | None
    rows: int
    fallbacks: dict[str, int]
    """Rows that got the default's forecast, by cause."""
    asked_again: int
    searched: int
    weight: float
    """The mean over the rows, each of which has a weight that was fitted without it."""
    stated_confidence: float | None
    probe: dict[str, Recognition]
    """By the age of the rows."""


class Evaluation(BaseModel):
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
    """On the split `own`."""


@dataclass
class Trials:
    by_split: dict[str, list[Trial]] = field(default_factory=dict)
    unscored: int = 0
    warnings: list[str] = field(default_factory=list)
    llm: LlmTally | None = None
    kinds_of: Sequence[str] = ("default",)
    kinds_from: int = _LARGE_GROUP
    """Which forecasters are also scored by kind of row, and how many rows a kind needs."""

    def evaluation(self) -> Evaluation:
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
            variants = _grouped(trials, lambda trial: [trial.variant])
            for variant, chosen in variants.items():
                other = result.ablation if variant.startswith(WITHOUT) else result.conditions
                (result.results if variant in FORECASTERS + WITH_LLM else other).append(figures(chosen, split))
            some = (trial for trial in trials if trial.variant in self.kinds_of)
            for kind, rows in sorted(_grouped(some, lambda t: [f"{k}: {v}" for k, v in t.groups.items()]).items()):
                large = (g for g in _grouped(rows, lambda trial: [trial.variant]).values() if len(g) >= self.kinds_from)
                result.groups += [figures(chosen, split, kind, draws=200) for chosen in large]
        return result


def _grouped(trials: Iterable[Trial], keys: Callable[[Trial], list[str]]) -> dict[str, list[Trial]]:
    groups = defaultdict(list)
    for trial in trials:
        for key in keys(trial):
            groups[key].append(trial)
    return groups


def _checked(forecasters: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(map(check_forecaster, forecasters or FORECASTERS)))


def try_on_corpus(forecasters: Sequence[str], split_names: Sequence[str], ablate: bool, report: Report) -> Trials:
    """Uses the corpus and the embedder of the current fit, and refits everything for each fold."""
    named, origin, trials = _checked(forecasters), fit_store.current().origin, Trials()
    chosen = dict.fromkeys(map(splits.check_split, split_names or splits.DEFAULT_SPLITS))
    for split in chosen:
        is_own = split == splits.OWN
        corpus = fit_store.corpus_for("all" if is_own and origin.scope == "shipped" else origin.scope)
        if is_own:
            corpus = with_variants_joined(corpus)
        if not (rounds := splits.usable_rounds(corpus, split)):
            if is_own:
                raise InputError("too few imported families have a description; see `precog corpus import --help`")
            trials.warnings.append(f"the corpus has too few families, dates or sources for the split {split!r}")
            continue
        made, wanted = trials.by_split.setdefault(split, []), ["default"] if is_own and not forecasters else named
        for number, held in enumerate(rounds, 1):
            report(f"{split}: fit {number} of {len(rounds)}")
            made += run_round(corpus, held, wanted, get_embedder(origin.embedder), ablate and split == "folds", report)
        if is_own:
            made += without_imports(corpus, rounds, report)
    return trials


def try_on_file(path: str | Path, forecasters: Sequence[str], report: Report) -> Trials:
    """Every readable row is scored. Families that the fit has seen are left out of it first."""
    forecasters, own, made = _checked(forecasters), read_own_rows(path, report), []
    for start in range(0, len(own.rows), ROWS_AT_ONCE):
        chunk = own.rows[start : start + ROWS_AT_ONCE]
        questions = questions_for([row.request for row in chunk], own.fit)
        for name in forecasters:
            predictions = as_scored(name, own.fit.forecaster(name), questions)
            made += [
                Trial(name, row.family, row.measured, prediction, own.fit.mean_score, groups_of(question), row.column)
                for row, question, prediction in zip(chunk, questions, predictions, strict=True)
            ]
    return Trials({"file": made}, own.unscored, own.warnings)
