"""MLflow's table agrees with the other tables about which version of a user's code counts."""

import json

from mlflow import MlflowClient

from tests.support.own_files import write
from tracking.mirroring.front_page import REPORT
from tracking.mirroring.target import VIEW_TAG


def test_the_table_lists_only_the_latest_version(xcslab, uri, own_folder):
    def listed_after_running(value):
        write("m.py", f"def mine(rules):\n    return {value}\n")
        words = "problems=100 algorithm.own_measure=m.py:mine executor=inline output=r"
        assert xcslab("run", *words.split(), f"tracking.uri={uri}")[0] == 0
        experiment = client.get_experiment_by_name("r")
        view = json.loads(json.loads(experiment.tags[VIEW_TAG])["state"])
        found = client.search_runs([experiment.experiment_id], view["searchFilter"])
        return [run.data.metrics["mine"] for run in found if REPORT not in run.data.tags]

    client = MlflowClient(uri)
    assert [listed_after_running(value) for value in (1, 2, 1)] == [[1], [2], [1]]
    runs = client.search_runs([client.get_experiment_by_name("r").experiment_id])
    assert {run.data.metrics["mine"] for run in runs if "superseded" in run.info.run_name} == {2}
