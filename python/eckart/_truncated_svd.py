"""The truncated SVD as a transformer."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np

from eckart import _native
from eckart._estimator import is_count
from eckart._native import Leading, Moments
from eckart._projection import Projection
from eckart._types import Array, Fitted, Rows, Table

if TYPE_CHECKING:
    from eckart._dask import Partitions


class TruncatedSVD(Projection):
    """The leading singular vectors of data that is not centred, as in latent semantic analysis.

    It stands in for ``sklearn.decomposition.TruncatedSVD``, but iterates until the answer is
    right. Sparse input is never made dense.

    Parameters
    ----------
    n_components : int
        How many to keep, up to the shorter side of the data.
    algorithm, n_iter, n_oversamples, power_iteration_normalizer, random_state, tol
        Accepted for compatibility, and without effect.

    Attributes
    ----------
    components_, singular_values_, explained_variance_, explained_variance_ratio_
        As in scikit-learn.
    accuracy_ : Accuracy
        The digits to trust in the worst kept value that is not numerically zero.

    Examples
    --------
    >>> TruncatedSVD(1).fit([[3, 4], [0, 0]]).singular_values_.round(6)
    array([5.])
    """

    singular_values_: Array
    explained_variance_: Array
    explained_variance_ratio_: Array

    def __init__(
        self,
        n_components: int = 2,
        *,
        algorithm: str = "randomized",
        n_iter: int = 5,
        n_oversamples: int = 10,
        power_iteration_normalizer: str = "auto",
        random_state: Any = None,
        tol: float = 0.0,
    ) -> None:
        self.n_components = n_components
        self.algorithm = algorithm
        self.n_iter = n_iter
        self.n_oversamples = n_oversamples
        self.power_iteration_normalizer = power_iteration_normalizer
        self.random_state = random_state
        self.tol = tol

    def fit(self, X: Table, y: Table = None) -> Self:
        """Finds the leading right singular vectors of X."""
        self._fit(X)
        return self

    def fit_transform(self, X: Table, y: Table = None) -> Array:
        """Fits, and returns the coordinates of X along the components."""
        scores = self._fit(X)
        return self._scores(X) if scores is None else scores

    def _project(self, rows: Rows, single: bool) -> Array:
        return _native.linear_map(rows, None, self.components_.T, None, single)

    def _expand(self, rows: Rows, single: bool) -> Array:
        return _native.linear_map(rows, None, self.components_, None, single)

    def _fit(self, X: Table) -> Array | None:
        """Fits, and returns the scores if X is in memory, since the variances need them anyway."""
        self._require_choice("algorithm", ("randomized", "arpack"))
        k = self.n_components
        self._require(is_count(k) and k >= 1, "n_components", "a count of at least 1")
        rows, layout = self._read(X)
        if isinstance(rows, Rows):
            found = _native.top_svd(rows.features, k)
            scores = _native.linear_map(rows, None, found.right, None, layout.single)
            moments = [Moments.of(Rows(scores)), Moments.of(rows)]
        else:
            scores, found = None, _decompose_partitions(rows, k)
            moments = rows.reduce(_moments, _merged, found.right)
        variances, ratios = map(np.array, _native.variance_shares(*moments))
        shares = {"explained_variance_": variances, "explained_variance_ratio_": ratios}
        self._adopt(layout, attributes(found) | shares)
        return scores


def attributes(found: Leading) -> Fitted:
    return {
        "components_": found.right.T,
        "singular_values_": found.values,
        "accuracy_": found.accuracy,
    }


def _decompose_partitions(rows: "Partitions", k: int) -> Leading:
    if not rows.too_wide:
        return _native.top_svd_of_summary(rows.summary(), k)
    rows.moments()  # meets any NaN in a pass that can name its place
    return _native.top_svd(rows.products(), k)


def _moments(rows: Rows, vectors: Array) -> list[Moments]:
    """Of the scores, and of the rows themselves."""
    return [
        Moments.of(Rows(_native.linear_map(rows, None, vectors, None, False))),
        Moments.of(rows),
    ]


def _merged(parts: list[list[Moments]]) -> list[Moments]:
    return [Moments.merged(alike) for alike in zip(*parts, strict=True)]
