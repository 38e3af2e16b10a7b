"""RLlib: PPO with its action-masking module, on a Ray that addresses no host but this one."""

import argparse
import os
import site
import tempfile
from pathlib import Path

# Ray reads these on import. Without the first, it finds its own address by way of a public one.
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"

import gymnasium
import numpy as np
import ray
import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module import RLModuleSpec
from ray.rllib.examples.rl_modules.classes.action_masking_rlm import ActionMaskingTorchRLModule
from ray.tune.registry import register_env

import relenv
from relenv_agents import evaluate

GAME = {"n": 4, "m": 4, "k": 2}
ROLLOUT = 2048

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=60_000)
parser.add_argument("--runners", type=int, default=0, help="processes that sample")
args = parser.parse_args()


def make_envs(config: dict) -> gymnasium.vector.VectorEnv:
    """RLlib adds `num_envs` to the config. The id's prefix makes a worker import relenv."""
    envs = gymnasium.make_vec("relenv:relenv/Reveal-v0", on_illegal="raise", **config)
    return relenv.mask_in_observation(envs, observation_key="observations", mask_dtype="float32")


def trained(observation: np.ndarray, mask: np.ndarray, rng: np.random.Generator) -> int:
    seen = {"observations": observation, "action_mask": mask}
    batch = {"obs": {key: torch.tensor(value[None]).float() for key, value in seen.items()}}
    return int(module.forward_inference(batch)["action_dist_inputs"].argmax())


config = (
    PPOConfig()
    .environment("reveal", env_config=GAME)
    .env_runners(
        num_env_runners=args.runners,
        num_envs_per_env_runner=32,
        gym_env_vectorize_mode="vector_entry_point",
    )
    .rl_module(
        rl_module_spec=RLModuleSpec(
            ActionMaskingTorchRLModule, model_config={"fcnet_hiddens": [64, 64]}
        )
    )
    .training(
        train_batch_size_per_learner=ROLLOUT,
        minibatch_size=256,
        num_epochs=4,
        lr=2e-3,
        gamma=1.0,
        lambda_=0.9,
    )
    .debugging(seed=0)
)

with tempfile.TemporaryDirectory() as home:
    # Even with statistics off, Ray asks cloud metadata addresses unless it finds this file at home.
    Path(home, "ray_bootstrap_config.yaml").write_text("{}")
    os.environ.update(PYTHONUSERBASE=site.getuserbase(), HOME=home)
    # It would look a TPU up at such an address too.
    resources = {"num_cpus": args.runners + 1, "resources": {"TPU": 0}}
    with ray.init("local", include_dashboard=False, **resources):
        register_env("reveal", make_envs)
        algorithm = config.build_algo()
        for _ in range(max(1, args.steps // ROLLOUT)):
            algorithm.train()
        module = algorithm.get_module()
        algorithm.stop()

for result in evaluate(["random", trained], **GAME).results:
    print(f"{result.adversary}: {result.mean:.2f} mistakes, {result.illegal} illegal actions")
