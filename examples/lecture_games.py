"""Train MaskablePPO on a lecture game, and print its mistakes beside the baselines and the bound.

python examples/lecture_games.py advice
python examples/lecture_games.py sorting
"""

import argparse
from statistics import mean

import gymnasium
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

from relenv_agents.lecture import greedy_advice, greedy_sorting, play_episodes, random_move

GAMES = {
    "advice": ("relenv:relenv/ExpertAdvice-v0", greedy_advice),
    "sorting": ("relenv:relenv/PredictiveSorting-v0", greedy_sorting),
}

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("game", choices=GAMES, nargs="?", default="advice")
parser.add_argument("--steps", type=int, default=40_000)
arguments = parser.parse_args()
env_id, greedy = GAMES[arguments.game]

torch.set_num_threads(1)
envs = make_vec_env(lambda: gymnasium.make(env_id), n_envs=8, seed=0)
model = MaskablePPO(
    "MlpPolicy", envs, n_steps=64, batch_size=256, gamma=1, learning_rate=2e-3, seed=0
).learn(arguments.steps)


def trained(observation, mask, rng):
    return int(model.predict(observation, action_masks=mask.astype(bool), deterministic=True)[0])


env = gymnasium.make(env_id, on_illegal="raise")
for name, player in ("random", random_move), ("greedy", greedy), ("trained", trained):
    print(f"{name:12} {mean(play_episodes(env, player, 50)):5.2f} mistakes")
for name, bound in env.unwrapped.bounds().bounds.items():
    print(f"{name:12} {bound:2}    at most")
