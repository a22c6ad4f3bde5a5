"""What a local language model's hidden states add to the forecast of a challenge.

The package ships the states of some cards of first reports. The forecaster's held-out errors on those cards are
regressed on their standardised states, by a ridge regression that is solved in its dual form.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from precog.core.statistics import Floats, positions_by_group
from precog.forecasting import hyperparameters as hp
from precog.forecasting.description.reading import Reading
from precog.forecasting.description.texts import shipped_states
from precog.forecasting.model.training import Training
from precog.forecasting.regression.gaussian_process import same
from precog.retrieval.embedders import unit


@dataclass(eq=False)
class StateEffects:
    """The standardisation of the states, and their weights. All are empty if too few fitted cards have states."""

    centre: Floats
    scale: Floats
    weights: Floats

    @classmethod
    def fit(cls, training: Training, errors: Floats) -> "StateEffects":
        """Learn from the held-out errors of the sampled records, in logits."""
        cards = training.card_of[training.sample.places]
        states = shipped_states([card.card or "" for card in training.cards])
        groups = [rows for rows in positions_by_group(cards.tolist()) if states[cards[rows[0]]] is not None]
        if len(groups) < hp.FEWEST_CARDS_WITH_STATES:
            return cls(np.zeros(0), np.zeros(0), np.zeros(0))
        vectors = np.array([states[cards[rows[0]]] for rows in groups], dtype=float)
        centre = vectors.mean(axis=0)
        scale = vectors.std(axis=0)
        inputs = unit((vectors - centre) / scale).astype(float)
        targets = np.array([errors[rows].mean() for rows in groups])
        related = same(training.sample.families[rows[0]] for rows in groups)
        noise = hp.FAMILY_VARIANCE * related + hp.STATE_NOISE * np.eye(len(groups))
        duals = np.linalg.solve(hp.STATE_KERNEL_WEIGHT * inputs @ inputs.T + noise, targets)
        return cls(centre, scale, hp.STATE_KERNEL_WEIGHT * duals @ inputs)

    @property
    def is_fitted(self) -> bool:
        """Say whether states can change a forecast."""
        return bool(len(self.weights))

    def shifts(self, readings: Sequence[Reading]) -> Floats:
        """Return what each reading's states add to its logits. Given ratings say more, and take their place."""
        shifts = np.zeros(len(readings))
        for row, reading in enumerate(readings):
            if self.is_fitted and reading.states is not None and reading.given is None:
                shifts[row] = reading.challenge * unit((reading.states - self.centre) / self.scale) @ self.weights
        return shifts
