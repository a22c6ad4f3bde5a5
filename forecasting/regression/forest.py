"""Extra trees, fitted by scikit-learn and kept as plain arrays, because importing it takes longer than a forecast."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from precog.core.statistics import Floats
from precog.forecasting import hyperparameters as hp

_LEVELS_AT_ONCE = 4


@dataclass(eq=False)
class Forest:
    """The nodes of all the trees, end to end. They are in depth-first order, so a left child is the next node."""

    roots: NDArray[np.int32]
    features: NDArray[np.int16]
    to_right: NDArray[np.int32]
    """How many nodes further on the right child lies. It is 0 at a leaf."""
    values: NDArray[np.float16]
    """A split's threshold, or a leaf's prediction."""

    @classmethod
    def fit(cls, inputs: Floats, targets: Floats, weights: Floats, *, trees: int, leaf: int) -> "Forest":
        """Grow `trees` regression trees on inputs of shape (rows, features), with at least `leaf` rows in a leaf."""
        from sklearn.ensemble import ExtraTreesRegressor

        model = ExtraTreesRegressor(
            trees, min_samples_leaf=leaf, max_features=hp.FOREST_FEATURE_SHARE, n_jobs=-1, random_state=0
        )
        # Its threads race over the warning filters, can leave them empty, and then warn about that for every tree.
        with warnings.catch_warnings(record=True):
            grown = [tree.tree_ for tree in model.fit(inputs, targets, sample_weight=weights).estimators_]
        to_right = [np.maximum(tree.children_right - np.arange(tree.node_count), 0) for tree in grown]
        values = [np.where(tree.feature < 0, tree.value.ravel(), tree.threshold) for tree in grown]
        return cls(
            roots=np.cumsum([0, *(tree.node_count for tree in grown[:-1])]).astype(np.int32),
            features=np.concatenate([np.maximum(tree.feature, 0) for tree in grown]).astype(np.int16),
            to_right=np.concatenate(to_right).astype(np.int32),
            values=np.concatenate(values).astype(np.float16),
        )

    def predict(self, inputs: Floats) -> Floats:
        """Return the trees' mean prediction for each row. Every row walks down every tree at the same time."""
        flat = inputs.astype(np.float32).ravel()
        nodes = np.tile(self.roots.astype(np.intp), len(inputs))
        row_starts = np.repeat(np.arange(len(inputs)) * inputs.shape[1], len(self.roots))
        walking = np.arange(len(nodes))
        while len(walking):
            at = nodes[walking]
            # A leaf steps by 0, so the walks that have ended need only be set aside now and then.
            for _ in range(_LEVELS_AT_ONCE):
                steps = self.to_right.take(at)
                goes_left = flat.take(row_starts + self.features.take(at)) <= self.values.take(at)
                at += steps - goes_left * np.maximum(steps - 1, 0)
            nodes[walking] = at
            unfinished = np.flatnonzero(steps)
            walking = walking[unfinished]
            row_starts = row_starts[unfinished]
        return np.asarray(self.values[nodes].reshape(len(inputs), -1).mean(axis=1, dtype=float))
