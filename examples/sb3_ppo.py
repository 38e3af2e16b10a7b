"""Stable-Baselines3: MaskablePPO with a small network of its own, on the native VecEnv."""

import argparse
import math
from typing import Any

import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.utils import LinearSchedule
from stable_baselines3.common.vec_env import VecMonitor
from torch import Tensor, nn

import relenv
from relenv_agents import evaluate, make_vec_env

AIDS = {"shaping": True, "stalling": 0.1, "stop_early": True}  # for training only


class Network(nn.Module):
    """Scores every entry with the same weights. Returns the logits, and the value head's input."""

    def __init__(self, size: int, width: int = 24) -> None:
        super().__init__()
        self.size, self.latent_dim_pi, self.latent_dim_vf = size, size * size, 64
        self.embed = nn.Linear(3 * 8, width)  # an entry's 8 features, and two sums of them
        self.own, self.row, self.column = (nn.Linear(width, width) for _ in range(3))
        self.actor = nn.Linear(width, 1)
        self.critic = nn.Sequential(nn.Linear(width, self.latent_dim_vf), nn.ReLU())

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        parts = relenv.split_observation(observations, self.size, self.size)
        entries, (weight, same_type) = parts["entries"], parts["pairs"].unbind(1)
        # An entry also sees the rest of its column, through the learner's weights between rows.
        links = weight * same_type, weight * (1 - same_type)
        seen = [torch.einsum("bir,brjf->bijf", link, entries) for link in links]
        x = self.embed(torch.cat([entries, *seen], 3)).relu()
        pooled = self.row(x.mean(2, keepdim=True)) + self.column(x.mean(1, keepdim=True))
        x = (self.own(x) + pooled).relu().flatten(1, 2)
        return self.actor(x).squeeze(2), self.critic(x.mean(1))

    def forward_actor(self, observations: Tensor) -> Tensor:
        return self(observations)[0]

    def forward_critic(self, observations: Tensor) -> Tensor:
        return self(observations)[1]


class Policy(MaskableActorCriticPolicy):
    """SB3's policy around that network, for a square board."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs, ortho_init=False)
        self.action_net = nn.Identity()  # the stock layer has separate weights for each entry

    def _build_mlp_extractor(self) -> None:
        self.mlp_extractor = Network(math.isqrt(self.action_space.n))


def train(steps: int, seed: int, **keywords: Any) -> MaskablePPO:
    """Train on the environment that has these keywords."""
    # With on_illegal="raise", a pipeline that loses the masks fails at once.
    env = VecMonitor(make_vec_env("relenv/Reveal-v0", 128, on_illegal="raise", **keywords))
    model = MaskablePPO(
        Policy,
        env,
        learning_rate=LinearSchedule(4e-3, 0, end_fraction=1),
        n_steps=16,
        batch_size=128,
        n_epochs=1,
        gamma=1,
        gae_lambda=0.8,
        ent_coef=0.002,
        seed=seed,
        device="cpu",
    )
    return model.learn(steps)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=300_000)
    parser.add_argument("--size", type=int, default=8, help="rows, and columns")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--episodes", type=int, default=200, help="boards to evaluate on")
    args = parser.parse_args()
    torch.set_num_threads(1)

    game = {"n": args.size, "m": args.size, "k": 2}
    model = train(args.steps, args.seed, **game, **AIDS)

    # `evaluate` hands the model its masks; `model.predict(observation)` alone would ignore them.
    print(evaluate({"greedy": "greedy", "trained": model}, episodes=args.episodes, **game))
