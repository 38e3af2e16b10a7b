"""TorchRL: PPO with a masked distribution, on the native vector class."""

import argparse

import gymnasium
import numpy as np
import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torchrl.collectors import Collector
from torchrl.envs import ActionMask, ExplorationType, GymWrapper, set_exploration_type
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

import relenv
from relenv_agents import evaluate

GAME = {"n": 4, "m": 4, "k": 2}
ROLLOUT = 2048

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=100_000)
steps = parser.parse_args().steps

# TorchRL resets finished slots itself, and wants a boolean mask named action_mask.
envs = gymnasium.make_vec(
    "relenv/Reveal-v0", 128, autoreset_mode="Disabled", on_illegal="raise", **GAME
)
masked = relenv.mask_in_observation(envs, mask_dtype=bool)
env = GymWrapper(masked, categorical_action_encoding=True).append_transform(ActionMask())
env.set_seed(0)
torch.manual_seed(0)

(inputs,), actions = envs.single_observation_space.shape, int(envs.single_action_space.n)
actor = ProbabilisticActor(
    TensorDictModule(MLP(inputs, actions, num_cells=[64, 64]), ["observation"], ["logits"]),
    in_keys={"logits": "logits", "mask": "action_mask"},
    distribution_class=MaskedCategorical,
    return_log_prob=True,
)
critic = ValueOperator(MLP(inputs, 1, num_cells=[64, 64]), ["observation"])
advantage = GAE(gamma=1.0, lmbda=0.95, value_network=critic)
loss = ClipPPOLoss(actor, critic, normalize_advantage=True)
optimizer = torch.optim.Adam(loss.parameters(), 2e-3)

collector = Collector(
    env,
    actor,
    frames_per_batch=ROLLOUT,
    total_frames=max(1, steps // ROLLOUT) * ROLLOUT,
    auto_register_policy_transforms=False,
)
for rollout in collector:
    with torch.no_grad():
        data = advantage(rollout).reshape(-1)
    for _ in range(4):
        for batch in torch.randperm(ROLLOUT).split(256):
            terms = loss(data[batch])
            optimizer.zero_grad()
            (terms["loss_objective"] + terms["loss_critic"] + terms["loss_entropy"]).backward()
            optimizer.step()


def trained(observation: np.ndarray, mask: np.ndarray, rng: np.random.Generator) -> int:
    with set_exploration_type(ExplorationType.MODE):
        return int(actor(TensorDict(observation=observation, action_mask=mask))["action"])


for result in evaluate(["random", trained], **GAME).results:
    print(f"{result.adversary}: {result.mean:.2f} mistakes, {result.illegal} illegal actions")
