"""Your own adversary: a function from the observation and the mask to an action."""

import numpy as np

from relenv.envs.observations import FEATURES
from relenv_agents import evaluate


def closest_call(observation: np.ndarray, mask: np.ndarray, rng: np.random.Generator) -> int:
    """Of the entries that the learner would get wrong, the one on which it is least sure."""
    entries = observation[: len(mask) * len(FEATURES)].reshape(len(mask), -1)
    feature = dict(zip(FEATURES, entries.T, strict=True))
    score = np.where(mask, 2 * feature["mistake"] - feature["for"] + feature["against"], -np.inf)
    return int(rng.choice(np.flatnonzero(score == score.max())))


# From this folder, the command is: relenv evaluate random greedy own_adversary:closest_call
if __name__ == "__main__":
    evaluation = evaluate(["random", "greedy", closest_call], n=8, m=8, k=2)
    for result in evaluation.results:
        print(f"{result.adversary}: {result.mean:.2f} mistakes, {result.illegal} illegal actions")
    print(f"proven ceiling: {evaluation.ceiling:.2f}")
