"""Both promises of a cascade, on recorded judges: python benchmarks/cascade_replay.py FOLDER

FOLDER holds `outputs.jsonl` of Trust or Escalate (arXiv 2407.18370): `id`, `judge`, `probs`, `verdict` and `label`.
"""

import json
import sys
from pathlib import Path

import numpy as np

from precog.judging import fit_cascade
from precog.judging.cascade.trials import TierVerdicts
from precog.judging.strategies.cascade_file import Promise

JUDGES = ("mistral-7b-instruct", "gpt-3.5-turbo", "gpt-4-turbo")
SPLITS = 200


def recorded(folder: Path) -> TierVerdicts:
    """Read the confidences and the credits of the three recorded judges."""
    rows = [json.loads(line) for line in (folder / "outputs.jsonl").read_text().splitlines()]
    by_judge = [sorted((row for row in rows if row["judge"] == name), key=lambda row: row["id"]) for name in JUDGES]
    confidence = np.array([[max(row["probs"]) for row in own] for own in by_judge])
    right = np.array([[row["verdict"] == row["label"] for row in own] for own in by_judge], dtype=float)
    return TierVerdicts(confidence, right, np.array([0.0, 0.0, 1.0]), np.arange(right.shape[1]))


def promise_of_loss(trials: TierVerdicts) -> dict[str, float]:
    """Return the mean figures of cascades that are fitted on 100 items to lose at most 2 points."""
    sure = trials.confidence[0]
    cheap = trials.credit[0]
    strong = trials.credit[-1]
    figures = []
    for seed in range(SPLITS):
        fitting, held = np.split(np.random.default_rng(seed).permutation(len(sure)), [100])
        threshold = fit_cascade(sure[fitting], cheap[fitting], strong[fitting], tolerance=0.02).threshold
        keeps = sure >= (np.inf if threshold is None else threshold)
        right = np.where(keeps, cheap, strong)
        lost = strong.mean() - right.mean() > 0.02 + 1e-9
        figures.append([right[held].mean() / strong[held].mean(), 1 - keeps[held].mean(), lost, threshold is None])
    names = ("accuracy kept", "escalated", "splits that lose over 2 points on all", "splits with no threshold")
    return dict(zip(names, np.mean(figures, axis=0).tolist(), strict=True))


def promise_of_error(trials: TierVerdicts, most: float) -> dict[str, float]:
    """Return the mean figures of cascades that are fitted on half of the items to err on at most `most`."""
    figures = []
    for seed in range(SPLITS):
        fitting, held = np.split(np.random.default_rng(seed).permutation(trials.credit.shape[1]), 2)
        thresholds = [fit.threshold for fit in trials.on(fitting).fit(Promise(kind="error", most=most, risk=0.1))]
        unseen = trials.on(held).performance(thresholds)
        everything = trials.performance(thresholds)
        broken = 100 - (everything.accuracy or 100) > 100 * most
        figures.append(
            [np.nan if unseen.accuracy is None else 1 - unseen.accuracy / 100, unseen.abstained / 100, broken]
        )
    names = ("error rate", "abstained", "splits that break it on all")
    return dict(zip(names, np.nanmean(figures, axis=0).tolist(), strict=True))


def main() -> None:
    """Print the figures of both promises."""
    trials = recorded(Path(sys.argv[1]))
    results = {"loss of 2 points": promise_of_loss(trials)}
    results |= {f"error of {most:.0%}": promise_of_error(trials, most) for most in (0.15, 0.2)}
    for promise, figures in results.items():
        print(f"{promise}: " + ", ".join(f"{name} {value:.1%}" for name, value in figures.items()))


if __name__ == "__main__":
    main()
