import re

import numpy as np
import pytest

import xcs
from experiments.analysis import load
from tests.support.papers import claims, own_paper, replicate
from tests.support.paths import DOCS
from xcs.goals import checks

VARIANTS = {
    "mux": "env=mux6 problems=2000 algorithm.population_size=20,400",
    "maze": "env=woods1 problems=200",
}
VISITS = {"cell": [0, 0], "problems": 10}
CLAIM = {"claim": "c", "of": "maze", "measure": "performance", "at_most": 2}


def test_the_example_in_the_docs(tmp_path):
    example = re.search(
        r"```yaml \S+\n(.*?)```", (DOCS / "how-to/own-paper.md").read_text("utf-8"), re.S
    )[1]
    (tmp_path / "experiment").mkdir()
    (tmp_path / "experiment/tournament.yaml").write_text(example)
    assert replicate("tournament", tmp_path / "out", "--config-dir", tmp_path) == 0
    assert claims(tmp_path / "out")["Tournament selection ends at 100%"]["verdict"] == "replicated"
    assert (tmp_path / "out/report/figure-1.pdf").exists()


def test_measures_agree_with_learners_trained_by_hand(tmp_path):
    measures = {
        "at": {"measure": "macroclassifiers", "at": 500},
        "peak": {"measure": "peak", "curve": "macroclassifiers"},
        "ratio": {"measure": "macroclassifiers", "over": {"at": 500}},
        "reach": {"measure": "problems_to_reach", "level": 0.9},
        "condensed": {"measure": "condensed", "level": 0},
        "dropped": {"measure": "condensed", "level": 2},
        "needed": {"measure": "exploration_needed", "level": 0.9, "of": "budgets"},
    }
    notes = [{"claim": k, "of": "one", "at_least": 0} | more for k, more in measures.items()]
    variants = {
        "one": "problems=4000 algorithm.condense_from=2000",
        "budgets": "problems=100,1000,4000",
    }
    assert own_paper(tmp_path, {"claims": notes}, sweep="env=mux6", variants=variants) == 0

    def needed(seed):
        learners = (xcs.Learner("mux6", seed=seed).train(n) for n in (100, 1000, 4000))
        first = next(one for one in learners if one.evaluate()["test_accuracy"] >= 0.9)
        return first.problems - first.summary()["exploit_problems"]

    def held(run):
        """The first look at which 0.9 is the mean since a look 1,000 exploit problems ago."""
        totals = np.transpose([run["exploit_problems"], run["performance_total"]])
        at = {0: (0, 0)} | {n: totals[n // 50 - 1] for n in checks(4000)}
        for now, (count, total) in at.items():
            earlier = [marks for marks in at.values() if marks[0] <= count - 1000]
            if earlier and total - earlier[-1][1] >= 0.9 * (count - earlier[-1][0]):
                return now
        return np.inf

    runs = [xcs.Learner("mux6", seed=s, condense_from=2000).train(4000).curves() for s in range(6)]
    sizes = np.array([run["macroclassifiers"] for run in runs])
    assert {name: float(row["measured"]) for name, row in claims(tmp_path / "out").items()} == {
        "at": pytest.approx(sizes[:, 9].mean()),
        "peak": pytest.approx(sizes.mean(axis=0).max()),
        "ratio": pytest.approx(sizes[:, -1].mean() / sizes[:, 9].mean()),
        "reach": np.median([held(run) for run in runs]),
        "condensed": pytest.approx(1 - (sizes[:, -1] / sizes[:, 39]).mean()),
        "dropped": 0,
        "needed": pytest.approx(np.mean([needed(seed) for seed in range(6)])),
    }


def test_verdicts_are_results_and_text_stays_text(tmp_path, capsys):
    hostile = "=1+1 <script>x</script> | [a](b) $x^$"
    small = {"of": "mux algorithm.population_size=20", "measure": "performance"}
    notes = {
        "title": hostile,
        "claims": [
            small | {"claim": hostile, "at_least": 0.98, "settings": "fitted"},
            small
            | {
                "claim": "large",
                "over": {"of": "mux algorithm.population_size=400"},
                "at_most": 1,
                "statistic": "median",
            },
            CLAIM,
        ],
        "figures": [{"caption": hostile, "of": {hostile: small["of"]}}],
    }
    assert own_paper(tmp_path, notes, "variant=mux", variants=VARIANTS) == 0
    first, second = claims(tmp_path / "out").values()
    assert " ".join(first) == "claim published measured low high verdict settings seeds level"
    assert first["claim"] == "'" + hostile
    assert (first["verdict"], first["settings"]) == ("not replicated", "fitted")
    assert (second["verdict"], second["settings"]) == ("replicated", "published")
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert "&lt;script&gt;" in page and page.count("<script>") == 1  # the page's own
    assert r"\<script>x\</script> \| [a\](b)" in (tmp_path / "out/claims.md").read_text("utf-8")
    printed = capsys.readouterr()
    assert "2 claims: 1 replicated, 1 not replicated, 0 inconclusive." in printed.out
    assert "leaves out 1 claim." in printed.err


def test_own_experiments_never_count_as_the_papers_claims(tmp_path, capsys):
    ours = [CLAIM | {"claim": "true", "at_most": 1e6}, CLAIM | {"claim": "false", "at_most": 0.5}]
    notes = {"claims": [CLAIM | {"at_most": 1e6}], "own_experiments": ours}
    assert own_paper(tmp_path, notes, "variant=maze", variants=VARIANTS) == 0
    assert list(claims(tmp_path / "out")) == ["c"]
    rows = claims(tmp_path / "out", "own_experiments")
    assert [row["verdict"] for row in rows.values()] == ["confirmed", "refuted"]
    printed = capsys.readouterr().out
    assert "1 claim: 1 replicated, 0 not replicated, 0 inconclusive." in printed
    assert "2 experiments: 1 confirmed, 1 refuted, 0 inconclusive." in printed


def test_a_censored_time_lies_between_the_budget_and_infinity(tmp_path):
    bounds = {"huge": {"at_least": 10**9}, "known": {"at_least": 400}, "small": {"at_most": 400}}
    measures = [
        {"measure": "problems_to_reach", "level": 0.99},
        {"measure": "problems_to_solve"},
        {"measure": "problems_to_solve", "statistic": "mean"},
    ]
    notes = [
        {"claim": f"{k} {n}"} | v | m for n, m in enumerate(measures) for k, v in bounds.items()
    ]
    assert own_paper(tmp_path, {"claims": notes}, sweep="env=mux11 problems=500 seeds=30") == 0
    verdicts = [row["verdict"] for row in claims(tmp_path / "out").values()]
    assert verdicts == ["inconclusive", "replicated", "not replicated"] * 3


def test_a_claim_can_name_an_own_measure_and_a_return(tmp_path):
    (tmp_path / "mine.py").write_text("def seven(rules):\n    return 7\n")
    variants = {
        "mine": f"env=mux6 problems=100 algorithm.own_measure={tmp_path}/mine.py:seven",
        "lake": "env=gymnasium env.id=FrozenLake-v1 problems=20",
    }
    median = {"statistic": "median"}
    notes = {
        "claims": [
            {"claim": "own", "of": "mine", "measure": "seven", "at": 50, "about": 7} | median,
            {"claim": "return", "of": "lake", "measure": "policy_return", "at_most": 1} | median,
        ],
        "figures": [{"caption": "f", "of": "mine", "curves": ["seven"]}],
    }
    assert own_paper(tmp_path, notes, variants=variants) == 0
    assert [row["verdict"] for row in claims(tmp_path / "out").values()] == ["replicated"] * 2


def test_claims_on_budgets_in_steps_and_on_a_switch(tmp_path, capsys):
    variants = {
        "steps": "env=woods1 steps=9000",
        "switch": "env=mux6 env.switch_at=3000 env.switch_to={shuffle:1} problems=12000",
    }
    measures = {"steps_to_solve": "steps", "problems": "steps", "problems_to_recover": "switch"}
    each = {"statistic": "median", "at_least": 0}
    notes = {
        "claims": [each | {"claim": k, "measure": k, "of": of} for k, of in measures.items()]
        + [each | {"claim": "rules", "measure": "visits", "of": "steps"} | VISITS],
        "figures": [{"caption": "f", "of": "steps"}],
    }
    assert own_paper(tmp_path, notes, variants=variants) == 0
    groups = {one.settings["variant"]: one for one in load(tmp_path / "out").groups}
    for name, of in measures.items():
        found = claims(tmp_path / "out")[name]
        assert float(found["measured"]) == np.median(groups[of].values(name))

    for claim, message in (
        ({"measure": "problems_to_solve"}, "no problems_to_solve, but steps_to_solve"),
        ({"measure": "performance", "at": 50}, "at counts problems, not steps"),
        ({"measure": "problems_to_reach", "level": 2}, "problems_to_reach counts problems"),
    ):
        notes = {"claims": [each | {"claim": "c", "of": "steps"} | claim]}
        assert own_paper(tmp_path, notes, variants=variants) == 2
        assert message in " ".join(capsys.readouterr().err.split())


def test_other_steps_deviate_from_the_paper(tmp_path):
    notes = {"claims": [{"claim": "c", "measure": "performance", "at_least": 0}]}
    assert own_paper(tmp_path, notes, "steps=200", sweep="env=woods1 steps=100") == 0
    assert claims(tmp_path / "out")["c"]["settings"] == "deviates"


def test_few_seeds_decide_nothing_and_an_override_deviates(tmp_path, capsys):
    notes = {"claims": [CLAIM | {"at_most": 1e6}]}
    words = "seeds=4", "variant=maze", "algorithm.beta=0.3"
    assert own_paper(tmp_path, notes, *words, variants=VARIANTS) == 0
    row = claims(tmp_path / "out")["c"]
    assert (row["verdict"], row["settings"]) == ("inconclusive", "deviates")
    assert "a mean needs 5 seeds" in capsys.readouterr().err


@pytest.mark.parametrize("failing", [{3}, set(range(6))])
def test_failed_trials_leave_a_claim_inconclusive(tmp_path, monkeypatch, failing):
    evaluate = xcs.Learner.evaluate
    monkeypatch.setattr(
        xcs.Learner, "evaluate", lambda it: 1 / (it.seed not in failing) and evaluate(it)
    )
    notes = {
        "claims": [CLAIM | {"at_most": 1e6}, CLAIM | {"claim": "d", "measure": "mapped_moves"}],
        "figures": [{"caption": "f", "of": "maze", "show": "policy"}],
    }
    assert own_paper(tmp_path, notes, "variant=maze", variants=VARIANTS) == 1
    assert {row["verdict"] for row in claims(tmp_path / "out").values()} == {"inconclusive"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"at_mots": 2}, "at_mots: is no key; did you mean at_most?"),
        ({"measure": "perfomance"}, "did you mean performance?"),
        ({"of": "mase"}, "did you mean maze?"),
        (
            {"of": "mux"},
            "picks 2 configurations, not one; they differ in algorithm.population_size",
        ),
        ({"of": "maze algorithm=xcsm"}, "no configuration has maze algorithm=xcsm"),
        ({"of": 3}, "of: must be overrides"),
        ({"about": 1}, "needs one tolerance"),
        ({"within": 0.1}, "needs one tolerance"),
        ({"at_least": 3}, "at_least: is above at_most"),
        ({"at_most": float("nan")}, "at_most: must be a number"),
        ({"at": 250}, "at: must lie within the 200 problems"),
        ({"during": [100, 50]}, "during: must lie within"),
        ({"during": 100}, "during: must be two whole numbers"),
        ({"during": [0, 50], "at": 50}, "not both"),
        ({"level": 1}, "level: is no option of performance"),
        ({"measure": "peak"}, "peak needs `curve`"),
        ({"measure": "policy_steps", "at": 50}, "at: is no option of policy_steps"),
        ({"measure": "test_accuracy"}, "test_accuracy needs an environment that measures"),
        ({"measure": "dominated_niches"}, "needs a multiplexer"),
        ({"over": {"of": "nowhere"}}, "over: nowhere: is no variant"),
        ({"settings": "tuned"}, "settings: must be one of published, fitted, deviates"),
    ],
)
def test_a_faulty_claim_is_refused_before_any_trial(tmp_path, capsys, change, message):
    assert own_paper(tmp_path, {"claims": [CLAIM | change]}, variants=VARIANTS) == 2
    error = capsys.readouterr().err
    assert error.startswith("xcslab: own: claim 1: ")
    assert message in error
    assert not (tmp_path / "out").exists()


def test_a_problem_between_two_rows_is_refused_and_the_trials_are_kept(tmp_path, capsys):
    assert own_paper(tmp_path, {"claims": [CLAIM | {"at": 120}]}, variants=VARIANTS) == 2
    assert "a row every 50 problems, so none at 120" in capsys.readouterr().err
    assert (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("lanzi", "did you mean lanzi1998?"),
        ("demo", "no `claims`"),
        ("seeds=3", "name comes first"),
    ],
)
def test_what_is_no_paper_is_refused(tmp_path, capsys, name, message):
    assert replicate(name, tmp_path / "out") == 2
    assert message in capsys.readouterr().err
