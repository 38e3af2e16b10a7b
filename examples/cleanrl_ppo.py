"""Masked PPO in one file, in the manner of CleanRL, on the native Gymnasium vector class."""

import argparse

import gymnasium
import numpy as np
import torch
from torch import nn

from relenv.envs.observations import FEATURES
from relenv_agents import evaluate

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=100_000)
parser.add_argument("--size", type=int, default=6, help="rows, and columns")
parser.add_argument("--envs", type=int, default=64)
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()

GAME = {"n": args.size, "m": args.size, "k": 2}
ENTRIES = args.size**2  # a rollout of this many steps is one whole episode in every slot
WIDTH, EPOCHS, BATCH, LEARNING_RATE = 24, 3, 256, 3e-3
GAE_LAMBDA, CLIP, ENTROPY, VALUE = 0.9, 0.2, 0.01, 0.25  # the discount is 1: every mistake counts


class Agent(nn.Module):
    """Scores every entry with the same weights, from its features, its row and its column."""

    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Sequential(nn.Linear(len(FEATURES), WIDTH), nn.ReLU())
        self.own, self.row, self.column = (nn.Linear(WIDTH, WIDTH) for _ in range(3))
        self.actor, self.critic = nn.Linear(WIDTH, 1), nn.Linear(WIDTH, 1)

    def forward(
        self, observations: torch.Tensor, masks: torch.Tensor
    ) -> tuple[torch.distributions.Categorical, torch.Tensor]:
        entries = observations[:, : ENTRIES * len(FEATURES)]
        x = self.embed(entries.unflatten(1, (args.size, args.size, -1)))
        pooled = self.row(x.mean(2, keepdim=True)) + self.column(x.mean(1, keepdim=True))
        x = (self.own(x) + pooled).relu().flatten(1, 2)
        # Not -inf, which would give NaN on the empty mask that ends an episode.
        logits = self.actor(x).squeeze(2).masked_fill(~masks, torch.finfo(x.dtype).min)
        value = self.critic(x).sum((1, 2)) / args.size
        return torch.distributions.Categorical(logits=logits), value


def tensors(observation: np.ndarray, mask: np.ndarray) -> tuple[torch.Tensor, torch.Tensor]:
    return torch.from_numpy(observation), torch.from_numpy(mask).bool()


# In same-step mode every step is a real one; the default mode spends one on each reset.
envs = gymnasium.make_vec(
    "relenv/Reveal-v0", args.envs, autoreset_mode="SameStep", on_illegal="raise", **GAME
)
torch.manual_seed(args.seed)
agent = Agent()
optimizer = torch.optim.Adam(agent.parameters(), LEARNING_RATE)
observation, info = envs.reset(seed=args.seed)

for iteration in range(max(1, args.steps // (args.envs * ENTRIES))):
    rollout, returns = [], []
    with torch.no_grad():
        for _ in range(ENTRIES):
            seen = tensors(observation, info["action_mask"])
            policy, value = agent(*seen)
            action = policy.sample()
            observation, reward, terminated, _, info = envs.step(action.numpy())
            outcome = torch.from_numpy(reward).float(), torch.from_numpy(~terminated)
            rollout.append((*seen, action, policy.log_prob(action), value, *outcome))
            if terminated.any():
                # In this mode, RecordEpisodeStatistics loses steps on Gymnasium 1.1 and 1.2.
                returns.extend(info["final_info"]["mistakes"][terminated])
        _, next_value = agent(*tensors(observation, info["action_mask"]))
    *samples, values, rewards, going_on = map(torch.stack, zip(*rollout, strict=True))

    advantages, advantage = torch.zeros_like(values), torch.zeros(args.envs)
    for t in reversed(range(ENTRIES)):
        surprise = rewards[t] + going_on[t] * next_value - values[t]
        advantages[t] = advantage = surprise + going_on[t] * GAE_LAMBDA * advantage
        next_value = values[t]
    data = [each.flatten(0, 1) for each in (*samples, advantages, advantages + values)]

    for _ in range(EPOCHS):
        for batch in torch.randperm(len(data[0])).split(BATCH):
            observations, masks, actions, old, gain, target = (each[batch] for each in data)
            policy, value = agent(observations, masks)
            gain = (gain - advantages.mean()) / (advantages.std() + 1e-8)
            ratio = (policy.log_prob(actions) - old).exp()
            objective = torch.minimum(ratio * gain, ratio.clamp(1 - CLIP, 1 + CLIP) * gain)
            loss = VALUE * (value - target).square() - objective - ENTROPY * policy.entropy()
            optimizer.zero_grad()
            loss.mean().backward()
            nn.utils.clip_grad_norm_(agent.parameters(), 0.5)
            optimizer.step()
    if iteration % 10 == 0:
        print(f"step {(iteration + 1) * args.envs * ENTRIES}: return {np.mean(returns):.2f}")


def trained(observation: np.ndarray, mask: np.ndarray, rng: np.random.Generator) -> int:
    policy, _ = agent(*tensors(observation[None], mask[None]))
    return int(policy.mode)


for result in evaluate(["random", trained], **GAME).results:
    print(f"{result.adversary}: {result.mean:.2f} mistakes, {result.illegal} illegal actions")
