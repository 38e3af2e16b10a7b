"""Minari: record `search`'s games as an offline data set in ./datasets, and load it back."""

import argparse
import os

import gymnasium
import minari

import relenv
from relenv_agents import attack

DATASET = "relenv/reveal/search-v0"

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--episodes", type=int, default=20)
episodes = parser.parse_args().episodes

os.environ.setdefault("MINARI_DATASETS_PATH", "datasets")
# With the mask in the observation, an offline algorithm can use it too.
env = relenv.mask_in_observation(gymnasium.make("relenv/Reveal-v0", n=6, m=6, k=2))
collector = minari.DataCollector(env, record_infos=True)
forced = 0
for seed in range(episodes):
    collector.reset(seed=seed)
    board = env.unwrapped.witness().relation
    witness = attack(board, iterations=20_000).witness
    forced += witness.mistakes
    for i, j in witness.order:
        collector.step(int(i * board.shape[1] + j))
collector.create_dataset(DATASET, algorithm_name="search", description="Bad orders for 6x6, k=2")
collector.close()
print(f"search: {forced / episodes:.2f} mistakes")

dataset = minari.load_dataset(DATASET)
returns = [episode.rewards.sum() for episode in dataset]
illegal = sum(episode.infos["illegal"].sum() for episode in dataset)
print(f"loaded: {sum(returns) / len(returns):.2f} mistakes, {illegal} illegal actions")
print(f"{dataset.total_episodes} episodes, {dataset.total_steps} steps")
