"""Saved learners, and the results and identities that stored trials rely on."""

import io
import itertools
import json
import math
import pickle
import random

import numpy as np
import pytest

import xcs
from tests.support.paths import SAMPLES
from tests.support.staging import assert_same_columns, assert_same_learners, learner_in
from xcs.kernel.rules.rule import FREE, RULE
from xcs.state import compilation

SAMPLE = SAMPLES / "learner_v1.npz"


def small_learner():
    env = xcs.environment("woods101", max_steps=10)
    return learner_in(env, 7, population_size=30, memory_bits=1, theta_mna=4).train(120)


def saved(learner):
    learner.save(stream := io.BytesIO())
    return stream.getvalue()


@pytest.mark.parametrize(
    ("name", "digest", "later"),
    [
        ("v1_xcsmh", "ada840f5abd28b03", "347018bc9ad0cc21"),
        ("v1_xcsmt", "9bd38944c9d2d2d5", "618c55281ac9ca9e"),
        ("v1_own_code", "4d6955197a99d176", "21b72db2b8027e27"),
        ("v2_xcsf", "57ede81ff4b4c57c", "3737b87cc969fc50"),
        ("v2_zcs", "7766f130f84d0feb", "7b03ab640b451191"),
        ("v2_evidence", "614b209b0104f107", "21143853bf479300"),
        ("v2_ucs", "1ecc0162570a0211", "49132bd701be5990"),
    ],
)
def test_a_learner_of_an_earlier_release_goes_on_as_it_did_there(name, digest, later):
    learner = xcs.Learner.load(SAMPLES / f"learner_{name}.npz", run_code="own_code" in name)
    assert learner.digest() == digest
    assert learner.train(300).digest() == later


def test_a_gymnasium_learner_of_an_earlier_release_keeps_its_bins():
    learner = xcs.Learner.load(SAMPLES / "learner_v2_gymnasium.npz")
    assert learner.digest() == "5aae4fdb39d92763"
    condition = "-2.625 <= x[1] < 2.625 & 0 <= x[2] < 0.2094 & x[3] >= 0"
    assert learner.rules()["condition"][1] == condition
    assert learner.train(5).problems == 25


def test_a_saved_learner_keeps_its_groups_and_its_balance():
    learner = xcs.Learner.load(SAMPLES / "learner_v3_groups.npz")
    assert learner.environment.held_out.nonzero()[0].tolist() == [4, 5, 16, 17, 20, 21, 26, 27]
    assert learner.environment.balance and learner.train(300).digest() == "3186712d7e6e51fb"


@pytest.mark.parametrize("problems", [0, 1, 26_001])
def test_a_loaded_learner_goes_on_bit_for_bit(tmp_path, problems):
    learner = learner_in("mux11", 5, population_size=300, specify=True).train(problems)
    learner.save(tmp_path / "no suffix")
    loaded = xcs.Learner.load(str(tmp_path / "no suffix"))
    assert (loaded.seed, loaded.parameters) == (5, learner.parameters)
    assert loaded.environment == learner.environment
    assert_same_learners(loaded.train(5000), learner.train(5000))
    assert [path.name for path in tmp_path.iterdir()] == ["no suffix"]


def test_a_save_that_fails_leaves_the_earlier_file(tmp_path, monkeypatch):
    def full_disk(stream, **arrays):
        stream.write(b"PK")
        raise OSError(28, "No space left on device")

    learner = small_learner()
    learner.save(path := tmp_path / "learner.npz")
    monkeypatch.setattr(np, "savez_compressed", full_disk)
    with pytest.raises(OSError, match="No space"):
        learner.train(10).save(path)
    assert list(tmp_path.iterdir()) == [path]
    assert xcs.Learner.load(path).problems == 120


def test_a_missing_folder_or_file_is_named(tmp_path):
    for use in (small_learner().save, xcs.Learner.load):
        with pytest.raises(FileNotFoundError, match=r"absent.learner\.npz'$"):
            use(tmp_path / "absent" / "learner.npz")


def test_foreign_files_are_refused(tmp_path):
    np.savez(tmp_path / "arrays.npz", weights=np.ones(3))
    np.savez(tmp_path / "pickled.npz", header=np.array([print], object))
    np.save(tmp_path / "array.npy", np.ones(3))
    (tmp_path / "empty").touch()
    (tmp_path / "rules.csv").write_text("condition,action\n01#,1\n")
    for path in tmp_path.iterdir():
        with pytest.raises(ValueError, match=f"{path.name} can't be loaded as a learner"):
            xcs.Learner.load(path)


def test_a_cut_or_flipped_file_is_refused_or_whole(tmp_path):
    learner, chooser = small_learner(), random.Random(0)
    learner.save(path := tmp_path / "learner.npz")
    refused = 0
    for whole in [path.read_bytes(), saved(learner)] * 60:
        damaged = bytearray(whole)
        damaged[chooser.randrange(len(whole))] ^= 1 << chooser.randrange(8)
        path.write_bytes(
            damaged if chooser.random() < 0.9 else whole[: chooser.randrange(len(whole))]
        )
        try:
            assert_same_learners(xcs.Learner.load(path), learner)
        except ValueError as error:
            assert "can't be loaded as a learner" in str(error)
            refused += 1
    assert refused > 60


def edits_of(data):
    """The file with each number of its state, and each array, made wrong in several ways."""
    arrays = dict(np.load(io.BytesIO(data)))
    for name, array in arrays.items():
        yield {other: one for other, one in arrays.items() if other != name}
        yield arrays | {name: array[1:]}
        for value in (-1, 0, 2**31 - 1, 1e300, math.nan):
            if array.dtype == float or abs(value) < 2**31:
                yield arrays | {name: np.full(array.shape, value).astype(array.dtype)}
    state = json.loads(arrays["header"].tobytes())["state"]
    wrong = (-1, 0, 10**6, 2**63 - 1, 1e300, math.nan, None)
    for path, numbers in state.items():
        for name, value in itertools.product(numbers, wrong):
            yield with_header(arrays, state=state | {path: numbers | {name: value}})


def with_header(arrays, **changes):
    header = json.dumps(json.loads(arrays["header"].tobytes()) | changes)
    return arrays | {"header": np.frombuffer(header.encode(), np.uint8)}


def load_arrays(arrays):
    np.savez(stream := io.BytesIO(), **arrays)
    return xcs.Learner.load(stream)


@pytest.mark.parametrize("n_slots", [32, 33])
def test_a_file_may_fill_the_slots_but_not_the_blank_behind_them(n_slots):
    arrays = dict(np.load(io.BytesIO(saved(small_learner()))))
    state = json.loads(arrays["header"].tobytes())["state"]
    used = len(arrays["conditions"])
    for name in (*RULE.names, "conditions", "born", "origin"):
        size = n_slots if name not in ("born", "origin") else min(n_slots, 32)
        more = np.zeros((size - used, *arrays[name].shape[1:]), arrays[name].dtype)
        arrays[name] = np.concatenate([arrays[name], more])
    arrays["generation"][used:] = FREE
    arrays["free_slots"] = np.flatnonzero(arrays["generation"] == FREE).astype(np.uint32)
    state["agent.population"] |= {"n_slots": n_slots, "n_free": len(arrays["free_slots"])}
    if n_slots == 32:
        assert load_arrays(with_header(arrays, state=state)).digest() == small_learner().digest()
    else:
        with pytest.raises(ValueError, match="its slots are damaged"):
            load_arrays(with_header(arrays, state=state))


@pytest.mark.parametrize("loader", ["load_populating", "load_for"])
def test_a_vain_wait_for_the_compiler_is_not_blamed_on_the_file(monkeypatch, loader):
    def wait(*arguments, **keywords):
        raise TimeoutError("still compiling")

    monkeypatch.setattr(compilation, loader, wait)
    with pytest.raises(TimeoutError, match="still compiling"):
        xcs.Learner.load(SAMPLE)


@pytest.mark.bounds
@pytest.mark.filterwarnings("error")
@pytest.mark.usefixtures("no_hang")
def test_an_edited_file_is_refused_or_learns_on():
    for arrays in edits_of(saved(small_learner())):
        try:
            learner = load_arrays(arrays)
        except ValueError as error:
            assert "can't be loaded as a learner" in str(error)
            continue
        rules = learner.train(60).rules()
        assert rules["numerosity"].sum() <= 30
        assert np.isfinite([rules["prediction"], rules["fitness"]]).all()
        assert learner.curves()["problems"][-1] == learner.problems


@pytest.mark.bounds
@pytest.mark.filterwarnings("error")
def test_edited_evidence_is_refused_or_learns_on():
    learner = xcs.Learner("mux6", "xcs_evidence", population_size=60).train(1500)
    arrays, refused = dict(np.load(io.BytesIO(saved(learner)))), 0
    parts = [("cells", np.s_[:, 0]), ("cells", np.s_[:, 1])]
    parts += [(name, np.s_[:]) for name in arrays if name.startswith("tally_")]
    for (name, part), value in itertools.product(parts, (-1, 0, 1, 7, 2**40, 3e38, math.nan)):
        edited = arrays[name].copy()
        if edited.dtype.kind == "i" and isinstance(value, float):
            continue
        edited[part] = value
        try:
            loaded = load_arrays(arrays | {name: edited}).train(1500)
        except ValueError as error:
            assert "its tallies are damaged" in str(error)
            refused += 1
            continue
        assert_same_learners(xcs.Learner.load(io.BytesIO(saved(loaded))), loaded)
    assert refused > 15


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 4}, "from a later xcslab"),
        ({"seed": "seven"}, "seed"),
        ({"parameters": {"beta": 7}}, "beta: must be"),
        ({"parameters": {"new_option": 1}}, "new_option"),
        ({"environment": {"kind": "mux", "bits": 37}}, "damaged"),
        ({"environment": {"kind": "maze", "rows": ["TFT"]}}, "rows"),
    ],
)
def test_a_header_that_does_not_fit(change, message):
    arrays = dict(np.load(io.BytesIO(saved(small_learner()))))
    with pytest.raises(ValueError, match=message):
        load_arrays(with_header(arrays, **change))


def test_a_learner_from_another_version_of_the_results_loads_with_a_warning():
    arrays = dict(np.load(io.BytesIO(saved(small_learner()))))
    with pytest.warns(UserWarning, match="saved by version 0 of the engine's results") as caught:
        assert load_arrays(with_header(arrays, results_version=0)).problems == 120
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("p_random_per", "problem"),
        ("p_random_internal", 0.5),
        ("mutation", "specialize"),
    ],
)
def test_a_learner_that_used_an_option_that_is_gone_opens_with_a_warning(name, value):
    arrays = dict(np.load(SAMPLE))
    parameters = json.loads(arrays["header"].tobytes())["parameters"]
    assert name in parameters
    with pytest.warns(UserWarning, match=f"{name}={value} was stored"):
        learner = load_arrays(with_header(arrays, parameters=parameters | {name: value}))
    assert learner.digest() == xcs.Learner.load(SAMPLE).digest()


def test_a_curve_that_a_saved_learner_lacks_begins_where_it_goes_on():
    arrays = dict(np.load(io.BytesIO(saved(small_learner()))))
    curves = load_arrays(arrays | {"curves": arrays["curves"][:, :-1]}).train(80).curves()
    whole = small_learner().train(80).curves()
    whole["capped_problems"] = [math.nan, math.nan, *whole["capped_problems"][2:]]
    assert_same_columns(curves, whole)


def test_pickled_parameters_lose_an_option_that_is_gone():
    vars(old := xcs.Parameters(beta=0.5))["p_random_per"] = "step"
    assert vars(pickle.loads(pickle.dumps(old))) == vars(xcs.Parameters(beta=0.5))


def test_the_first_format_still_loads():
    learner = xcs.Learner.load(SAMPLE)
    assert (learner.problems, learner.seed, learner.environment.name) == (120, 7, "woods101")
    assert learner.digest() == "dfbabc5bd28ca2cb"
    assert learner.train(100).summary()["microclassifiers"] == 30


def test_the_declared_defaults_are_those_of_the_first_release():
    """Identities leave them out, so a changed one would give an old name to a new trial."""
    assert xcs.Learner.load(SAMPLE).parameters == small_learner().parameters
    assert xcs.Parameters().identity(xcs.environment("maze4")) == {}
    named = ("population_size", "memory_bits", "theta_mna")  # the sample doesn't show these
    assert [getattr(xcs.Parameters(), name) for name in named] == [800, 0, None]


def test_the_identities_of_environments():
    assert xcs.environment("mux6").identity() == {"kind": "mux"}
    assert xcs.environment("parity", bits=5.0, action_noise=0).identity() == {
        "kind": "parity",
        "bits": 5,
    }
    rows = ("TTTTTTT", "T.....T", "T.T.T.T", "T.TFT.T", "TTTTTTT")
    assert xcs.environment("woods101", max_steps=100).identity() == {"kind": "maze", "rows": rows}


def test_results_change_only_with_their_version():
    """If a change to the engine fails this, raise `RESULTS_VERSION` and pin the new digests."""
    maze = xcs.environment("woods101", max_steps=20, action_noise=0.1)
    digests = [
        learner_in("mux11", population_size=300).train(3000).digest(),
        learner_in("mux37", selection="tournament", crossover="uniform").train(1000).digest(),
        learner_in(maze, memory_bits=1, specify=True, trace_decay=0.5).train(500).digest(),
    ]
    assert (xcs.RESULTS_VERSION, digests) == (
        1,
        ["10fae6754abe9245", "32baf5f1bb82153b", "d9f0afe5a8e41c63"],
    )
