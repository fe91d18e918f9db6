"""Least squares and ridge regression."""

from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import MultiOutputMixin, RegressorMixin
from sklearn.metrics import r2_score

from eckart import _native
from eckart._estimator import Resumable
from eckart._inputs import is_dask
from eckart._native import Summary
from eckart._types import Array, Fitted, Indices, Layout, Rows, Table
from eckart.linalg import svdvals

#: The attributes that have one row or entry for each target.
PER_TARGET = (
    "coef_",
    "intercept_",
    "standard_errors_",
    "intercept_standard_error_",
    "residual_norm_",
    "r_squared_",
)
_RIDGE_SOLVERS = ("auto", "svd", "cholesky", "lsqr", "sparse_cg", "sag", "saga", "lbfgs")


class LinearModel(MultiOutputMixin, RegressorMixin, Resumable):
    """Minimises ``‖y − Xw − b‖² + alpha‖w‖²`` for each target."""

    coef_: Array
    intercept_: Any
    standard_errors_: Array | None
    intercept_standard_error_: Any
    residual_norm_: Any
    r_squared_: Any
    rank_: int | None
    collinear_: Indices
    n_samples_: int

    _has_spectrum = False
    #: A factor whose singular values are those of the features, until they are first read.
    _triangle: Array | None = None

    @cached_property
    def singular_(self) -> Array | None:
        """The singular values of the features, centred if there is an intercept."""
        if self._triangle is None or self._layout is None:
            raise AttributeError("singular_")
        found, self._triangle = {"values": svdvals(self._triangle)}, None
        if self._layout.single:
            _native.narrow(found)
        return found["values"]

    def __getstate__(self) -> Any:
        if self._triangle is not None:
            _ = self.singular_  # far smaller than its factor
        return super().__getstate__()

    def fit(self, X: Table, y: Table, sample_weight: Table = None) -> Self:
        """Fits y, a vector or one column for each target. Weights are frequencies."""
        intercept, penalties = self._options()
        rows, layout = self._read(X, self._required(y), sample_weight)
        if not isinstance(rows, Rows):
            return self._finish_from(rows.summary(), layout)
        dense = isinstance(rows.features, np.ndarray)
        if len(penalties) == 1:
            # As in scikit-learn, sparse input has no `singular_`: it could cost more than the fit.
            options = intercept, penalties[0], self._has_spectrum and dense
            fitted, kept = _native.regression_fit(options, rows)
        elif dense and len(rows.features) >= layout.columns:
            summary = Summary()  # one pass serves every penalty
            summary.add(rows)
            return self._finish_from(summary, layout)
        else:
            fitted, kept = _fit_each_penalty(intercept, penalties, rows)
        return self._finish(layout, self._shaped(fitted, layout), kept)

    def partial_fit(self, X: Table, y: Table, sample_weight: Table = None) -> Self:
        """Adds rows. The result is that of one fit on all of them, computed when it is read."""
        self._options()
        return self._add(X, *self._read(X, self._required(y), sample_weight, min_rows=0))

    def predict(self, X: Table) -> Array:
        """The fitted value of each row."""
        return self._map_rows(_predict, X, lambda: np.shape(self.coef_)[:-1])

    def score(self, X: Table, y: Table, sample_weight: Table = None) -> float:
        """R² of the predictions for X. Of a Dask collection, only they and y are gathered."""
        given: list[Table] = [y, self.predict(X), sample_weight]
        y, predicted, sample_weight = (each.compute() if is_dask(each) else each for each in given)
        return float(r2_score(y, predicted, sample_weight=sample_weight))

    def _adopt(self, layout: Layout, fitted: Fitted) -> None:
        self._triangle = fitted.pop("_triangle", None)
        super()._adopt(layout, fitted)

    def _penalties(self) -> list[float]:
        """One penalty for all targets, or one for each."""
        raise NotImplementedError

    def _required(self, y: Table) -> Table:
        if y is None:
            name = type(self).__name__
            raise ValueError(f"{name} requires y to be passed, but the target y is None.")
        return y

    def _options(self) -> tuple[bool, list[float]]:
        if self._flag("positive"):
            raise ValueError("positive=True is not offered: Eckart has no constrained solver")
        return self._flag("fit_intercept"), self._penalties()

    def _solve(self, summary: Summary, layout: Layout) -> Fitted:
        intercept, penalties = self._options()
        fitted = _solve_each_penalty(intercept, penalties, self._has_spectrum, summary)
        return self._shaped(fitted, layout)

    def _shaped(self, fitted: Fitted, layout: Layout) -> Fitted:
        """The engine's results, which have an axis for the targets, in scikit-learn's shapes."""
        if layout.flat_target:
            fitted |= {name: fitted[name][0] for name in PER_TARGET if fitted[name] is not None}
        if not self.fit_intercept:
            fitted["intercept_"] = 0.0
        return fitted


class LinearRegression(LinearModel):
    """Ordinary least squares, for any shape and rank.

    It stands in for ``sklearn.linear_model.LinearRegression``. Dependent columns give the
    solution of least norm, and are named. The input is never changed.

    Parameters
    ----------
    fit_intercept : bool
        Add a constant term.
    copy_X, tol, n_jobs
        Accepted for compatibility, and without effect.
    positive : bool
        Only False is offered.

    Attributes
    ----------
    coef_, intercept_, rank_, singular_
        As in scikit-learn.
    standard_errors_, intercept_standard_error_
        Shaped like ``coef_`` and ``intercept_``, with NaN where they are undefined. None for
        sparse input with so many columns that it is solved by iteration.
    collinear_ : array of int
        The columns that take part in a linear dependence.
    residual_norm_, r_squared_
        Of the fit, for each target.
    accuracy_ : Accuracy
        The digits to trust in the coefficients, scaled by their columns' norms.

    Examples
    --------
    >>> line = LinearRegression().fit([[0], [1], [2]], [1, 3, 5])
    >>> line.predict([[10]]).round(6)
    array([21.])
    """

    _has_spectrum = True

    def __init__(
        self,
        *,
        fit_intercept: bool = True,
        copy_X: bool = True,
        tol: float = 1e-6,
        n_jobs: int | None = None,
        positive: bool = False,
    ) -> None:
        self.fit_intercept = fit_intercept
        self.copy_X = copy_X
        self.tol = tol
        self.n_jobs = n_jobs
        self.positive = positive

    def _penalties(self) -> list[float]:
        return [0.0]


class Ridge(LinearModel):
    """Least squares with the penalty ``alpha * ‖coef_‖²``, which spares the intercept.

    It stands in for ``sklearn.linear_model.Ridge``. The input is never changed.

    Parameters
    ----------
    alpha : float, or array of shape (n_targets,)
        The penalty, for all targets or for each.
    fit_intercept : bool
        Add a constant term.
    copy_X, max_iter, tol, solver, random_state
        Accepted for compatibility, and without effect.
    positive : bool
        Only False is offered.

    Attributes
    ----------
    coef_, intercept_
        As in scikit-learn. ``solver_`` names the route taken, and ``n_iter_`` is always 1.
    residual_norm_, r_squared_
        Of the fit, for each target.
    accuracy_ : Accuracy
        The digits to trust in the coefficients, scaled by their columns' norms.

    Examples
    --------
    >>> Ridge(alpha=2.0).fit([[0], [1], [2]], [1, 3, 5]).coef_.round(6)
    array([1.])
    """

    solver_: str
    n_iter_: int

    def __init__(
        self,
        alpha: ArrayLike = 1.0,
        *,
        fit_intercept: bool = True,
        copy_X: bool = True,
        max_iter: int | None = None,
        tol: float = 1e-4,
        solver: str = "auto",
        positive: bool = False,
        random_state: Any = None,
    ) -> None:
        self.alpha = alpha
        self.fit_intercept = fit_intercept
        self.copy_X = copy_X
        self.max_iter = max_iter
        self.tol = tol
        self.solver = solver
        self.positive = positive
        self.random_state = random_state

    def _penalties(self) -> list[float]:
        self._require_choice("solver", _RIDGE_SOLVERS)
        alpha = np.asarray(self.alpha)
        numeric = alpha.dtype.kind in "iuf" and alpha.size > 0
        penalties: list[float] = alpha.ravel().tolist()
        valid = numeric and all(0 <= penalty < np.inf for penalty in penalties)
        self._require(valid, "alpha", "a finite number of at least 0, or one for each target")
        return penalties

    def _shaped(self, fitted: Fitted, layout: Layout) -> Fitted:
        if len(fitted["coef_"]) == 1 and not layout.flat_target:
            fitted["coef_"] = fitted["coef_"][0]  # scikit-learn's Ridge flattens this one alone
        fitted |= {"solver_": fitted["accuracy_"].method, "n_iter_": 1}
        return super()._shaped(fitted, layout)


def _predict(model: LinearModel, rows: Rows, single: bool) -> Array:
    coefficients = np.asarray(model.coef_)
    intercepts = np.empty(coefficients.shape[:-1] or 1)
    intercepts[:] = model.intercept_
    predictions = _native.linear_map(rows, None, coefficients.T, intercepts, single)
    return predictions[:, 0] if coefficients.ndim == 1 else predictions


def _fit_each_penalty(
    intercept: bool, penalties: list[float], rows: Rows
) -> tuple[Fitted, Summary | None]:
    assert rows.targets is not None
    targets = rows.targets.reshape(len(rows.targets), -1)
    _check_penalty_count(penalties, targets.shape[1])
    # The first fit takes every target, so that its errors and its summary are those of the whole.
    first, summary = _native.regression_fit((intercept, penalties[0], False), rows)
    others = [
        _native.regression_fit((intercept, penalty, False), rows._replace(targets=target))[0]
        for penalty, target in zip(penalties[1:], targets.T[1:], strict=True)
    ]
    return _one_row_from_each([(fit, 0) for fit in [first, *others]]), summary


def _solve_each_penalty(
    intercept: bool, penalties: list[float], spectrum: bool, summary: Summary
) -> Fitted:
    _check_penalty_count(penalties, summary.targets)
    fits = {
        penalty: _native.regression_fit_summary((intercept, penalty, spectrum), summary)
        for penalty in set(penalties)
    }
    if len(fits) == 1:
        return fits[penalties[0]]
    return _one_row_from_each([(fits[penalty], row) for row, penalty in enumerate(penalties)])


def _check_penalty_count(penalties: list[float], targets: int) -> None:
    if len(penalties) not in (1, targets):
        raise ValueError(
            "Number of targets and number of penalties do not correspond: "
            f"{targets} != {len(penalties)}"
        )


def _one_row_from_each(picks: list[tuple[Fitted, int]]) -> Fitted:
    """Joins the given target of each fit. What the targets share comes from the least accurate."""
    joined = dict(min((fit for fit, _ in picks), key=lambda fit: fit["accuracy_"].digits))
    for name in PER_TARGET:
        known = all(fit[name] is not None for fit, _ in picks)
        joined[name] = np.stack([fit[name][row] for fit, row in picks]) if known else None
    return joined
