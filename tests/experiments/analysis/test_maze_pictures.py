import json

import numpy as np
import pytest
from matplotlib.patches import FancyArrow, Rectangle

import xcs
from experiments.analysis import load
from experiments.analysis.plots import maze_plots, register_plot, style
from experiments.analysis.plots.style import drawn
from experiments.analysis.rules.walks import Walks
from xcs.mazes.grid import FOOD
from xcs.mazes.published import PUBLISHED


def test_the_facts_as_json_are_the_same_from_a_file(xcslab, tmp_path):
    facts = json.loads(xcslab("maze", "maze7", "--json").out)
    assert (facts["free_cells"], facts["sensations"], facts["shortest_steps"]) == (9, 8, 37 / 9)
    assert facts["random_walk_steps"] == pytest.approx(202.96, abs=0.005)
    assert facts["optimum"] == {"0": None, "1": 39 / 9, "2": 39 / 9}
    assert facts["aliased"] == [{"cells": [[3, 1], [3, 3]], "conflicting": True}]
    (file := tmp_path / "map.txt").write_text("\n".join(PUBLISHED["maze7"][:-1]).replace("T", "#"))
    assert json.loads(xcslab("maze", file, "--json").out) == facts


def test_the_drawing_and_a_bound(xcslab, tmp_path, monkeypatch):
    text = xcslab("maze", "woods101", "--picture", tmp_path / "maze.pdf").out
    assert "T  .  1! .  1! .  T" in text and "2.900 = 29/10, proved" in text
    assert (tmp_path / "maze.pdf").read_bytes().startswith(b"%PDF")
    monkeypatch.setenv("XCSLAB_CACHE_DIR", str(tmp_path))
    assert "a bound, as time ran out" in xcslab("maze", "woods102", "--seconds", 0).out


def test_bad_requests_are_refused(xcslab):
    assert "did you mean woods101?" in xcslab("maze", "wood101", status=2).err
    assert ".pdf, .png or .svg" in xcslab("maze", "maze7", "--picture", "a.doc", status=2).err


@pytest.mark.parametrize("algorithm", ["xcsm", "xcsmh"])
def test_the_drawn_walks_are_the_engines(algorithm):
    outcomes = set()
    for seed in range(6):
        learner = xcs.Learner("littman57", algorithm, seed=seed, memory_bits=2).train(100)
        walks = Walks(learner)
        for cell, expected in enumerate(learner.policy()["steps"][:14]):
            state, steps = (cell, "00"), 0
            outcomes.add(arrives := walks.arrives[state])
            assert arrives == (not np.isnan(expected))
            while arrives and state[0] != FOOD:
                state, steps = walks.steps[state].after, steps + 1
            assert not arrives or steps == expected
    assert outcomes == {True, False}


def test_the_policy_marks_the_cells_from_which_it_loops(woods):
    learner = load(woods).select("algorithm=xcs").learner()
    ax = drawn(maze_plots.plot_policy, learner).axes[0]
    framed = {tuple(patch.get_center().round()) for patch in ax.patches if type(patch) is Rectangle}
    lost = learner.policy(as_frame=True).query("steps.isna()")
    assert framed and framed == set(zip(lost["column"], lost["row"], strict=True))
    assert sum(isinstance(patch, FancyArrow) for patch in ax.patches) == 10


def test_a_stroke_of_half_a_cell_is_a_prediction_of_1000():
    learner = xcs.Learner("woods1").train()
    *_, others, best = drawn(maze_plots.plot_predictions, learner).axes[0].collections
    assert len(others.get_segments()) + len(best.get_segments()) == 8 * 16
    (stroke,) = (line for line in best.get_segments() if line[0].tolist() == [3, 2])
    assert stroke[1] == pytest.approx([2.5, 2], abs=0.01)  # the food lies to the west


def test_the_command_draws_a_panel_for_each_register_value(woods, xcslab, tmp_path):
    files = tmp_path / "policy.svg", tmp_path / "predictions.svg"
    options = "--policy", files[0], "--predictions", files[1]
    xcslab("rules", woods, "--where", "algorithm=xcsmh", *options)
    for file in files:
        assert "Register 0" in file.read_text() and "Register 1" in file.read_text()


def test_a_generated_maze_is_the_one_that_a_run_gets(xcslab):
    words = ["maze", "random_maze", "--bits", 0, "--json"]
    rows = json.loads(xcslab(*words, "env.maze_seed=2", "env.width=4").out)["rows"]
    assert tuple(rows) == xcs.environment("random_maze", maze_seed=2, width=4).rows
    for bad in ("env.seed=2", "env.maze_seed=1,2", "env.width=2"):
        assert bad[4:].partition("=")[0] in xcslab(*words, bad, status=2).err
    assert "only random_maze" in xcslab("maze", "maze7", "env.width=4", status=2).err


def test_the_register_picture_shows_how_aliased_cells_are_told_apart():
    learners = (xcs.Learner("woods101", "xcsmh_table", seed=seed).train() for seed in range(20))
    optimal = next(one for one in learners if one.evaluate()["policy_steps"] == 2.9)
    texts = drawn(register_plot.plot_registers, optimal).axes[0].texts

    def on_arrival(row, column):
        here = (t for t in texts if np.round(t.get_position()).tolist() == [column, row])
        return [text.get_text() for text in here if text.get_weight() == "bold"]

    (west,), (east,) = on_arrival(1, 2), on_arrival(1, 4)
    assert {west[0], east[0]} == {"0", "1"}
    assert (west[1], east[1]) == ("↘", "↙")


def test_the_register_picture_needs_a_register(woods, xcslab, tmp_path):
    words = "rules", woods, "--registers", tmp_path / "registers.svg", "--where"
    assert "memory_bits=0" in xcslab(*words, "algorithm=xcs", status=2).err
    xcslab(*words, "algorithm=xcsm")
    assert "aliased" in (tmp_path / "registers.svg").read_text()


@pytest.mark.parametrize("draw", [maze_plots.policy_figure, register_plot.registers_figure])
@pytest.mark.parametrize("maze", ["maze7", "maze10"])
def test_nothing_of_a_picture_is_cut_off(maze, draw):
    with style.for_paper():
        figure = draw(xcs.Learner(maze, "xcsmh", beta=0.1).train(600))
        style.rendered(figure, "png")
        drawn_on = figure.get_tightbbox()
    assert (drawn_on.min >= 0).all() and (drawn_on.max <= figure.get_size_inches()).all()


def test_cells_that_share_a_move_but_not_a_distance_get_a_warning(xcslab, tmp_path):
    (corridor := tmp_path / "map.txt").write_text("TTTTTTT\nT....FT\nTTTTTTT")
    assert json.loads(xcslab("maze", corridor, "--json").out)["uneven"] == [[[1, 2], [1, 3]]]
    text = xcslab("maze", corridor).out
    assert "(1,2) (1,3)" in text and "needs no memory" in " ".join(text.split())
    with_conflicts = " ".join(xcslab("maze", "maze10", "--bits", 0).out.split())
    assert "Warning" in with_conflicts and "needs no memory" not in with_conflicts
    assert "Warning" not in xcslab("maze", "cassandra4x4", "--bits", 0).out
