"""The network as a policy of sb3-contrib's MaskablePPO."""

from typing import Any

import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor

from relenv.support.checks import InputError

from .network import Network


class EntryPolicy(MaskableActorCriticPolicy):
    """`Network` as a policy for sb3-contrib. Pass it to `MaskablePPO` in place of "MlpPolicy".

    `MaskablePPO` supplies the first three arguments, and takes the others as `policy_kwargs`.

    Args:
        observation_space: The environment's observation space.
        action_space: The environment's action space.
        lr_schedule: The learning rate, as a function of the share of training that is left.
        n: The number of rows. Unless both `n` and `m` are given, they and `observation` are read
            from the observation space.
        m: The number of columns.
        observation: The name of the observation.
        network: The network, which policies for several sizes may share. The default is a new one.
        **kwargs: Further keywords of sb3-contrib's `MaskableActorCriticPolicy`.

    Examples:
        >>> import relenv_agents, sb3_contrib
        >>> envs = relenv_agents.make_vec_env("relenv/Reveal-v0", 2, n=3, m=3)
        >>> model = sb3_contrib.MaskablePPO(relenv_agents.EntryPolicy, envs, n_steps=32)
        >>> model.learn(64).num_timesteps
        64
    """

    def __init__(
        self,
        observation_space: spaces.Space,
        action_space: spaces.Discrete,
        lr_schedule: Schedule,
        n: int | None = None,
        m: int | None = None,
        observation: str = "features",
        network: Network | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(observation_space, action_space, lr_schedule, **kwargs)
        if n is None or m is None:
            if "layout" not in vars(observation_space):
                raise InputError(
                    "EntryPolicy needs a relenv observation; if a wrapper has replaced its space, "
                    'give policy_kwargs={"n": ..., "m": ...}'
                )
            observation, n, m = vars(observation_space)["layout"]
        self.game = n, m, observation, bool(action_space.n == 2 * n * m)
        self.network = Network() if network is None else network
        settings: Any = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **settings)
        self.generator: torch.Generator | None = None  # for sampling; None is torch's global one

    def _build(self, lr_schedule: Schedule) -> None:
        """The stock layers would grow with the board, and none is used."""

    def _scores(self, obs: Any) -> tuple[Tensor, Tensor]:
        return self.network(obs, *self.game)

    def _judge(self, obs: Any, action_masks: Any) -> tuple[MaskableDistribution, Tensor]:
        logits, values = self._scores(obs)
        distribution = self.action_dist.proba_distribution(logits)
        if action_masks is not None:
            distribution.apply_masking(action_masks)
        return distribution, values

    def forward(
        self, obs: Any, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        distribution, values = self._judge(obs, action_masks)
        if deterministic:
            actions = distribution.mode()
        else:
            chances = distribution.distribution.probs  # type: ignore[union-attr]
            actions = torch.multinomial(chances, 1, True, generator=self.generator)[:, 0]
        return actions, values, distribution.log_prob(actions)

    def evaluate_actions(
        self, obs: Any, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor | None]:
        distribution, values = self._judge(obs, action_masks)
        return values, distribution.log_prob(actions), distribution.entropy()

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableDistribution:
        return self._judge(obs, action_masks)[0]

    def predict_values(self, obs: Any) -> Tensor:
        return self._scores(obs)[1]

    def _get_constructor_parameters(self) -> dict[str, Any]:
        n, m, observation, _ = self.game
        spaces = {"observation_space": self.observation_space, "action_space": self.action_space}
        game = {"n": n, "m": m, "observation": observation, "network": self.network}
        optimizer = {key: getattr(self, key) for key in ("optimizer_class", "optimizer_kwargs")}
        return {**spaces, "lr_schedule": self._dummy_schedule, **game, **optimizer}


class ShortlistPolicy(EntryPolicy):
    """For an environment that observes a `Shortlist`'s inputs, and takes a place in its actions."""

    def _scores(self, obs: Any) -> tuple[Tensor, Tensor]:
        return self.network.judge(obs, *self.game[:2])
