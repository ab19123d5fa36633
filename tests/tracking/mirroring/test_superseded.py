"""MLflow's table agrees with the other tables about which version of a user's code counts."""

from tests.support.own_files import write
from tests.tracking.mirroring.test_front_page import rows


def test_the_latest_version_is_first_and_alone_has_a_result(xcslab, uri, own_folder):
    def listed_after_running(value):
        write("m.py", f"def mine(rules):\n    return {value}\n")
        words = "problems=100 algorithm.own_measure=m.py:mine executor=inline output=sweep"
        assert xcslab("run", *words.split(), f"tracking.uri={uri}")[0] == 0
        latest, *older, _ = rows(uri)
        assert "mean and interval" in latest.data.tags
        for run in older:
            assert "superseded" in run.info.run_name and "mean and interval" not in run.data.tags
            assert xcslab(*run.data.tags["xcslab.command"].split()[1:], "executor=inline")[0] == 0
            assert run.data.tags["xcslab.command"].startswith("xcslab verify sweep ")
        return [run.data.metrics["mine"] for run in (latest, *older)]

    assert [listed_after_running(value) for value in (1, 2, 1)] == [[1], [2, 1], [1, 2]]
