"""The weights of given rules: ridge regression on which rules cover a row, logistic for classes."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

Numbers = NDArray[np.float64]

RIDGE = 1.0
# The base is nearly free. A class without rows would send it to infinity.
_BASE_RIDGE = 1e-3
_LEAST_VARIANCE = 1e-6


class Fit(NamedTuple):
    """Weights, and the loss's slope and curvature for each row's scores.

    `design` has a row of ones for the base, and then a row for each rule that marks what it covers.
    `weights` has the same rows.
    """

    design: Numbers
    weights: Numbers
    residuals: Numbers
    curvatures: Numbers
    variance: float = 1.0


class Targets:
    """What is to be predicted, in a column for each score that the model adds up.

    Numbers are standardised. Of two classes only the second gets a score, and the first stays at 0.
    `shares` says how much each row counts.
    """

    def __init__(self, values: Numbers, n_classes: int, shares: Numbers) -> None:
        self.n_classes, self.shares = n_classes, shares[:, None]
        self.mean, self.unit = 0.0, 1.0
        if n_classes:
            self.columns = (values[:, None] == np.arange(n_classes == 2, n_classes)).astype(float)
        else:
            self.mean = float(np.average(values, weights=shares))
            self.unit = float(np.average((values - self.mean) ** 2, weights=shares) ** 0.5) or 1.0
            self.columns = (values[:, None] - self.mean) / self.unit

    def fit(self, covers: NDArray[np.bool_]) -> Fit:
        """The best weights for the rules that cover these rows."""
        design, shares = np.vstack([np.ones(len(self.shares)), covers]), self.shares
        if self.n_classes:
            weights = self._logistic(design)
            chances = self._chances(design.T @ weights)[0]
            curvatures = shares * chances * (1 - chances)
            return Fit(design, weights, shares * (self.columns - chances), curvatures)
        weights = np.linalg.solve(hessian(design, shares[:, 0]), design @ (shares * self.columns))
        misses = self.columns - design.T @ weights
        variance = max(float(np.average(misses**2, weights=shares)), _LEAST_VARIANCE)
        return Fit(design, weights, shares * misses, shares, variance)

    def _logistic(self, design: Numbers) -> Numbers:
        # Rows that the same rules cover are taken together, and there are few such kinds.
        packed = np.ascontiguousarray(np.packbits(design.T > 0, axis=1))
        _, firsts, kinds = np.unique(packed.view(f"V{packed.shape[1]}")[:, 0], True, True)
        merge = sparse.csr_array((self.shares[:, 0], (kinds, np.arange(len(kinds)))))
        design, sizes, counts = design[:, firsts], merge.sum(axis=1)[:, None], merge @ self.columns
        # In these units the loss is about equally steep in all directions, so few steps are needed.
        units = np.linalg.inv(np.linalg.cholesky(hessian(design, sizes[:, 0] / 10))).T
        ridge = _ridge(design)[:, None]

        def loss(flat: Numbers) -> tuple[float, Numbers]:
            weights = units @ flat.reshape(len(design), -1)
            scores = design.T @ weights
            chances, logs = self._chances(scores)
            value = (sizes * logs).sum() - (counts * scores).sum() + (ridge * weights**2).sum() / 2
            return value, (
                units.T @ (design @ (sizes * chances - counts) + ridge * weights)
            ).ravel()

        start = np.zeros(len(design) * counts.shape[1])
        found = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"gtol": 1e-2})
        return np.asarray(units @ found.x.reshape(len(design), -1))

    def _chances(self, scores: Numbers) -> tuple[Any, Any]:
        """The probabilities, and the logarithm of what they were divided by."""
        first = 0.0 if self.n_classes == 2 else -np.inf
        logs = np.logaddexp.reduce(scores, axis=1, keepdims=True, initial=first)
        return np.exp(scores - logs), logs


def hessian(design: Numbers, curvatures: Numbers) -> Numbers:
    """That of the loss, for the weights of one score."""
    return np.asarray((design * curvatures) @ design.T + np.diag(_ridge(design)))


def _ridge(design: Numbers) -> Numbers:
    return np.array([_BASE_RIDGE] + [RIDGE] * (len(design) - 1))
