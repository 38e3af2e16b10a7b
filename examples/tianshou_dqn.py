"""Tianshou: DQN, whose policy reads masks. Its PPO and `collect(random=True)` ignore them."""

import argparse

import gymnasium
import numpy as np
import torch
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Batch, Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OffPolicyTrainerParams
from tianshou.utils.net.common import Net

import relenv
from relenv_agents import evaluate

GAME = {"n": 4, "m": 4, "k": 2}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=50_000)
steps = parser.parse_args().steps


def make_env() -> gymnasium.Env:
    env = gymnasium.make("relenv/Reveal-v0", on_illegal="raise", **GAME)
    return relenv.mask_in_observation(env, observation_key="obs", mask_key="mask")


example, envs = make_env(), DummyVectorEnv([make_env] * 32)
envs.seed(0)
torch.manual_seed(0)
np.random.seed(0)

network = Net(
    state_shape=example.observation_space["obs"].shape,
    action_shape=int(example.action_space.n),
    hidden_sizes=[128, 128],
)
policy = DiscreteQLearningPolicy(model=network, action_space=example.action_space, eps_training=0.2)
algorithm = DQN(
    policy=policy, optim=AdamOptimizerFactory(lr=1e-3), gamma=0.9, target_update_freq=100
)
buffer = VectorReplayBuffer(50_000, len(envs))
algorithm.run_training(
    OffPolicyTrainerParams(
        training_collector=Collector(algorithm, envs, buffer, exploration_noise=True),
        max_epochs=1,
        epoch_num_steps=steps,
        collection_step_num_env_steps=256,
        batch_size=128,
        update_step_num_gradient_steps_per_sample=1 / 16,
        show_progress=False,
        verbose=False,
    )
)


def trained(observation: np.ndarray, mask: np.ndarray, rng: np.random.Generator) -> int:
    seen = Batch(obs=observation[None], mask=mask[None])
    return int(policy(Batch(obs=seen, info={})).act[0])


for result in evaluate(["random", trained], **GAME).results:
    print(f"{result.adversary}: {result.mean:.2f} mistakes, {result.illegal} illegal actions")
