"""Learners made from scikit-learn estimators and river models. Each imports its library on use."""

import inspect
import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy import sparse

from ..relations.relation import as_array
from ..support.checks import InputError, quote

Features = Callable[[int, int], Any]  # of the entry (i, j)
MAX_DENSE = 2**27  # numbers in a dense table of one-hot features: 1 GiB
_CERTAIN = 1e6  # stands for an infinite score
_ROUNDING = 1e-9  # a smaller score may change its sign with the size of the batch
_TIE = -1e-30  # scikit-learn's classifiers break a tie for 0, and a score of 0 would predict 1


class SklearnLearner:
    """A scikit-learn classifier or regressor that learns each entry by `partial_fit`.

    Each game starts from an unfitted clone, which predicts 1.

    Args:
        estimator: The classifier or regressor. A regressor is taught -1 and +1.
        features: A function of the row and the column that returns an entry's numbers. The default
            is the row and the column, one-hot.

    Examples:
        >>> import relenv
        >>> from sklearn.linear_model import Perceptron
        >>> relenv.replay(["00", "00"], range(4), relenv.SklearnLearner(Perceptron())).mistakes
        1
    """

    def __init__(self, estimator: Any, features: Features | None = None) -> None:
        from sklearn import base, utils

        if not (
            isinstance(estimator, base.BaseEstimator)
            and hasattr(estimator, "partial_fit")
            and (base.is_classifier(estimator) or base.is_regressor(estimator))
            and utils.get_tags(estimator).target_tags.single_output
        ):
            raise InputError(
                f"the estimator is {quote(estimator)}; give a scikit-learn classifier or regressor "
                "of one output that has partial_fit, such as SGDClassifier()"
            )
        seeds = {
            name: 0
            for name, value in estimator.get_params().items()
            if name.endswith("random_state") and value is None
        }
        self.unfitted = base.clone(estimator).set_params(**seeds)
        self.features = _check_features(features)
        self.classifies = base.is_classifier(estimator)
        self.takes_sparse = utils.get_tags(estimator).input_tags.sparse

    def reset(self, n: int, m: int) -> None:
        from sklearn.base import clone

        self.shape, self.estimator, self.fitted = (n, m), clone(self.unfitted), False
        if self.features is None:
            self.table = _one_hot(n, m, dense=not self.takes_sparse)
        else:
            self.table = _tabulate(self.features, n, m)
        if getattr(self.estimator, "min_categories", 0) is None:  # or an unseen one would fail
            self.estimator.set_params(min_categories=int(self.table.max()) + 1)

    def scores(self) -> np.ndarray:
        return self._score(self.table).reshape(self.shape)

    def predict(self, i: int, j: int) -> int:
        score = self._score(self._entry(i, j))[0]
        return int((score if abs(score) > _ROUNDING else self.scores()[i, j]) >= 0)

    def update(self, i: int, j: int, bit: int) -> None:
        with np.errstate(divide="ignore"):  # naive Bayes takes the log of an unseen class's count
            if self.classifies:
                classes = None if self.fitted else [0, 1]
                self.estimator.partial_fit(self._entry(i, j), [bit], classes=classes)
            else:
                self.estimator.partial_fit(self._entry(i, j), [2.0 * bit - 1])
        self.fitted = True

    def _entry(self, i: int, j: int) -> np.ndarray:
        """An entry's features as one dense row: SGD would learn differently from a sparse one."""
        n, m = self.shape
        if self.features is not None:
            return self.table[[i * m + j]]
        return np.eye(1, n + m, i) + np.eye(1, n + m, n + j)

    def _score(self, table: Any) -> np.ndarray:
        if not self.fitted:
            return np.zeros(table.shape[0])
        if not self.classifies:
            return self.estimator.predict(table)
        with np.errstate(divide="ignore", invalid="ignore"):
            margins = np.nan_to_num(self._margins(table), posinf=_CERTAIN, neginf=-_CERTAIN)
        return np.where(margins == 0, _TIE, margins)

    def _margins(self, table: Any) -> np.ndarray:
        """How far the classifier prefers 1 to 0, by the finest measure that it has."""
        if hasattr(self.estimator, "decision_function"):
            return self.estimator.decision_function(table)
        for method in "predict_joint_log_proba", "predict_proba":
            if hasattr(self.estimator, method):
                zeros, ones = getattr(self.estimator, method)(table).T
                return ones - zeros
        return self.estimator.predict(table) - 0.5


class RiverLearner:
    """A river classifier, regressor or recommender that learns each entry by `learn_one`.

    Each game starts from an untrained clone, and a model that gives no answer predicts 1.

    Args:
        model: The model. A recommender has rows for users, columns for items and the features for
            context. It and a regressor are taught -1 and +1.
        features: A function of the row i and the column j that returns an entry's dict. The default
            is `{"row_i": 1, "column_j": 1}`.

    Examples:
        >>> import relenv
        >>> from river.reco import Baseline
        >>> relenv.replay(["00", "00"], range(4), relenv.RiverLearner(Baseline())).mistakes
        1
    """

    def __init__(self, model: Any, features: Features | None = None) -> None:
        from river import base, reco

        last_step = None if isinstance(model, type) else base.estimator.unwrap_estimator(model)
        if not isinstance(last_step, base.Classifier | base.Regressor | reco.base.Ranker):
            raise InputError(
                f"the model is {quote(model)}; give a river classifier, regressor or recommender, "
                "such as reco.BiasedMF()"
            )
        self.untrained = _seeded(model, itertools.count(1))
        self.features = _check_features(features)
        self.classifies = isinstance(last_step, base.Classifier)
        self.recommends = isinstance(last_step, reco.base.Ranker)

    def reset(self, n: int, m: int) -> None:
        self.model = self.untrained.clone()
        # A factorisation draws a feature's weights when first asked about it. Meet every feature
        # now, so that the order of later questions changes nothing.
        diagonal = ((step % n, step % m) for step in range(max(n, m)))
        for i, j in diagonal if self.features is None else np.ndindex(n, m):
            self._answer(i, j)
        if self._answer(0, 0) != self._answer(0, 0):
            raise InputError(
                f"{self.model} draws random numbers each time that it predicts, so no game could "
                "be replayed; choose a model that draws only when it learns"
            )

    def predict(self, i: int, j: int) -> int:
        answer = self._answer(i, j)
        return int(answer is None or (answer if self.classifies else answer >= 0))

    def votes(self, i: int, j: int) -> tuple[float, float]:
        if not self.classifies:
            score = self._answer(i, j) or 0.0
            return max(0.0, -score), max(0.0, score)
        bit = self.predict(i, j)
        try:
            chances = self.model.predict_proba_one(**self._entry(i, j))
        except NotImplementedError:
            chances = {bit: 1.0}
        votes = chances.get(False, 0.0), chances.get(True, 0.0)
        # An ensemble may predict by a show of hands, against its mean probability.
        return votes if votes[bit] >= votes[1 - bit] else (0.0, 0.0)

    def update(self, i: int, j: int, bit: int) -> None:
        target = bool(bit) if self.classifies else 2.0 * bit - 1
        self.model.learn_one(y=target, **self._entry(i, j))

    def _answer(self, i: int, j: int) -> Any:
        return self.model.predict_one(**self._entry(i, j))

    def _entry(self, i: int, j: int) -> dict[str, Any]:
        x = {f"row_{i}": 1, f"column_{j}": 1} if self.features is None else self.features(i, j)
        if not isinstance(x, dict):
            raise InputError(f"features({i}, {j}) returned {quote(x)}; return a dict, for river")
        return {"user": i, "item": j, "x": x} if self.recommends else {"x": x}


def _check_features(features: Any) -> Features | None:
    if features is not None and not callable(features):
        raise InputError(f"features is {quote(features)}; give a function of the row and column")
    return features


def _one_hot(n: int, m: int, dense: bool) -> Any:
    """A row for each entry (i, j), with ones at i and n + j."""
    if dense and n * m * (n + m) > MAX_DENSE:
        raise InputError(
            f"the estimator takes no sparse input, and the one-hot features of {n}x{m} are past "
            f"{MAX_DENSE:,} numbers; give features of your own"
        )
    rows, columns = np.divmod(np.arange(n * m), m)
    units = sparse.eye(n + m, format="csr")
    table = units[rows] + units[n + columns]
    return table.toarray() if dense else table


def _tabulate(features: Features, n: int, m: int) -> np.ndarray:
    """A row for each entry, with its features."""
    table = as_array([features(i, j) for i, j in np.ndindex(n, m)])
    if table.ndim != 2 or table.dtype.kind not in "biuf":
        raise InputError(
            f"features(0, 0) returned {quote(features(0, 0))}; for scikit-learn, return a list of "
            "numbers, of the same length for every entry"
        )
    return table.astype(np.float64)


def _seeded(part: Any, seeds: Iterator[int]) -> Any:
    """An untrained copy of a river model, in which every unset seed, at any depth, is set."""
    from river import base, compose

    if isinstance(part, compose.Pipeline | compose.TransformerUnion):
        steps = part.steps if isinstance(part, compose.Pipeline) else part.transformers
        return part.clone({name: _seeded(step, seeds) for name, step in steps.items()})
    if isinstance(part, base.Base):
        changes = {
            name: _seeded(getattr(part, name), seeds)
            for name, parameter in inspect.signature(type(part)).parameters.items()
            if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        }
        if changes.get("seed", 0) is None:
            changes["seed"] = next(seeds)
        return part.clone(changes)
    return [_seeded(each, seeds) for each in part] if isinstance(part, list) else part
