"""The hand-set scores that a network starts from. Stored policies name them, so none may change."""

from relenv.learners import Learner

# An input's weight for showing an entry as a mistake, and for showing it as none.
PRIORS: dict[str, dict[str, tuple[float, float]]] = {
    "none": {},
    "cost": {"hidden": (4, 0), "dearness": (-2, 0), "idle": (0, -10)},
    "price": {"hidden": (4, -1), "extra price": (-8, 0), "idle": (0, -10), "margin": (0, -2)},
    "closest-call": {"hidden": (4, -4), "confidence": (-2, -2)},
}


def prior_for(learner: Learner, candidates: int) -> str:
    """The name of the prior that suits a learner, and the inputs that such a network has."""
    if not candidates:
        return "cost"
    return "price" if learner.edges else "closest-call"
