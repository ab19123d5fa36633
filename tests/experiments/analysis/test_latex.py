"""Every LaTeX file compiles as it is, and fits the text of `article`."""

import random
import re
import subprocess

import pandas as pd
import pytest

from experiments.analysis.statistics.intervals import Estimate
from experiments.analysis.tables import formats, latex
from tests.support.made_up_results import run
from tests.support.papers import replicate
from tests.support.programs import program
from tests.support.small_tables import write_tables

AWKWARD = r"$\nosuch{x$ 50% #1 a_b ~^ \input{absent} | -- [1]* é β 迷路 <W&M> " + "W" * 60
FOLDS = "env=csv env.fold=range(5) seeds=2 problems=200"
SWEEPS = {
    "grid": "algorithm.beta=0.05,0.5 algorithm.population_size=200,400 problems=300 seeds=5",
    "mazes": "algorithm=xcs,xcsm,xcsmh,xcsmt env=woods101,maze7 problems=100 seeds=2",
    "classes": f"{FOLDS} env.path=kinds.csv env.target=kind algorithm=xcs,ucs",
    "numbers": f"{FOLDS} env.path=sizes.csv env.target=size algorithm=xcsf",
}


def compiled(path):
    """What pdfLaTeX says, once it has set a file without an error or an overfull box."""
    command = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", path.name]
    done = subprocess.run(command, cwd=path.parent, capture_output=True, errors="replace")
    assert done.returncode == 0, done.stdout
    assert not re.findall("Overfull.*|Float too large.*", done.stdout), path
    return done.stdout


def fit_a_paper(folder, texts, points=(10, 12)):
    """A table that needs no longtable also fits with booktabs alone."""
    assert texts and not any(re.search(r"\\(resizebox|scalebox|tiny)", text) for text in texts)
    for number, text in enumerate(texts):
        (folder / f"{number}.tex").write_text(text, "ascii")
    is_long = any(r"\begin{longtable}" in text for text in texts)
    preamble = r"\usepackage{booktabs,longtable}" if is_long else r"\usepackage{booktabs}"
    inputs = "".join(rf"\input{{{number}}}" + "\n" for number in range(len(texts)))
    for size in points:
        start = rf"\documentclass[{size}pt]{{article}}{preamble}\begin{{document}}"
        (folder / "paper.tex").write_text(rf"{start}{inputs} The end.\end{{document}}")
        compiled(folder / "paper.tex")


@pytest.mark.parametrize("shape", SWEEPS)
def test_all_that_is_written_for_a_sweep_fits(shape, tmp_path, xcslab, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_tables(tmp_path)
    folder = run(tmp_path / "out", SWEEPS[shape])
    label = ["--label", {"grid": "beta=0.5", "numbers": "xcsf"}.get(shape, "xcs") + f"={AWKWARD}"]
    xcslab("report", folder, *label)
    texts = [path.read_text() for path in (folder / "report").glob("*.tex")]
    if shape != "numbers":
        texts.append(xcslab("compare", folder, "--latex", *label).out)
    if shape == "mazes":
        texts.append(xcslab("rank", folder, "--latex", *label).out)
    fit_a_paper(tmp_path, texts)
    compiled(folder / "report/methods.tex")


def test_the_tables_of_a_replication_fit(tmp_path):
    assert replicate("wilson1995", tmp_path / "o", "seeds=2", "variant=mux6,mux11,table") == 0
    fit_a_paper(tmp_path, [path.read_text() for path in tmp_path.glob("o/**/*.tex")])


def any_table(draw):
    def text():
        letters = draw.choice(["abcdefghij", "WM@%", "il.,", "0123456789", AWKWARD, "a_b=/"])
        size = draw.choice([2, 8, 50])
        words = ("".join(draw.choices(letters, k=draw.randint(1, size))) for _ in range(3))
        return " ".join(list(words)[: draw.randint(1, 3)])

    def estimate():
        return Estimate(*(draw.gauss(0, 1e5) for _ in range(3)))

    rows = range(draw.choice([0, 1, 5, 40]))
    kinds = draw.choices([text, estimate, draw.random, lambda: 7], k=draw.randint(1, 14))
    return pd.DataFrame({f"{text()}{n}": [kind() for _ in rows] for n, kind in enumerate(kinds)})


def test_any_table_fits(tmp_path):
    draw = random.Random(0)
    fit_a_paper(tmp_path, [formats.as_latex(any_table(draw)) for _ in range(40)])


def test_a_wide_table_loses_nothing_and_each_part_names_its_rows(tmp_path):
    numbers = {f"m{n}": [1000 + n, 2000 + n] for n in range(30)}
    text = formats.as_latex(pd.DataFrame({"place": [1, 2], "name": ["one", "two"], **numbers}))
    assert text.count("1 & one &") == text.count(r"\toprule") > 1
    assert all(text.count(f"{n:,}") == 1 for pair in numbers.values() for n in pair)
    (tmp_path / "alone.tex").write_text(text)
    assert "(1 page" in compiled(tmp_path / "alone.tex").replace("\n", "")


def test_any_character_compiles_and_is_no_wider_than_was_reckoned(tmp_path):
    characters = [chr(code) for code in range(0x2300)]
    printable = [one for one in characters if "U+" not in latex.escaped(one)] + ["迷"]
    tables = [latex.table(["a", "b"], [[one * 90, one * 90]], [True, False]) for one in printable]
    prose = latex.prose([f"a{one}b" for one in characters] + [AWKWARD * 9, "/a_long/path" * 30])
    fit_a_paper(tmp_path, [*tables, prose], points=[12])
    assert latex.escaped("a_b $5 é β") == r"a\_b \$5 \'e \ensuremath{\beta}"
