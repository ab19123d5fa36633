"""Choosing a few rules that predict well together.

A candidate is up to four tests that one evolved rule makes together: no test and no combination is
invented here. In regression, each input's slope is one too. Candidates are added one by one, each
time the one that best explains what the others still get wrong. Then each is taken out in turn, and
a better one may take its place.
docs/results/small-models.md says on which tables the constants were chosen.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from xcs.data.table import Column
from xcs.small.conditions import Condition, Evolved, slopes
from xcs.small.weighing import RIDGE, Fit, Numbers, Targets, hessian

MOST_TESTS = 4
# The numbers of a candidate's tests in ascending order, with -1 for each test that it lacks.
Candidate = tuple[int, ...]
_ALWAYS = (-1,) * MOST_TESTS

# A test costs this much deviance, and this share of its rule's gain. Listing a further category
# costs a share of a test, and each further class that a rule has a weight for costs deviance.
_TEST_COST, _TEST_SHARE, _LISTED_COST, _CLASS_COST = 2.0, 0.15, 0.3, 0.5
# The search starts from so many combinations of each length, and judges a shortlist exactly. In
# each of its rounds it varies the few best.
_COMMONEST, _SHORTLIST, _ROUNDS, _VARIED = 300, 100, 3, 3
# These bound the memory.
_MOST_RULES, _MOST_DIFFERENT_TESTS = 10_000, 3_000


class Chooser:
    def __init__(self, evolved: Evolved, inputs: Sequence[Column], targets: Targets) -> None:
        rules = np.argsort(-evolved.say, kind="stable")[:_MOST_RULES]
        kept = np.argsort(-(evolved.say @ evolved.has), kind="stable")[:_MOST_DIFFERENT_TESTS]
        has = evolved.has[rules][:, kept].tocsc()
        tests = [evolved.tests[at] for at in kept]
        # Slopes are numbered after the tests. No rule has one, so each stays alone.
        lines = [] if targets.n_classes else list(slopes(inputs))
        self.targets, self.tests, self._first_slope = targets, [*tests, *lines], len(tests)
        self._amounts = np.array([one.passes(inputs) for one in lines], np.float32)
        self._amounts = self._amounts.reshape(len(lines), len(targets.columns))
        self._has = np.pad(has.astype(bool).toarray(), ((0, 0), (0, len(lines))))
        # The last row is that of -1, which passes every row at no cost.
        always = [np.ones(len(targets.columns), bool)] * (len(lines) + 1)
        self._passes = np.array([*(test.passes(inputs) for test in tests), *always])
        listed = np.array([len(test.listed) or 1 for test in tests] + [1] * len(lines))
        self._costs = np.append(1 + _LISTED_COST * (listed - 1), 0)
        self._starts = np.vstack(list(_commonest(has, evolved.say[rules])))
        self._start_covers = self._covers(self._starts)

    def conditions(self, count: int) -> list[Condition]:
        """At most so many. There are fewer if no other is worth its cost."""
        chosen = self._grown([], count)
        for old in list(chosen):
            chosen.remove(old)
            chosen += self._best(chosen, old)
        return [
            tuple(self.tests[at] for at in one if at >= 0) for one in self._grown(chosen, count)
        ]

    def _grown(self, chosen: list[Candidate], count: int) -> list[Candidate]:
        while len(chosen) < count and (best := self._best(chosen)):
            chosen = chosen + best
        return chosen

    def _best(self, chosen: list[Candidate], *known: Candidate) -> list[Candidate]:
        """The candidate that adds most to the chosen ones, or none."""
        judge = _Judge(self.targets.fit(self._covers(chosen)))
        merits = dict.fromkeys([_ALWAYS, *chosen], 0.0)

        def note(candidates: NDArray[np.intp], rough: Numbers, more: Iterable[Candidate]) -> None:
            shortlist = candidates[np.argsort(-rough, kind="stable")[:_SHORTLIST]].tolist()
            new = sorted({*more, *map(tuple, shortlist)} - merits.keys())
            exact = judge.exactly(self._covers(new), self._cost_of(new))
            merits.update(zip(new, exact.tolist(), strict=True))

        rough = judge.roughly(self._start_covers @ judge.pulls, self._cost_of(self._starts))
        steepest = np.argsort(-abs(self._amounts @ judge.pulls[:, 0]), kind="stable")[:_SHORTLIST]
        lines = [(*_ALWAYS[1:], self._first_slope + at) for at in steepest.tolist()]
        note(self._starts, rough, [*known, *lines])
        done = {_ALWAYS}
        for _ in range(_ROUNDS):
            others = [one for one in merits if one != _ALWAYS and one not in chosen]
            leaders = sorted(others, key=merits.__getitem__, reverse=True)[:_VARIED]
            if not (stems := sorted({stem for one in leaders for stem in _stems(one)} - done)):
                break
            done.update(stems)
            longer, roughs = zip(*(self._lengthened(stem, judge) for stem in stems), strict=True)
            note(np.vstack(longer), np.concatenate(roughs), stems)
        best = max(merits, key=merits.__getitem__)
        return [best] if merits[best] > 0 else []

    def _lengthened(self, stem: Candidate, judge: "_Judge") -> tuple[NDArray[np.intp], Numbers]:
        """The stem with each further test that a rule makes beside it, and their rough merits."""
        own = [at for at in stem if at >= 0]
        further = np.setdiff1d(np.flatnonzero(self._has[self._has[:, own].all(1)].any(0)), own)
        longer = np.sort(np.column_stack([np.tile(stem[1:], (len(further), 1)), further]))
        sums = self._start_covers[further] @ (judge.pulls * self._covers([stem]).T)
        return longer, judge.roughly(sums, self._cost_of(longer))

    def _covers(self, candidates: Any) -> NDArray[np.float32]:
        """How many times each row gets each candidate's points."""
        numbers = _as_rows(candidates)
        covers = np.asarray(self._passes[numbers].all(axis=1), np.float32)
        for row in np.flatnonzero(numbers[:, -1] >= self._first_slope):
            covers[row] = self._amounts[numbers[row, -1] - self._first_slope]
        return covers

    def _cost_of(self, candidates: Any) -> Numbers:
        return np.asarray(self._costs[_as_rows(candidates)].sum(axis=1))


class _Judge:
    """A candidate's merit: by how much one step of Newton's would cut the deviance, less costs."""

    def __init__(self, fit: Fit) -> None:
        self._fit = fit
        self.pulls = np.hstack([fit.residuals, fit.curvatures]).astype(np.float32)
        # For each score, what the chosen rules can already express, as an orthonormal basis.
        bases = [
            np.linalg.inv(np.linalg.cholesky(hessian(fit.design, one))) @ (fit.design * one)
            for one in fit.curvatures.T
        ]
        self._bases = np.array(bases, np.float32)
        self._inverse = np.linalg.pinv(fit.design @ fit.design.T)

    def roughly(self, sums: Any, costs: Numbers) -> Numbers:
        """From the sums of `pulls` over its rows, as if the chosen rules kept their weights."""
        pulls, curvatures = np.hsplit(sums, 2)
        whole = self._fit.curvatures.sum(axis=0).clip(min=1e-9)
        return self._merits(pulls, curvatures * (1 - curvatures / whole), costs)

    def exactly(self, covers: NDArray[np.float32], costs: Numbers) -> Numbers:
        (pulls, bends), squares = np.hsplit(self.pulls, 2), np.square(covers, dtype=float)
        curvatures = squares @ bends - ((self._bases @ covers.T) ** 2).sum(axis=1).T
        # A rule that only says again what others do would gain by sharing their ridge.
        shared = covers @ self._fit.design.T
        is_new = squares.sum(axis=1) - (shared @ self._inverse * shared).sum(axis=1) > 1e-3
        return np.where(is_new, self._merits(covers @ pulls, curvatures, costs), -np.inf)

    def _merits(self, pulls: Any, curvatures: Any, costs: Numbers) -> Numbers:
        gains = (pulls**2 / (curvatures.clip(min=0) + RIDGE)).sum(axis=1) / self._fit.variance
        price = _TEST_COST * costs + _CLASS_COST * (pulls.shape[1] - 1)
        return np.asarray(gains / (1 + _TEST_SHARE * costs) - price)


def _commonest(has: sparse.csc_array, say: Numbers) -> Iterator[NDArray[np.intp]]:
    """Every single test, and then for each length the combinations whose rules have most say.

    These are what evolution has found to belong together, even if no part of them helps alone.
    """
    found = np.arange(has.shape[1])[:, None]
    for length in range(1, MOST_TESTS + 1):
        if length > 1 and len(found):
            holders = sparse.csc_array(say[:, None])
            for tests in found.T:
                holders = has[:, tests] * holders
            support = (holders.T @ has).tocoo()
            # Some repeat a test, and each combination turns up once for each of its tests.
            order = np.argsort(-support.data, kind="stable")[: length * (_COMMONEST + len(found))]
            found = np.sort(np.column_stack([found[support.row[order]], support.col[order]]))
            found = found[np.diff(found).all(axis=1)]
            found = found[np.sort(np.unique(found, axis=0, return_index=True)[1])[:_COMMONEST]]
        yield np.pad(found, ((0, 0), (MOST_TESTS - found.shape[1], 0)), constant_values=-1)


def _stems(candidate: Candidate) -> Iterator[Candidate]:
    """The candidate without each of its tests in turn, and itself if it has room for another."""
    for at in range(MOST_TESTS):
        yield tuple(sorted((*candidate[:at], -1, *candidate[at + 1 :])))


def _as_rows(candidates: Any) -> NDArray[np.intp]:
    return np.array(candidates, np.intp).reshape(-1, MOST_TESTS)
