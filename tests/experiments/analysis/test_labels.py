"""What a configuration is called, and which of its keys have an effect of their own."""

import pytest

from experiments.analysis import load, plot_sweep
from experiments.analysis.plots.style import drawn
from experiments.analysis.results.design import Design
from tests.support.made_up_results import run


@pytest.fixture
def sweep(tmp_path):
    for name, text in {
        "algorithm/mine": "preset: xcs\nselection: tournament\ncrossover: uniform\n",
        "experiment/own": "variants:\n  slow: algorithm.beta=0.1,0.3\n  old: algorithm=xcs1995\n",
    }.items():
        (path := tmp_path / f"{name}.yaml").parent.mkdir()
        path.write_text(text)
    return lambda words: run(tmp_path / "out", f"{words} problems=100 --config-dir {tmp_path}")


def labels(results):
    return list(map(results.label, results.groups))


def test_a_files_name_is_its_whole_label_and_its_values_have_no_effects(sweep, xcslab):
    folder = sweep("algorithm=xcs,xcs1995,mine")
    assert labels(load(folder)) == ["xcs", "xcs1995", "mine"]
    assert Design(load(folder)).keys == ["algorithm"]
    xcslab("report", folder)
    assert not list(folder.glob("report/*sweep*"))


def test_a_key_that_was_swept_beside_the_files_has_its_effect(sweep):
    results = load(sweep("algorithm=xcs,mine algorithm.mu=0.01,0.02"))
    assert labels(results)[-1] == "mine, mu=0.02"
    assert Design(results).keys == ["algorithm", "algorithm.mu"]


def test_an_effect_is_taken_only_where_its_key_was_varied(sweep):
    results = load(sweep("experiment=own"))
    assert labels(results) == ["slow, beta=0.1", "slow, beta=0.3", "old"]
    assert Design(results).contrasts("algorithm.beta") == results.groups[:2]


def test_keys_that_changed_together_are_shown_together(sweep):
    paired = "algorithm.beta=0.1,0.2 algorithm.mu=0.01,0.02 paired=[algorithm.beta,algorithm.mu]"
    ax = drawn(plot_sweep, load(sweep(paired))).axes[0]
    assert ax.get_xlabel() == "algorithm.beta (with algorithm.mu)"


def test_label_renames_a_whole_label_or_a_part(sweep, xcslab):
    folder = sweep("algorithm=xcs,mine algorithm.beta=0.1,0.2")
    new = ["xcs=Standard", "beta=0.1=β=0.1", "algorithm.beta=0.2=fast", "mine, beta=0.2=Ours"]
    expected = ["Standard, β=0.1", "Standard, fast", "mine, β=0.1", "Ours"]
    assert labels(load(folder).renamed(new)) == expected
    assert "Standard, beta=0.1" in xcslab("compare", folder, "--label", new[0]).out
    assert "must be OLD=NEW" in xcslab("report", folder, "--label", "xsc=a", status=2).err
