"""What a learner predicts for new rows of its data set, and the rule that decides each row."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xcs.data.table import Column
from xcs.encoding import packing
from xcs.environments.data_set import DataSet
from xcs.inspection import rule_table
from xcs.learner import Learner
from xcs.simulation.frozen import FrozenPolicy


def explained(learner: Learner, env: DataSet, inputs: Sequence[Column]) -> dict[str, list[Any]]:
    """Each row's `prediction`, and its `rule` with its `condition`: None if no rule decides it."""
    policy, rules = learner.frozen, learner.rules()
    sensations = env.encoder.sensations(inputs, policy.settings.n_words)
    answers, weights = env.predict(policy, sensations, None), rules["fitness"]
    if env.is_regression:
        predictions, actions = answers.tolist(), np.zeros(len(sensations), np.int64)
    else:
        predictions, actions = [env.action_names[action] for action in answers], answers
        # In XCS a rule adds its prediction, weighted by its fitness. Elsewhere fitness is its vote.
        weights = weights * rules["prediction"] if policy.settings.credit == "accuracy" else weights
    deciding = list(_deciding(policy, sensations, actions, rules["action"], weights))
    names = [name for name in ("rule", "condition", "formula") if name in rules]
    about = {name: [*rules[name].tolist(), None] for name in names}
    return {"prediction": predictions} | {
        name: [values[position] for position in deciding] for name, values in about.items()
    }


def by_small_model(learner: Learner, size: int, inputs: Sequence[Column]) -> dict[str, list[Any]]:
    """Each row's `prediction`, its probability of each class, and the `rules` that it matches."""
    from xcs.small.fitting import small_models
    from xcs.small.model import matches

    (model,) = small_models(learner, [size])
    found = {"prediction": model.predict(inputs).tolist()}
    if model.classes:
        found["prediction"] = [model.classes[answer] for answer in found["prediction"]]
        for name, column in zip(model.classes, model.probabilities(inputs).T, strict=True):
            found[f"probability of {name}"] = column.round(4).tolist()
    covers = matches(model.conditions, inputs).T
    return found | {"rules": [" ".join(map(str, np.flatnonzero(row) + 1)) for row in covers]}


def _deciding(
    policy: FrozenPolicy,
    sensations: packing.Words,
    actions: NDArray[np.int64],
    rules_actions: NDArray[np.int64],
    weights: NDArray[np.float64],
) -> Iterator[int]:
    """For each row, the position of the weightiest matching rule that has its action, or -1."""
    agent, matcher = policy.agent, policy.matcher
    positions = np.zeros(agent.population.n_slots, np.int64)
    positions[rule_table.live_slots(agent.population)] = range(len(weights))
    for sensation, action in zip(sensations, actions, strict=True):
        policy.actions(sensation[None])
        matching = np.sort(positions[matcher.match_set.slots[: matcher.match_set.size]])
        matching = matching[rules_actions[matching] == action]
        yield int(matching[weights[matching].argmax()]) if len(matching) else -1
