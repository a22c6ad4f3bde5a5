"""Extra trees, fitted by scikit-learn and kept as plain arrays."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from precog.core.statistics import Floats

_LEVELS_AT_ONCE = 4


@dataclass(eq=False)
class Forest:
    """Nodes are in depth-first order, so a left child is always the next node."""

    roots: NDArray[np.int32]
    features: NDArray[np.int16]
    to_right: NDArray[np.int32]
    """How far on the right child lies; 0 at a leaf."""
    values: NDArray[np.float16]
    """A split's threshold, or a leaf's prediction."""

    @classmethod
    def fit(cls, inputs: Floats, targets: Floats, weights: Floats, *, trees: int, leaf: int) -> "Forest":
        from sklearn.ensemble import ExtraTreesRegressor

        model = ExtraTreesRegressor(trees, min_samples_leaf=leaf, max_features=0.6, n_jobs=-1, random_state=0)
        # Its threads race over the warning filters, can leave them empty, and then warn about that for every tree.
        with warnings.catch_warnings(record=True):
            grown = [tree.tree_ for tree in model.fit(inputs, targets, sample_weight=weights).estimators_]
        to_right = np.concatenate([np.maximum(t.children_right - np.arange(t.node_count), 0) for t in grown])
        values = np.concatenate([np.where(t.feature < 0, t.value[:, 0, 0], t.threshold) for t in grown])
        return cls(
            np.cumsum([0, *(tree.node_count for tree in grown[:-1])]).astype(np.int32),
            np.concatenate([np.maximum(tree.feature, 0) for tree in grown]).astype(np.int16),
            to_right.astype(np.int32),
            values.astype(np.float16),
        )

    def predict(self, inputs: Floats) -> Floats:
        flat = inputs.astype(np.float32).ravel()
        nodes = np.tile(self.roots.astype(np.intp), len(inputs))
        moving, at = np.arange(len(nodes)), nodes.copy()
        row_starts = np.repeat(np.arange(len(inputs)) * inputs.shape[1], len(self.roots))
        while len(moving):
            # A leaf steps by 0, so arrivals need only be set aside now and then.
            for _ in range(_LEVELS_AT_ONCE):
                steps = self.to_right.take(at)
                goes_left = flat.take(row_starts + self.features.take(at)) <= self.values.take(at)
                at += steps - goes_left * np.maximum(steps - 1, 0)
            nodes[moving] = at
            going = np.flatnonzero(steps)
            moving, at, row_starts = moving[going], at[going], row_starts[going]
        return np.asarray(self.values[nodes].reshape(len(inputs), -1).mean(axis=1, dtype=float))
