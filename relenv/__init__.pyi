# The public names. Each is imported on first use.

from .analysis.audit import Audit as Audit
from .analysis.audit import audit as audit
from .analysis.mistake_bounds import mistake_bounds as mistake_bounds
from .analysis.noise import advise_beta as advise_beta
from .analysis.noise import find_partition as find_partition
from .analysis.noise import partition_noise as partition_noise
from .analysis.randomised import expected_mistakes as expected_mistakes
from .analysis.votes import vote as vote
from .analysis.votes import weights as weights
from .analysis.witness import Witness as Witness
from .analysis.witness import replay as replay
from .bounds.certificates import check_certificate as check_certificate
from .envs.demonstrations import demonstrations as demonstrations
from .envs.features import FEATURES as FEATURES
from .envs.observations import split_observation as split_observation
from .envs.wrappers import mask_in_observation as mask_in_observation
from .learners.adapters import RiverLearner as RiverLearner
from .learners.adapters import SklearnLearner as SklearnLearner
from .learners.check import check_learner as check_learner
from .learners.vote import Vote as Vote
from .learners.wmg import WMG as WMG
from .relations.generators import allergist as allergist
from .relations.readers import read_relation as read_relation
from .relations.relation import MISSING as MISSING
from .relations.relation import Relation as Relation
from .relations.relation import as_relation as as_relation
from .support.checks import InputError as InputError

__version__: str
