"""From a population's scores for the classes to probabilities, by a form of Platt's scaling."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]

# A class without a vote isn't impossible, so all classes share this much.
_DOUBT = 0.04
# Where the scores tell nothing, they still rank the rows.
_LEAST_TRUST = 0.01


class Calibration(NamedTuple):
    """A class's probability goes with (score / drawn) ** trust * rows ** prior.

    For each class, `rows` counts its training rows, and `drawn` how often training met it.
    """

    rows: Numbers
    drawn: Numbers
    trust: float = 1.0
    prior: float = 1.0

    def probabilities(self, scores: Numbers) -> Numbers:
        shares = scores.clip(min=1e-12)
        shares = shares / shares.sum(axis=1, keepdims=True) + _DOUBT / len(self.rows)
        logs = self.trust * np.log(shares / self.drawn) + self.prior * np.log(self.rows)
        return np.asarray(np.exp(logs - np.logaddexp.reduce(logs, axis=1, keepdims=True)))

    def fitted(self, scores: Numbers, answers: NDArray[np.int64], weights: Numbers) -> Self:
        """With the exponents that suit these rows best. The learner mustn't have seen them."""
        from scipy import optimize

        def loss(exponents: Numbers) -> float:
            given = self._replace(trust=exponents[0], prior=exponents[1]).probabilities(scores)
            logs = np.log(given[np.arange(len(answers)), answers])
            # A few rows move the exponents only a little from 1.
            return float(((exponents - 1) ** 2).sum() / 2 - weights @ logs)

        found = optimize.minimize(loss, [1.0, 1.0], bounds=[(_LEAST_TRUST, 10), (-10, 10)])
        return self._replace(trust=float(found.x[0]), prior=float(found.x[1]))

    def joined(self, later: Self) -> Self:
        """With the same exponents, once the learner has met further rows."""
        return self._replace(rows=self.rows + later.rows, drawn=self.drawn + later.drawn)
