"""The cache of machine code, and what is imported when."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numba
import pytest

import xcs
from xcs.installation import version
from xcs.kernel.compiler import cache, jit
from xcs.kernel.compiler.cache import cache_folder, file_name
from xcs.kernel.rules.rule import RULE
from xcs.own_operators.read_only import RuleView
from xcs.state import compilation, compilers

PACKAGE = Path(xcs.__file__).parent


@pytest.fixture
def package(tmp_path):
    """A copy of the package, newer than the original, which a process in its folder imports."""
    unwanted = shutil.ignore_patterns("__pycache__")
    shutil.copytree(PACKAGE.parent / "conf", tmp_path / "conf", ignore=unwanted)
    return shutil.copytree(PACKAGE, tmp_path / "xcs", ignore=unwanted, copy_function=shutil.copy)


def output(folder, script, **variables):
    (folder / "script.py").write_text(script)
    done = subprocess.run(
        [sys.executable, "script.py"],
        cwd=folder,
        env=os.environ | variables,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.split()


def test_names_and_presets_need_neither_numpy_nor_numba(tmp_path):
    script = """
import sys, xcs, xcs.presets
env = xcs.environment("maze7")
xcs.presets.resolve("xcsmh", env, {"beta": 0.1}).identity(env), env.identity(), env.n_bits
print(*{"numpy", "numba", "xcs"} & set(sys.modules))
"""
    assert output(tmp_path, script) == ["xcs"]


def test_a_second_process_compiles_nothing_wherever_the_package_is(package):
    xcs.compile()
    script = """
import numba.core.event, xcs
with numba.core.event.install_recorder("numba:compile") as compilations:
    for env in ("mux6", "woods101"):
        learner = xcs.Learner(env, initial_population="random").train(60)
        learner.predict(learner.sample_inputs(2)), learner.evaluate(), learner.curves()
        learner.trace(), learner.subset([0])
print(xcs.__file__, len(compilations.buffer))
"""
    assert output(package.parent, script) == [str(package / "__init__.py"), "0"]


def test_an_edit_to_a_called_function_is_not_answered_from_the_cache(package, tmp_path):
    """Numba's own cache would miss this, since the edit is in another file than the caller."""
    script = """
from xcs.kernel import added
from xcs.kernel.compiler import jit
@jit.entry
def answer():
    return added.value()
print(answer())
"""
    for value in ("1", "2"):
        source = (
            f"from xcs.kernel.compiler.jit import jit\n@jit\ndef value():\n    return {value}\n"
        )
        (package / "kernel" / "added.py").write_text(source)
        cache = {"XCSLAB_CACHE_DIR": str(tmp_path / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
        assert output(tmp_path, script, **cache) == [value]
    assert len(list(tmp_path.glob("cache/kernel/*/*.code"))) == 2


def test_a_damaged_or_deleted_file_is_compiled_again(tmp_path, monkeypatch):
    def answer():
        return 42

    def is_compiled_anew():
        compiled = jit.entry(answer)
        assert compiled() == 42
        return bool(compiled.stats.cache_misses)

    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path / "cache")
    assert [is_compiled_anew(), is_compiled_anew()] == [True, False]
    (file,) = (tmp_path / "cache").iterdir()
    whole = file.read_bytes()
    for damaged in (b"", whole[:-1], whole[:200] + bytes(8) + whole[208:]):
        file.write_bytes(damaged)
        assert [is_compiled_anew(), is_compiled_anew()] == [True, False]
    shutil.rmtree(file.parent)
    assert [is_compiled_anew(), is_compiled_anew()] == [True, False]


def test_a_users_fastmath_does_not_reach_the_kernel():
    @jit.inline
    def rounding_error(large, small):
        return (large + small) - large

    numba.njit(fastmath=True)(lambda large, small: rounding_error(large, small))(1e20, 1.0)
    assert numba.njit(lambda large, small: rounding_error(large, small))(1e20, 1.0) == 0.0


@pytest.mark.filterwarnings("error")
def test_a_part_that_a_users_operator_called_first_is_compiled_without_a_warning():
    @jit.inline
    def fitness_of(rule):
        return rule.fitness

    record = numba.from_dtype(RULE)
    for kind in (RuleView(record, (), None), record):
        numba.njit(numba.float64(kind), no_cpython_wrapper=True)(lambda rule: fitness_of(rule))


def kernel_sources():
    """The kernel's files, and all that they import when they run."""
    found = list(PACKAGE.glob("kernel/**/*.py"))
    for path in found:
        for module, names in re.findall(r"^from xcs(\S*) import (.*)", path.read_text(), re.M):
            for name in [module, *(f"{module}.{name}" for name in names.split(", "))]:
                imported = PACKAGE / f"{name.strip('.').replace('.', '/')}.py"
                if imported.exists() and imported not in found:
                    found.append(imported)
    sources = {path.relative_to(PACKAGE) for path in found}
    # Nothing of these two goes into the machine code.
    return {path for path in sources if path.parts[0] not in ("installation", "user_code")}


@pytest.fixture
def folder_now(package, tmp_path, monkeypatch):
    """Gives the cache folder that a new process would use for the copy."""

    def folder():
        version.source_hash.cache_clear()
        return cache_folder.__wrapped__()

    monkeypatch.setattr(version, "_PACKAGE", package)
    monkeypatch.setenv("XCSLAB_CACHE_DIR", str(tmp_path / "cache"))
    yield folder
    version.source_hash.cache_clear()


def test_each_kernel_file_and_the_bounds_check_name_the_cache(package, folder_now, monkeypatch):
    folders = [folder_now()]
    assert Path("settings/declare.py") in kernel_sources()
    for path in kernel_sources():
        with (package / path).open("a") as file:
            file.write("\n")
        folders.append(folder_now())
    monkeypatch.setattr(numba.config, "BOUNDSCHECK", not numba.config.BOUNDSCHECK)
    folders.append(folder_now())
    assert len(set(folders)) == len(folders)


def test_a_cache_that_cannot_be_written_gives_way(folder_now, tmp_path, monkeypatch, capsys):
    (tmp_path / "cache").write_text("a file in the way")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert folder_now().is_dir()
    assert "set XCSLAB_CACHE_DIR" in capsys.readouterr().err


def test_of_several_who_find_no_machine_code_one_compiles(tmp_path, monkeypatch, capsys):
    shared = []

    def share(names, make, is_made, cache):
        shared.append(names)
        time.sleep(0.1)
        for name in names:
            (tmp_path / file_name(name)).touch()

    xcs.compile(everything=False)
    monkeypatch.setattr(compilation, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(compilation, "_loaded", set())
    monkeypatch.setattr(compilers, "share", share)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: xcs.compile(everything=False), range(4)))
    assert len(shared) == 1
    assert capsys.readouterr().err.count("Compiling") == 1


def test_a_processor_with_other_features_does_not_count_as_compiled_for(tmp_path):
    script = "from xcs.kernel.compiler.cache import file_name; print(file_name('kernel'))"
    kinds = [{}, {"NUMBA_CPU_FEATURES": "+sse2"}, {"NUMBA_CPU_NAME": "generic"}]
    assert len({output(tmp_path, script, **kind)[0] for kind in kinds}) == 3


def test_a_learner_loads_only_the_mechanisms_that_it_uses(tmp_path):
    xcs.compile()
    script = """
import xcs
from xcs.state.compilation import _functions
loaded = lambda: {one for one in _functions().values() if one.overloads}
xcs.compile(everything=False)
lake = xcs.environment("gymnasium", id="FrozenLake-v1")
cases = ("mux6", "xcs"), ("woods1", "xcs"), (lake, "xcs"), ("mux6", "ucs"), ("mux6", "zcs")
for env, algorithm in cases:
    before = loaded()
    xcs.Learner(env, algorithm).train(60).evaluate()
    print(",".join(sorted(one.__name__ for one in loaded() - before)))
"""
    assert output(tmp_path, script) == [
        "count_right",
        "walk",
        "sense",
        "revise,update_match_set",
        "add_initial_rules,after_acting,after_inheriting,at_birth,remove_rules,restore",
    ]


def test_a_mechanism_that_was_not_loaded_is_an_error_and_no_crash(monkeypatch):
    learner = xcs.Learner("mux6", "ucs")
    (needed,) = (one for one in compilation.mechanisms() if one.name.endswith("update_match_set"))
    monkeypatch.setattr(needed.address, "value", 0)
    with pytest.raises(AssertionError, match="update_match_set was called"):
        learner.train(2)
