"""One trial of xcsf, in its own environment. Reads the job as JSON, and prints what it measured.

Inputs are computed beforehand, and only the calls that learn are timed.
"""

import json
import sys
import time
from typing import Any

import numpy as np
import xcsf


def new_learner(job: dict[str, Any]) -> Any:
    """xcsf with xcslab's standard parameters, on a payoff range of 1."""
    return xcsf.XCS(
        x_dim=job["n_bits"],
        y_dim=1,
        n_actions=job["n_actions"],
        omp_num_threads=1,
        random_state=job["seed"] + 1,
        pop_init=False,
        pop_size=job["population_size"],
        gamma=0.71,
        p_explore=1.0,
        theta_sub=20,
        e0=0.01,
        alpha=0.1,
        nu=5,
        beta=0.2,
        delta=0.1,
        theta_del=20,
        m_probation=2**31 - 1,  # or it would delete the rules that have never matched first
        ea={"select_type": "roulette", "theta_ea": 25, "p_crossover": 0.8, "subsumption": True},
        action={"type": "integer"},
        condition={"type": "ternary", "args": {"bits": 1, "p_dontcare": job["p_hash"]}},
        prediction={"type": "constant"},
    )


def set_sizes(learner: Any) -> tuple[float, float]:
    """xcsf's running means of the numbers of rules in [M] and [A]."""
    return learner.mset_size(), learner.aset_size()


def multiplexer(learner: Any, job: dict[str, Any]) -> dict[str, Any]:
    bits = np.random.default_rng(job["seed"]).integers(0, 2, (job["problems"], job["n_bits"]))
    k = job["n_bits"].bit_length() - 1
    address = bits[:, :k] @ (1 << np.arange(k)[::-1])
    answers = bits[np.arange(len(bits)), k + address].tolist()
    inputs = list(bits.astype(float))
    in_a_row, problem, sizes = 0, 0, []
    started = time.process_time()
    while problem < job["problems"] and in_a_row < job["enough"]:
        all_right = True
        for number in range(problem, problem + job["batch"]):
            learner.init_trial()
            learner.init_step()
            right = learner.decision(inputs[number], number % 2 == 0) == answers[number]
            learner.update(float(right), True)
            learner.end_step()
            learner.end_trial()
            all_right &= right or number % 2 == 0
        problem += job["batch"]
        in_a_row = in_a_row + job["batch"] // 2 if all_right else 0
        sizes.append(set_sizes(learner))
    seconds = time.process_time() - started
    return {
        "seconds": seconds,
        "steps": problem,
        "solved": in_a_row >= job["enough"],
        "sets": sizes,
    }


def maze(learner: Any, job: dict[str, Any]) -> dict[str, Any]:
    inputs = [np.array(list(sensation), float) for sensation in job["sensations"]]
    starts = np.random.default_rng(job["seed"]).integers(0, len(inputs), job["problems"]).tolist()
    moves, steps, sizes = job["moves"], 0, []
    started = time.process_time()
    for problem, cell in enumerate(starts):
        learner.init_trial()
        for _ in range(job["max_steps"]):
            learner.init_step()
            cell = moves[cell][learner.decision(inputs[cell], problem % 2 == 0)]
            learner.update(float(cell < 0), cell < 0)
            learner.end_step()
            steps += 1
            if steps % job["batch"] == 0:
                sizes.append(set_sizes(learner))
            if cell < 0:
                break
        learner.end_trial()
    return {"seconds": time.process_time() - started, "steps": steps, "sets": sizes}


if __name__ == "__main__":
    job = json.load(sys.stdin)
    learner = new_learner(job)
    measured = (maze if "moves" in job else multiplexer)(learner, job)
    print(json.dumps(measured | {"rules": learner.pset_size(), "ga_clock": learner.time()}))
