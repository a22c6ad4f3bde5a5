"""Gaussian-process regression, with each family's predictions made as if it had been left out."""

from collections.abc import Sequence

import numpy as np

from precog.core.statistics import Floats, positions_by_group


def same(labels: Sequence[object]) -> Floats:
    """1 for each pair with one label. `None` matches nothing but itself."""
    codes: dict[object, int] = {}
    numbers = np.array([-1 - i if x is None else codes.setdefault(x, len(codes)) for i, x in enumerate(labels)])
    return np.asarray(numbers[:, None] == numbers, dtype=float)


def solve(covariance: Floats, targets: Floats, asked: Floats, families: Sequence[str]) -> tuple[Floats, Floats]:
    """The dual weights, and each row's prediction from the other families alone.

    `covariance` includes the noise. `asked[i]` is the kernel between row `i`, put as a question, and every row.
    Leaving a block out has a closed form (Rasmussen and Williams, 2006, section 5.4.2, extended to blocks).
    """
    from scipy.linalg import lapack

    inverse = lapack.dpotri(lapack.dpotrf(covariance)[0])[0]
    inverse = np.triu(inverse) + np.triu(inverse, 1).T
    weights = inverse @ targets
    held_out = asked @ weights
    for rows in positions_by_group(families):
        held_out[rows] -= asked[rows] @ inverse[rows].T @ np.linalg.solve(inverse[np.ix_(rows, rows)], weights[rows])
    return weights, held_out
