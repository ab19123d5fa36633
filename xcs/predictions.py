"""What a learner predicts for new rows of its data set, and the rule that decides each row."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xcs.data.table import Column
from xcs.encoding import packing
from xcs.environments.data_set import DataSet
from xcs.kernel.trial import policy
from xcs.learner import Learner
from xcs.runtime import class_scores, estimates, rule_table


def explained(learner: Learner, env: DataSet, inputs: Sequence[Column]) -> dict[str, list[Any]]:
    """Each row's `prediction`, and its `rule` with its `condition`: None if no rule decides it."""
    agent, matcher = learner._trial.agent, learner._matcher
    sensations = env.encoder.sensations(inputs, agent.settings.n_words)
    rules = learner.rules()
    if env.is_regression:
        predictions = estimates.predicted(agent, matcher, sensations).tolist()
        actions, weights = np.zeros(len(sensations), np.int64), rules["fitness"]
    else:
        actions = class_scores.scores(agent, matcher, env, sensations).argmax(1)
        predictions = [env.action_names[action] for action in actions]
        # In XCS a rule adds its prediction, weighted by its fitness. Elsewhere fitness is its vote.
        weights = rules["fitness"] * (
            rules["prediction"] if agent.settings.credit == "accuracy" else 1
        )
    deciding = list(_deciding(learner, sensations, actions, rules["action"], weights))
    names = [name for name in ("rule", "condition", "formula") if name in rules]
    about = {name: [*rules[name].tolist(), None] for name in names}
    return {"prediction": predictions} | {
        name: [values[position] for position in deciding] for name, values in about.items()
    }


def _deciding(
    learner: Learner,
    sensations: packing.Words,
    actions: NDArray[np.int64],
    rules_actions: NDArray[np.int64],
    weights: NDArray[np.float64],
) -> Iterator[int]:
    """For each row, the position of the weightiest matching rule that has its action, or -1."""
    agent, matcher, unused = learner._trial.agent, learner._matcher, np.empty(1, np.int64)
    positions = np.zeros(agent.population.n_slots, np.int64)
    positions[rule_table.live_slots(agent.population)] = range(len(weights))
    for sensation, action in zip(sensations, actions, strict=True):
        policy.greedy_actions(agent.population, matcher, sensation[None], 0, unused, agent.settings)
        matching = np.sort(positions[matcher.match_set.slots[: matcher.match_set.size]])
        matching = matching[rules_actions[matching] == action]
        yield int(matching[weights[matching].argmax()]) if len(matching) else -1
