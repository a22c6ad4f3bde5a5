"""Score the forecasters: on held-out families of the corpus, or on a user's own rows."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import BaseModel

from precog.core.errors import InputError, unknown_choice
from precog.core.tables import Row, read_table
from precog.corpus.importers.cards import TaskMatcher, name_key
from precog.forecasting import fit_store, scope, splits
from precog.forecasting.batch import ROWS_AT_ONCE, Request, questions_for
from precog.forecasting.figures import Figures, figures
from precog.forecasting.fit import FORECASTERS, Fit, check_forecaster
from precog.forecasting.texts import Report
from precog.forecasting.trials import WITHOUT, Trial, groups_of, run_round
from precog.retrieval.embedders import get_embedder

_LARGE_GROUP = 100


class Evaluation(BaseModel):
    results: list[Figures]
    conditions: list[Figures]
    """The default forecaster with more or less to go on."""
    ablation: list[Figures]
    groups: list[Figures]
    """The default forecaster, for each kind of task with at least 100 scored records."""
    unscored: int
    warnings: list[str]


@dataclass
class Trials:
    by_split: dict[str, list[Trial]] = field(default_factory=dict)
    unscored: int = 0
    warnings: list[str] = field(default_factory=list)

    def evaluation(self) -> Evaluation:
        result = Evaluation(
            results=[], conditions=[], ablation=[], groups=[], unscored=self.unscored, warnings=self.warnings
        )
        for split, trials in self.by_split.items():
            variants = _grouped(trials, lambda trial: [trial.variant])
            for variant, chosen in variants.items():
                other = result.ablation if variant.startswith(WITHOUT) else result.conditions
                (result.results if variant in FORECASTERS else other).append(figures(chosen, split))
            kinds = _grouped(variants.get("default", []), lambda t: [f"{k}: {v}" for k, v in t.groups.items()])
            large = {kind: chosen for kind, chosen in sorted(kinds.items()) if len(chosen) >= _LARGE_GROUP}
            result.groups += [figures(chosen, split, kind, draws=200) for kind, chosen in large.items()]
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
    forecasters, origin, trials = _checked(forecasters), fit_store.current().origin, Trials()
    if unknown := next((name for name in split_names if name not in splits.SPLITS), None):
        raise unknown_choice("split", unknown, splits.SPLITS)
    corpus, embedder = fit_store.corpus_for(origin.scope), get_embedder(origin.embedder)
    for split in dict.fromkeys(split_names or splits.DEFAULT_SPLITS):
        rounds = splits.rounds(corpus, split)
        usable = [held for held in rounds if len({*map(corpus.family_of, held.fitted_on.described)}) > 1]
        if not rounds or len(usable) < len(rounds):
            trials.warnings.append(f"the corpus has too few families, dates or sources for the split {split!r}")
            continue
        for number, held in enumerate(rounds, 1):
            report(f"{split}: fit {number} of {len(rounds)}")
            made = run_round(corpus, held, forecasters, embedder, ablate and split == "folds", report)
            trials.by_split.setdefault(split, []).extend(made)
    return trials


def try_on_file(path: str | Path, forecasters: Sequence[str], report: Report) -> Trials:
    """Every readable row is scored. Families that the fit has seen are left out of it first."""
    forecasters, trials, rows = _checked(forecasters), Trials({"file": []}), []
    for row in read_table(path, ["description", "model", "score"]):
        try:
            rows.append((row, Request().filled_from(row), _measured(row)))
        except InputError as error:
            trials.unscored += 1
            trials.warnings.append(f"could not score {error}")
    if not rows:
        raise InputError(trials.warnings[0].removeprefix("could not score ") + "; no row could be scored")
    if all(measured <= 1 for _, _, measured in rows):
        trials.warnings.append("no score is above 1; they were read as 0-100, so multiply fractions by 100")
    fit = _fit_without([row for row, _, _ in rows], trials.warnings, report)
    for start in range(0, len(rows), ROWS_AT_ONCE):
        chunk = rows[start : start + ROWS_AT_ONCE]
        questions = questions_for([request for _, request, _ in chunk], fit)
        for name in forecasters:
            forecaster = fit.forecaster(name)
            predictions = forecaster.predict(questions) if name == "mean" else scope.answers(forecaster, questions)
            for (row, request, measured), question, prediction in zip(chunk, questions, predictions, strict=True):
                family, column = (
                    _family(row) or request.description,
                    (request.description, request.metric or ""),
                )
                trial = Trial(name, family, measured, prediction, fit.mean.mean, groups_of(question), column)
                trials.by_split["file"].append(trial)
    return trials


def _measured(row: Row) -> float:
    with row.blamed():
        score = row.number("score")
        if score is None or not 0 <= score <= 100:
            raise InputError(f"the score is {'missing' if score is None else score}; give a number from 0 to 100")
    return score


def _family(row: Row) -> str | None:
    family = row.get("family")
    return None if family is None else name_key(str(family))


def _fit_without(rows: Sequence[Row], warnings: list[str], report: Report) -> Fit:
    fit = fit_store.current()
    corpus = fit_store.corpus_for(fit.origin.scope)
    descriptions, matcher = {row.get("description") for row in rows}, TaskMatcher(corpus.tasks.values())
    names = {str(name) for row in rows for column in ("family", "task", "name") if (name := row.get(column))}
    named = {*map(name_key, names), *map(matcher.family_named, names)}
    seen = {
        task.family
        for task in corpus.tasks.values()
        if task.family in named or not descriptions.isdisjoint([task.card, *task.paraphrases])
    }
    if seen:
        warnings.append(
            f"{len(seen)} of these families are in the corpus, so the forecasters were refitted without them"
        )
    elif corpus.digest() != fit.origin.corpus_hash:
        warnings.append("the imports have changed since `precog fit`, so the forecasters were refitted")
    else:
        return fit
    rest = corpus.without_families(seen)
    if len({*map(corpus.family_of, rest.described)}) < 2:
        raise InputError("these rows are the corpus that was fitted on; leave out FILE to score it in folds")
    return Fit.on(rest, get_embedder(fit.origin.embedder), fit.origin.scope, report)
