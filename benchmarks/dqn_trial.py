"""One trial of Stable-Baselines3's DQN: `python dqn_trial.py TASK SEED`, in the peer's environment.

It has the settings that rl-baselines3-zoo ships for the task, and one thread. It prints JSON.
"""

import importlib.metadata
import json
import sys
import time

import gymnasium
import torch
import yaml
from stable_baselines3 import DQN
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy

EPISODES = 100


def main(task: str, seed: int) -> None:
    torch.set_num_threads(1)
    zoo = importlib.metadata.distribution("rl_zoo3").locate_file("rl_zoo3/hyperparams/dqn.yml")
    settings = yaml.safe_load(zoo.read_text())[task]
    steps = int(settings.pop("n_timesteps"))
    settings["policy_kwargs"] = eval(settings["policy_kwargs"])  # as the zoo reads it
    model = DQN(env=gymnasium.make(task), seed=seed, device="cpu", **settings)
    started = time.process_time()
    model.learn(steps)
    seconds = time.process_time() - started
    tested, _ = evaluate_policy(model, make_vec_env(task, seed=seed + 1), EPISODES)
    size = sum(weights.numel() for weights in model.q_net.parameters())
    print(json.dumps([float(tested), model.num_timesteps, seconds, size]))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
