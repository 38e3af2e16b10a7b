"""Games in which an adversary forces mistakes on an online learner. Importing registers them."""

import gymnasium
import lazy_loader

__version__ = "0.2.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

for _game in "Reveal", "AdaptiveReveal":
    gymnasium.register(
        f"relenv/{_game}-v0",
        entry_point=f"relenv.envs.single:{_game}Env",
        vector_entry_point=f"relenv.envs.vector:{_game}VectorEnv",
        order_enforce=False,  # the environments refuse a step before reset themselves
    )
gymnasium.register("relenv/ExpertAdvice-v0", "relenv.envs.expert_advice:ExpertAdviceEnv")
gymnasium.register(
    "relenv/PredictiveSorting-v0", "relenv.envs.predictive_sorting:PredictiveSortingEnv"
)
