import itertools
import json

import pytest
import yaml

from experiments import generate
from experiments.errors import Refused
from experiments.sweep import config_groups, limits
from experiments.sweep.composer import Composer
from tests.support.sweeps import composer
from xcs.installation.files import CONF
from xcs.mazes.published import PUBLISHED

GLOBAL = "# @package _global_\n"
PAPER = """\
seeds: 2
algorithm: {beta: 0.3, gamma: 0.5, population_size: 123}
sweep: problems=1000 algorithm.mu=0.1
variants:
  one: env=mux6,parity3
  two: [env=woods1, "algorithm.beta=0.1,0.2", seeds=3, problems=500]
notes: {claim: any}
"""


@pytest.fixture
def own(tmp_path):
    def compose(line, **files):
        for name, text in files.items():
            path = tmp_path / f"{name.replace('_', '/')}.yaml"
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return Composer(tmp_path).sweep(line.split())

    return compose


def rows(sweep, *keys):
    return [(*(one.settings[key] for key in keys), len(seeds)) for one, seeds in sweep.plan]


def test_generated_files_are_up_to_date():
    texts = generate.files()
    stale = [p for p in texts if not p.exists() or p.read_text("utf-8") != texts[p]]
    assert not stale, "run `make generate`"


@pytest.mark.parametrize("name", config_groups.options("experiment"))
def test_every_packaged_experiment_composes(name):
    # Hydra takes most of a minute over every maze with every system.
    fewer = ["env=woods1"] * (name == "maze_collection")
    assert composer.sweep([f"experiment={name}", *fewer]).plan


def test_the_maze_collection_has_every_published_maze():
    file = CONF / "experiment/maze_collection.yaml"
    overrides = dict(word.split("=") for word in yaml.safe_load(file.read_bytes())["sweep"])
    assert sorted(overrides["env"].split(",")) == sorted(PUBLISHED)


def test_the_demo():
    sweep = composer.sweep(["experiment=demo"])
    expected = [(name, "woods101", 10) for name in ("xcs", "xcsm", "xcsmh")]
    assert (rows(sweep, "algorithm", "env"), sweep.executor.kind) == (expected, "ray")


def test_variants_beat_the_sweep_which_beats_the_file(own):
    sweep = own("experiment=paper", experiment_paper=GLOBAL + PAPER)
    assert rows(sweep, "variant", "env", "algorithm.beta", "problems") == [
        ("one", "mux6", 0.3, 1000, 2),
        ("one", "parity3", 0.3, 1000, 2),
        ("two", "woods1", 0.1, 500, 3),
        ("two", "woods1", 0.2, 500, 3),
    ]
    assert {one.settings["algorithm.population_size"] for one, _ in sweep.plan} == {123}
    assert sweep.variants["two"] == [one.id for one, _ in sweep.plan[2:]]
    assert (str(sweep.output), sweep.config["notes"]) == ("results/paper", {"claim": "any"})


def test_the_command_line_beats_the_experiment(own):
    line = "experiment=paper variant=two algorithm.beta=0.9 seeds=1 ~algorithm.gamma"
    sweep = own(line, experiment_paper=GLOBAL + PAPER)
    assert rows(sweep, "algorithm.beta", "algorithm.gamma") == [(0.9, 0.71, 1)]


def test_a_files_idle_value_is_pointed_out(own):
    sweep = own("experiment=paper variant=one", experiment_paper=GLOBAL + PAPER)
    assert [note.split()[0] for note in sweep.notes] == ["algorithm.gamma"]


def test_variants_that_coincide_run_once_with_the_seeds_of_both(own):
    sweep = own("experiment=e", experiment_e=GLOBAL + "variants: {a: seeds=2, b: 'seeds=[1,5]'}")
    assert [list(seeds) for _, seeds in sweep.plan] == [[0, 1, 5]]
    assert sweep.variants["a"] == sweep.variants["b"]


def test_hydras_own_way_to_write_a_grid(own):
    text = GLOBAL + "hydra: {sweeper: {params: {algorithm.beta: '0.1,0.2'}}}"
    assert rows(own("experiment=e", experiment_e=text), "algorithm.beta") == [(0.1, 1), (0.2, 1)]


def test_own_algorithms_and_environments(own):
    sweep = own(
        "algorithm=glob(sl*) env=noisy",
        algorithm_slow="defaults: [xcs1995]\nbeta: 0.05",
        env_noisy="name: mux11\naction_noise: 0.1",
    )
    keys = ("algorithm", "algorithm.beta", "algorithm.ga_niche", "env.bits", "env.action_noise")
    assert rows(sweep, *keys) == [("slow", 0.05, "match_set", 11, 0.1, 1)]


def test_own_files_win_over_packaged_ones_but_for_the_root(own):
    sweep = own("experiment=demo", experiment_demo=GLOBAL + "seeds: 4", config="other: program")
    assert rows(sweep, "env") == [("mux6", 4)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-8"])
def test_a_file_saved_on_windows(own, encoding):
    text = (GLOBAL + "seeds: 4\n").replace("\n", "\r\n").encode(encoding)
    assert rows(own("experiment=e", experiment_e=text), "env") == [("mux6", 4)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"\xff\xfe#\0", "can't compose experiment=e"),
        ("- a list", "can't compose experiment=e"),
        (GLOBAL + "seeds: [1", "e.yaml.*line 2"),
        (GLOBAL + "env: mux11", "sweep: env=mux11"),
        (GLOBAL + "algorithm: {betta: 1}", "did you mean algorithm.beta"),
        (GLOBAL + "algorithm: {beta: 7}", "algorithm.beta: must be"),
        (GLOBAL + "defaults: [override /env: maze77]", "did you mean maze7"),
        (GLOBAL + "defaults: [override /env: Taxi-v4]", "write env=gymnasium env.id=Taxi-v4"),
        (GLOBAL + "sweep: {env: mux6}", "sweep: must be overrides"),
        (GLOBAL + "variants: [a]", "variants: must give each name"),
        (GLOBAL + "variants: {a: output=x, b: output=y}", "output: takes one value"),
        (GLOBAL + "hydra: {run: {dir: x}}", "hydra.run.dir"),
    ],
)
def test_a_bad_file_is_refused(own, text, message):
    with pytest.raises(Refused, match=message):
        own("experiment=e", experiment_e=text)


def test_a_missing_config_dir_is_refused(tmp_path):
    with pytest.raises(Refused, match="is no folder"):
        Composer(tmp_path / "nowhere")


LAKE = """\
name: gymnasium
id: FrozenLake-v1
arguments: {map_name: 8x8, is_slippery: false}
"""


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("env=lake env.arguments={is_slippery:true}", [(True, "8x8")]),
        (
            "env=lake env.arguments={map_name:'4x4'},{map_name:'8x8'}",
            [(False, "4x4"), (False, "8x8")],
        ),
        ("experiment=e env.arguments={is_slippery:true}", [(True, "4x4")]),
        ("env=lake ~env.arguments", [()]),
    ],
)
def test_dicts_are_merged_and_swept(own, line, expected):
    sweep = own(line, env_lake=LAKE, experiment_e="sweep: env=lake env.arguments={map_name:4x4}")
    found = [json.loads(arguments) for arguments, _ in rows(sweep, "env.arguments")]
    assert [tuple(one.values()) for one in found] == expected


@pytest.mark.parametrize(
    ("key", "typed", "expected"),
    [
        ("algorithm.beta", "sort(range(0.1,0.4,0.1),reverse=true)", [0.3, 0.2, 0.1]),
        ("algorithm.beta", "sort(sweep=range(0.4,0.1,-0.1))", [0.2, 0.3, 0.4]),
        ("algorithm.theta_sub", "sort(range(1,10,4),reverse=true)", [9, 5, 1]),
        ("algorithm.theta_sub", "sort(3,1,2)", [1, 2, 3]),
    ],
)
def test_sorting_keeps_the_values(own, key, typed, expected):
    assert [value for value, _ in rows(own(f"{key}={typed}"), key)] == expected


def multiplied(kind):
    lines = ["notes:", "  a0: &a0 {x: 1}"]
    for level in range(1, 10):
        copies = ",".join([f"*a{level - 1}"] * 9)
        lines.append(f"  a{level}: &a{level} {kind.replace('_', copies)}")
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (multiplied("[_]"), r"line \d+: its aliases copy over 10,000 values"),
        (multiplied("{<<: [_]}"), r"line \d+: its aliases copy over 10,000 values"),
        ("notes: &a {x: *a}", r"line 1: the alias \*a lies within its own anchor"),
        ("notes: " + "[" * 200 + "]" * 200, "line 1: is nested over 32 levels"),
        ("a: &a " + "[" * 30 + "]" * 30 + "\nb: [[[[*a]]]]", "line 2: is nested over 32 levels"),
        ("defaults: [e]", "names itself in its `defaults`"),
    ],
)
def test_a_file_that_would_expand_for_ever_is_refused_by_name(own, no_hang, text, message):
    with pytest.raises(Refused, match=rf"experiment/e\.yaml.*{message}"):
        own("experiment=e", experiment_e=text)
    assert own("env=mux6").plan  # which doesn't read that file


def test_interpolations_cant_multiply_either(own, no_hang):
    keys = [f"algorithm.own.a{level}" for level in range(10)]
    line = " ".join(f"{key}=" + f"${{{before}}}" * 9 for before, key in itertools.pairwise(keys))
    with pytest.raises(Refused, match="its interpolations copy over 10,000 values"):
        own(f"{keys[0]}=1 {line}")


def test_a_hydra_whose_reading_goes_unchecked_is_an_error():
    with pytest.raises(RuntimeError, match="no file was checked"), limits.checking():
        pass


def test_a_users_environment_can_build_on_a_packaged_one(tmp_path):
    (tmp_path / "env").mkdir()
    (tmp_path / "env/slippery.yaml").write_text("defaults: [maze7]\naction_noise: 0.2\n")
    (tmp_path / "env/maze5.yaml").write_text("name: maze4\n")
    plan = Composer(tmp_path).sweep(["env=slippery,maze5"]).plan
    envs = [one.spec["environment"] for one, _ in plan]
    assert [(env["label"], env["action_noise"]) for env in envs] == [("maze7", 0.2), ("maze4", 0)]
