import itertools
import math
import random

import pytest

import xcs
from xcs import presets
from xcs.environments import Memory
from xcs.mazes import facts, long_searches, search
from xcs.mazes import optimum as module
from xcs.mazes.grid import FOOD, Grid
from xcs.mazes.optimum import optimum
from xcs.mazes.published import PUBLISHED
from xcs.mazes.search import NEVER, Search

# Blanks, sensations, the random walk; then steps in all: shortest, and with 0, 1 and 2 bits.
TABLE = {
    "woods1": (16, 16, 29.06, 27, 27, 27, 27),
    "woods2": (288, 70, 29.06, 486, 486, 486, 486),
    "woods14": (18, 18, 937.33, 171, 171, 171, 171),
    "maze4": (26, 26, 137.01, 91, 91, 91, 91),
    "maze5": (36, 36, 305.45, 166, 166, 166, 166),
    "maze6": (36, 36, 551.01, 187, 187, 187, 187),
    "woods101": (10, 8, 111.87, 27, None, 29, 29),
    "woods101half": (20, 15, 122.40, 56, None, 76, 62),
    "woods102": (26, 18, 143.21, 72, None, 98, 84),
    "maze7": (9, 8, 202.96, 37, None, 39, 39),
    "maze10": (18, 10, 354.43, 82, None, 99, 91),
    "littman57": (14, 9, 126.64, 52, 52, 52, 52),
    "littman89": (22, 19, 136.51, 83, 83, 83, 83),
}
# Blanks, sensations, and the optimum with 0 and 1 bits.
COLLECTION = {
    "mazef1": (5, 5, "1.800", "1.800"),
    "mazef2": (6, 6, "2.500", "2.500"),
    "mazef3": (8, 8, "3.375", "3.375"),
    "mazef4": (10, 9, "none", "4.500"),
    "mazef8": (18, 9, "none", "9.833"),
    "mazef9": (23, 16, "none", "9.783"),
    "woods100": (6, 5, "none", "2.333"),
    "mazea": (22, 22, "4.227", "4.227"),
    "mazeb": (25, 22, "3.480", "3.480"),
    "mazed": (24, 23, "2.708", "2.708"),
    "mazee1": (44, 33, "2.886", "2.818"),
    "mazee2": (48, 17, "8.042", "3.312"),
    "mazee3": (80, 17, "12.250", "5.650"),
    "miyazakia": (29, 25, "3.034", "3.034"),
    "miyazakib": (27, 24, "3.333", "3.333"),
    "cassandra4x4": (15, 11, "2.267", "2.267"),
    "sutton": (46, 30, "6.609", "6.587"),
    "lab1": (76, 57, "none", "11.368"),
}


@pytest.fixture(autouse=True)
def nothing_remembered(tmp_path, monkeypatch):
    monkeypatch.setenv("XCSLAB_CACHE_DIR", str(tmp_path))
    optimum.cache_clear()


@pytest.mark.parametrize("name", TABLE)
def test_the_published_mazes(name):
    blanks, sensations, walk, shortest, *totals = TABLE[name]
    grid = Grid(PUBLISHED[name])
    assert (len(grid.blanks), len(facts.lookalikes(grid))) == (blanks, sensations)
    assert facts.random_walk_steps(grid) == pytest.approx(walk, abs=0.005)
    assert facts.shortest_steps(grid) == shortest / blanks
    for bits, total in enumerate(totals):
        mean = total and total / blanks
        assert optimum(grid.rows, bits, 300) == (mean, mean)
        assert optimum(grid.rows, bits, 300, write_on_change=True) == (mean, mean)


@pytest.mark.parametrize("name", COLLECTION)
def test_the_rest_of_the_collection(name):
    grid = Grid(PUBLISHED[name])
    optima = (str(optimum(grid.rows, bits)) for bits in (0, 1))
    assert (len(grid.blanks), len(facts.lookalikes(grid)), *optima) == COLLECTION[name]


def test_a_long_search_is_not_repeated_and_its_best_policy_sets_the_aim(monkeypatch):
    monkeypatch.delattr(Search, "run")
    grid = Grid(PUBLISHED["mazee3"])
    best = optimum(grid.rows, 2)
    assert str(best) == f"at least {best.steps:.3f}, best found {best.found:.3f}"
    assert module.steps_to_aim_at(grid, best) == best.found > best.steps
    assert module.steps_to_aim_at(Grid(PUBLISHED["woods102"]), best) == best.steps


def test_the_record_agrees_with_a_search_and_serves_larger_registers():
    searches = long_searches.searches_of(PUBLISHED["mazee1"])
    assert Search(Grid(PUBLISHED["mazee1"]), 2, True).run(NEVER, math.inf) == searches[1, True][:2]
    assert long_searches.known(searches, 5, True) == (0, searches[2, True].best, -1)
    assert long_searches.as_record(long_searches.recorded()) == long_searches.RECORD.read_text()


def test_the_record_has_the_policy_that_a_learner_found_and_the_search_did_not():
    learner = xcs.Learner("mazee2", "xcsm_evidence", seed=3001).train()
    best = optimum(PUBLISHED["mazee2"], 6, seconds=0, write_on_change=True)
    assert learner.evaluate()["policy_steps"] == pytest.approx(best.found)


def test_aliased_cells_conflict_only_if_they_need_different_moves():
    grid = Grid(PUBLISHED["woods101"])
    found = {tuple(grid.blanks[c] for c in a.cells): a.conflicting for a in facts.aliases(grid)}
    assert found == {((1, 2), (1, 4)): True, ((3, 1), (3, 5)): False}


def fewest_by_enumeration(grid, n_values, on_change):
    """Walk from each start, trying every choice at each entry when it is first met."""
    choices = list(itertools.product(range(9), range(n_values)))
    distance = facts.distances(grid)
    best = NEVER

    def walk(policy, start, cell, register, seen, total):
        nonlocal best
        if cell == FOOD:
            start, cell, register, seen = start + 1, start + 1, 0, frozenset()
            if start == len(grid.blanks):
                best = min(best, total)
                return
        left = distance[cell] + sum(distance[c] for c in range(start + 1, len(grid.blanks)))
        if (cell, register) in seen or total + left >= best:
            return
        entry = grid.sensations[cell], register
        tried = set()
        for move, value in [policy[entry]] if entry in policy else choices:
            to = grid.moves[cell][move] if move < 8 else cell
            if (to, value) in tried:
                continue
            tried.add((to, value))
            same = to != FOOD and grid.sensations[to] == grid.sensations[cell]
            held = register if on_change and same else value
            chosen = policy | {entry: (move, value)}
            walk(chosen, start, to, held, seen | {(cell, register)}, total + 1)

    walk({}, 0, 0, 0, frozenset(), 0)
    return best


def small_aliased_mazes(count):
    draw = random.Random(0)
    while count:
        cells = draw.choices(".T", k=15)
        cells[draw.randrange(15)] = "F"
        grid = Grid(("T" * 8, *("".join(cells[i : i + 5]) + "TTT" for i in (0, 5, 10))))
        connected = len(facts.distances(grid)) == len(grid.blanks) <= 7
        if connected and any(alias.conflicting for alias in facts.aliases(grid)):
            count -= 1
            yield grid


def test_the_search_agrees_with_trying_every_policy(monkeypatch):
    corridor = Grid(("TTTTTTTTT", "TF.....FT"))
    for grid in [corridor, *small_aliased_mazes(12)]:
        for n_values, on_change in [(1, False), (2, False), (2, True)]:
            fewest = fewest_by_enumeration(grid, n_values, on_change)
            for few_values in (0, 2):  # both ways of branching
                monkeypatch.setattr(search, "_FEW_VALUES", few_values)
                assert Search(grid, n_values, on_change).run(NEVER, math.inf) == (fewest, fewest)


def test_a_search_that_is_cut_short_gives_a_bound():
    result = optimum(PUBLISHED["woods102"], 1, 0)
    assert not result.proved
    assert 72 / 26 <= result.steps <= 98 / 26 <= (result.found or float("inf"))
    assert str(result).startswith("at least ")


def test_a_search_is_kept_until_a_longer_one_is_asked_for(monkeypatch):
    monkeypatch.setattr(module, "_WORTH_KEEPING", -1)
    rows = PUBLISHED["maze10"]
    assert not optimum(rows, 2, 0).proved
    assert optimum(rows, 2, 100).proved
    optimum.cache_clear()
    assert optimum(rows, 2, 0) == (91 / 18, 91 / 18)


def test_the_optimum_follows_the_learner():
    def found(algorithm, env):
        return env.optimum(Memory.of(vars(presets.resolve(algorithm, env, {}))))

    assert str(found("xcs", xcs.environment("woods101"))) == "none"
    assert found("xcsmh", xcs.environment("woods101")).steps == 2.9
    assert found("xcs", xcs.environment("maze4", action_noise=0.1)) is None
    assert found("xcs", xcs.environment("mux6")) is None


def test_a_goal_depends_on_neither_the_clock_nor_a_longer_search(monkeypatch, tmp_path):
    monkeypatch.setenv("XCSLAB_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(module, "_BRIEF_WORK", 20_000)
    rows = PUBLISHED["woods102"]
    first = optimum.__wrapped__(rows, 2, None)
    assert not first.proved and optimum.__wrapped__(rows, 2, 100).proved
    monkeypatch.setattr(module.time, "monotonic", itertools.count(0, 1000).__next__)
    assert optimum.__wrapped__(rows, 2, None) == first


def test_a_long_maze_gets_the_steps_that_it_needs(tmp_path):
    (path := tmp_path / "long.txt").write_text("\n".join(["T" * 153, f"TF{'.' * 150}T", "T" * 153]))
    assert (maze := xcs.environment("maze", path=path)).max_steps == 750 and not maze.notes()
    assert "looks too good" in xcs.environment("maze", path=path, max_steps=100).notes()[0]
