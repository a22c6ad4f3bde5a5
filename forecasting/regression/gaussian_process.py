"""Gaussian-process regression that can leave a family out, and the conditioning of a joint normal distribution."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from precog.core.statistics import Floats, Ints, positions_by_group


def label_codes(labels: Iterable[Hashable]) -> Ints:
    """Return a number for each label. Equal labels share one, counting from 0 in order of first appearance."""
    codes: dict[Hashable, int] = {}
    return np.array([codes.setdefault(label, len(codes)) for label in labels])


def same(labels: Iterable[Hashable]) -> Floats:
    """Return the (n, n) kernel that is 1 where two labels are equal and 0 elsewhere. Each `None` is unique."""
    codes = label_codes(object() if label is None else label for label in labels)
    return np.asarray(codes[:, None] == codes, dtype=float)


def solve(covariance: Floats, targets: Floats, asked: Floats, families: Sequence[str]) -> tuple[Floats, Floats]:
    """Fit a Gaussian process, and predict each row from the other families alone.

    With K the covariance and y the targets, the dual weights are w = inv(K) y, and a new point whose kernel with the
    rows is k has the prediction k w. Leaving out the rows F of a family has a closed form (Rasmussen and Williams,
    2006, section 5.4.2, extended to blocks): the weights become w - inv(K)[:, F] inv(inv(K)[F, F]) w[F].

    Args:
        covariance: The kernel between the rows with their noise added, of shape (n, n).
        targets: The values to fit, of shape (n,) or (n, outputs).
        asked: Of shape (n, n). `asked[i]` is the kernel between row `i`, put as a question, and every row.
        families: The family of each row.

    Returns:
        The dual weights and the held-out predictions, each of the shape of `targets`.
    """
    from scipy.linalg import lapack

    cholesky, _ = lapack.dpotrf(covariance)
    upper, _ = lapack.dpotri(cholesky)
    inverse = np.triu(upper) + np.triu(upper, 1).T
    weights = inverse @ targets
    held_out = asked @ weights
    for rows in positions_by_group(families):
        held_out[rows] -= asked[rows] @ inverse[rows].T @ np.linalg.solve(inverse[np.ix_(rows, rows)], weights[rows])
    return weights, held_out


def condition(prior: Floats, noise: Floats) -> tuple[Floats, Floats]:
    """Condition jointly normal variables on noisy observations of the last of them.

    With a for the variables that are asked about and s for those that are seen:

        gains     = prior[a, s] inv(prior[s, s] + diag(noise))
        posterior = prior[a, a] - gains prior[s, a]

    The posterior mean is the prior mean plus `gains @ (observations - their prior mean)`.

    Args:
        prior: The covariance, of shape (asked + seen, asked + seen).
        noise: The variance of each observation, of shape (seen,). It may be empty.

    Returns:
        The gains, of shape (asked, seen), and the posterior covariance, of shape (asked, asked).
    """
    asked = slice(len(prior) - len(noise))
    seen = slice(asked.stop, None)
    gains = np.asarray(np.linalg.solve(prior[seen, seen] + np.diag(noise), prior[seen, asked]), dtype=float).T
    return gains, prior[asked, asked] - gains @ prior[seen, asked]
