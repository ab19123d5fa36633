"""The weights of given rules: ridge regression on which rules cover a row, logistic for classes."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

Numbers = NDArray[np.float64]

RIDGE = 1.0
# The base is nearly free. A class without rows would send it to infinity.
_BASE_RIDGE = 1e-3
_LEAST_VARIANCE = 1e-6
# Among many classes, a rule has a weight for one only if the loss is at least so steep without.
_LASSO = 2.0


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

    def fit(self, covers: NDArray[Any]) -> Fit:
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

    def few_weights(self, covers: Numbers) -> Numbers:
        """Among over two classes, a lasso picks those that matter, and they are fitted anew."""
        if self.n_classes <= 2:
            return self.fit(covers).weights
        design = np.vstack([np.ones(len(self.shares)), covers])
        loss, shape = self._loss(design)[0], (2, len(design), self.n_classes)

        def best(price: Any, is_free: Any) -> Numbers:
            def priced(flat: Numbers) -> tuple[float, Numbers]:
                gains, losses = flat.reshape(shape)  # A weight is the first less the second.
                value, slopes = loss(gains - losses)
                return value + (price * (gains + losses)).sum(), np.ravel(
                    [price + slopes, price - slopes]
                )

            ends = np.broadcast_to(np.where(is_free, np.inf, 0), shape).ravel()
            found = optimize.minimize(
                priced, np.zeros(len(ends)), jac=True, bounds=optimize.Bounds(0, ends)
            )
            return np.asarray(np.subtract(*found.x.reshape(shape)))

        is_base = np.arange(len(design))[:, None] == 0
        return best(0, is_base | (best(_LASSO * ~is_base, True) != 0))

    def _logistic(self, design: Numbers) -> Numbers:
        loss, steepness = self._loss(design)
        # In these units the loss is about equally steep in all directions, so few steps are needed.
        units = np.linalg.inv(np.linalg.cholesky(steepness)).T

        def in_units(flat: Numbers) -> tuple[float, Numbers]:
            value, slopes = loss(units @ flat.reshape(len(design), -1))
            return value, (units.T @ slopes).ravel()

        start = np.zeros(len(design) * self.columns.shape[1])
        found = optimize.minimize(
            in_units, start, jac=True, method="L-BFGS-B", options={"gtol": 1e-2}
        )
        return np.asarray(units @ found.x.reshape(len(design), -1))

    def _loss(self, design: Numbers) -> tuple[Callable[[Numbers], tuple[float, Numbers]], Numbers]:
        """The function that gives some weights' logistic loss and its slopes; a rough Hessian."""
        # Rows that the same rules cover are taken together, and there are few such kinds.
        packed = np.ascontiguousarray(np.packbits(design.T > 0, axis=1))
        _, firsts, kinds = np.unique(packed.view(f"V{packed.shape[1]}")[:, 0], True, True)
        merge = sparse.csr_array((self.shares[:, 0], (kinds, np.arange(len(kinds)))))
        design, sizes, counts = design[:, firsts], merge.sum(axis=1)[:, None], merge @ self.columns
        ridge = _ridge(design)[:, None]

        def loss(weights: Numbers) -> tuple[float, Numbers]:
            scores = design.T @ weights
            chances, logs = self._chances(scores)
            value = (sizes * logs).sum() - (counts * scores).sum() + (ridge * weights**2).sum() / 2
            return value, design @ (sizes * chances - counts) + ridge * weights

        return loss, hessian(design, sizes[:, 0] / 10)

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
