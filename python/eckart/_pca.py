"""Principal component analysis."""

import sys
from typing import Any, Literal, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from eckart import _native
from eckart._estimator import Resumable, is_count
from eckart._projection import Projection
from eckart._types import Array, Fitted, Indices, Layout, Rows, Table, float_type

_SOLVERS = ("auto", "full", "covariance_eigh", "arpack", "randomized")


class PCA(Projection, Resumable):
    """Principal component analysis of dense, sparse, streamed or distributed data.

    It stands in for ``sklearn.decomposition.PCA``. The input is never changed.

    Parameters
    ----------
    n_components : int, float, "mle" or None
        How many components to keep: a count, the fewest that explain this share of the
        variance, Minka's estimate, or all.
    scale : bool
        Divide each column by its standard deviation first.
    whiten : bool
        Give each score unit variance.
    copy, svd_solver, tol, iterated_power, n_oversamples, power_iteration_normalizer, random_state
        Accepted for compatibility, and without effect: the route is chosen and checked for
        each input, and the same call gives the same result.

    Attributes
    ----------
    components_ : array of shape (n_components_, n_features_in_)
        The principal axes, by falling variance. The largest entry of each is positive.
    explained_variance_, explained_variance_ratio_, singular_values_, mean_, noise_variance_
        As in scikit-learn, and so are ``n_components_``, ``n_samples_`` and the feature names.
    scale_ : array or None
        What each column is divided by.
    constant_columns_ : array of int
        The columns that do not vary, and so contribute nothing.
    rank_ : int
        How many of the kept components are not numerically zero.
    total_weight_ : float
        The sum of the rows' weights.
    accuracy_ : Accuracy
        The digits to trust in the worst kept variance that is not numerically zero.

    Examples
    --------
    >>> pca = PCA(1).fit([[0, 0], [3, 4], [6, 8]])
    >>> pca.components_.round(6)
    array([[0.6, 0.8]])
    """

    explained_variance_: Array
    explained_variance_ratio_: Array
    singular_values_: Array
    mean_: Array
    scale_: Array | None
    constant_columns_: Indices
    noise_variance_: float
    n_components_: int
    n_samples_: int
    rank_: int
    total_weight_: float

    def __init__(
        self,
        n_components: float | Literal["mle"] | None = None,
        *,
        scale: bool = False,
        copy: bool = True,
        whiten: bool = False,
        svd_solver: str = "auto",
        tol: float = 0.0,
        iterated_power: int | str = "auto",
        n_oversamples: int = 10,
        power_iteration_normalizer: str = "auto",
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.scale = scale
        self.copy = copy
        self.whiten = whiten
        self.svd_solver = svd_solver
        self.tol = tol
        self.iterated_power = iterated_power
        self.n_oversamples = n_oversamples
        self.power_iteration_normalizer = power_iteration_normalizer
        self.random_state = random_state

    def fit(self, X: Table, y: Table = None, sample_weight: Table = None) -> Self:
        """Finds the components of X. Weights are frequencies: 2 counts a row twice."""
        options = self._options()
        rows, layout = self._read(X, None, sample_weight)
        if isinstance(rows, Rows):
            return self._finish(layout, *_native.pca_fit(options, rows))
        if rows.too_wide and self.n_components not in (None, "mle"):
            moments = rows.moments()
            products = rows.products(moments, self.scale)
            return self._finish(layout, _native.pca_fit_operator(options, products, moments), None)
        return self._finish_from(rows.summary(), layout)

    def partial_fit(self, X: Table, y: Table = None, sample_weight: Table = None) -> Self:
        """Adds rows. The result is that of one fit on all of them, computed when it is read."""
        keep, _, _ = self._options()
        rows, layout = self._read(X, None, sample_weight, min_rows=0)
        if self._layout is None and isinstance(keep, int):
            self._require(keep <= layout.columns, "n_components", f"at most {layout.columns}")
        return self._add(X, rows, layout)

    def fit_transform(self, X: Table, y: Table = None, sample_weight: Table = None) -> Array:
        """Fits, and returns the scores of X."""
        return self.fit(X, sample_weight=sample_weight)._scores(X)

    def get_covariance(self) -> Array:
        """The covariance of the columns under the probabilistic PCA model."""
        return self._covariance(inverse=False)

    def get_precision(self) -> Array:
        """The inverse of `get_covariance`."""
        return self._covariance(inverse=True)

    def score_samples(self, X: Table) -> Array:
        """The log-likelihood of each row under the probabilistic PCA model."""
        return self._map_rows(_log_likelihoods, X, tuple)

    def score(self, X: Table, y: Table = None) -> float:
        """The mean log-likelihood of the rows."""
        return float(self.score_samples(X).mean(dtype=np.float64))

    def _is_bare(self) -> bool:
        """Whether the mean and components are the whole map, so that the rest need not be read."""
        fits = np.shape(self.mean_) == np.shape(self.components_)[1:]
        return fits and not self.whiten and self.scale_ is None

    def _project(self, rows: Rows, single: bool) -> Array:
        if not self._is_bare():
            return _native.pca_transform(self, rows, single)
        return _native.linear_map(rows, self.mean_, self.components_.T, None, single)

    def _expand(self, rows: Rows, single: bool) -> Array:
        if not self._is_bare():
            return _native.pca_inverse_transform(self, rows, single)
        return _native.linear_map(rows, None, self.components_, self.mean_, single)

    def _covariance(self, inverse: bool) -> Array:
        check_is_fitted(self)
        return _native.pca_covariance(self, inverse).astype(self.components_.dtype, copy=False)

    def _solve(self, summary: _native.Summary, layout: Layout) -> Fitted:
        return _native.pca_fit_summary(self._options(), summary)

    def _options(self) -> tuple[float | str | None, bool, bool]:
        self._require_choice("svd_solver", _SOLVERS)
        return self._keep(), self._flag("scale"), self._flag("whiten")

    def _keep(self) -> float | str | None:
        keep: Any = self.n_components
        if is_count(keep) and keep >= 0:
            return min(int(keep), sys.maxsize)
        if isinstance(keep, float | np.floating) and 0 < keep < 1:
            return float(keep)
        expected = "a count, a share of the variance between 0 and 1, 'mle' or None"
        self._require(keep is None or keep == "mle", "n_components", expected)
        return self.n_components


def _log_likelihoods(model: PCA, rows: Rows, single: bool) -> Array:
    return _native.pca_log_likelihoods(model, rows).astype(float_type(single), copy=False)
