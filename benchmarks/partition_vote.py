"""Steps per second against `partition-vote`, with the vote on every hidden entry observed."""

import time

import gymnasium
import numpy as np

EPISODES = 10


def steps_per_second(**keywords):
    env = gymnasium.make("relenv:relenv/Reveal-v0", learner="partition-vote", **keywords)
    env.reset(seed=0)
    env.step(0)  # compiles
    rng, entries = np.random.default_rng(0), env.action_space.n
    start = time.perf_counter()
    for episode in range(EPISODES):
        env.reset(seed=episode)
        for action in rng.permutation(entries):
            env.step(action)
    return EPISODES * entries / (time.perf_counter() - start)


for n, k in (16, 2), (12, 3):
    for noise, beta in (0, "0"), (8, "1/4"), (8, "tuned"):
        speed = steps_per_second(n=n, m=n, k=k, noise=noise, beta=beta)
        print(f"{n}x{n}, k={k}, noise {noise}, beta {beta:5} {speed:8,.0f} steps/s")
