"""Stable-Baselines3: sb3-contrib's MaskablePPO, with its stock policy, on the native VecEnv."""

import argparse

from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecMonitor

from relenv_agents import evaluate, make_vec_env

GAME = {"n": 4, "m": 4, "k": 2}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=100_000)
steps = parser.parse_args().steps

# With on_illegal="raise", a pipeline that loses the masks fails at once.
env = VecMonitor(make_vec_env("relenv/Reveal-v0", 64, on_illegal="raise", **GAME))
model = MaskablePPO(
    "MlpPolicy", env, n_steps=32, batch_size=256, n_epochs=4, learning_rate=2e-3, gamma=1, seed=0
)
model.learn(steps)

# `evaluate` hands the model its masks; `model.predict(observation)` alone would ignore them.
for result in evaluate({"random": "random", "trained": model}, **GAME).results:
    print(f"{result.adversary}: {result.mean:.2f} mistakes, {result.illegal} illegal actions")
