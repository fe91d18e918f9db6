"""What the estimators share: reading input, holding results, and continuing a fit."""

import copy
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted, validate_data

from eckart._inputs import as_features, as_rows, feature_names, is_dask, is_single
from eckart._native import Summary, narrow
from eckart._types import Accuracy, Array, Fitted, Layout, Rows, Table

if TYPE_CHECKING:
    from eckart._dask import Partitions

#: `fit` keeps a summary that it had to make, for `partial_fit`, while that is at most 8 MB.
MAX_KEPT_COLUMNS = 1000


class Estimator(BaseEstimator):
    """A model whose whole state is its attributes, so editing one changes what it computes."""

    n_features_in_: int
    accuracy_: Accuracy

    _layout: Layout | None = None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _read(
        self, X: Table, y: Table = None, sample_weight: Table = None, min_rows: int = 1
    ) -> "tuple[Rows | Partitions, Layout]":
        if is_dask(X):
            from eckart._dask import Partitions

            partitions = Partitions(X, y, sample_weight)
            return partitions, partitions.layout
        rows = as_rows(X, y, sample_weight, min_rows)
        flat_target = rows.targets is not None and rows.targets.ndim == 1
        columns, single = rows.features.shape[1], is_single(rows.features)
        return rows, Layout(columns, feature_names(X), single, flat_target)

    def _adopt(self, layout: Layout, fitted: Fitted) -> None:
        """Replaces every fitted attribute."""
        state = self.__dict__
        if layout.single:
            narrow(fitted)
        for name in [name for name in state if _is_result(name)]:
            del state[name]
        state.update(fitted, _layout=layout, n_features_in_=layout.columns)
        if layout.names is None:
            state.pop("feature_names_in_", None)
        else:
            state["feature_names_in_"] = layout.names

    def _check_columns(self, X: Table, columns: int) -> None:
        """Fails unless X has the columns of the fit; `columns` is their number."""
        state = self.__dict__
        unnamed = isinstance(X, np.ndarray) and "feature_names_in_" not in state
        if unnamed and columns == state.get("n_features_in_"):
            return
        if is_dask(X):
            from eckart._dask import header

            X = header(X, columns)
        validate_data(self, X, y="no_validation", reset=False, skip_check_array=True)

    def _map_rows(
        self,
        compute: Callable[[Self, Rows, bool], Array],
        X: Table,
        row_shape: Callable[[], tuple[int, ...]],
        are_features: bool = True,
    ) -> Array:
        """Calls ``compute(model, rows, single)`` on X, or lazily on each of its partitions."""
        if self._layout is None:
            check_is_fitted(self)
        single = self._layout is not None and self._layout.single
        if is_dask(X):
            from eckart._dask import Partitions

            partitions = Partitions(X)
            if are_features:
                self._check_columns(X, partitions.layout.columns)
            single = single and partitions.layout.single
            return partitions.map(row_shape(), single, compute, self._snapshot())
        features = as_features(X)
        if are_features:
            self._check_columns(X, features.shape[1])
        return compute(self, Rows(features), single and is_single(features))

    def _snapshot(self) -> Self:
        """A copy for lazy results, which a later fit of this model must not change."""
        return copy.deepcopy(self)

    def _require(self, condition: bool, parameter: str, expected: str) -> None:
        if not condition:
            raise ValueError(
                f"The {parameter!r} parameter of {type(self).__name__} must be {expected}. "
                f"Got {getattr(self, parameter)!r} instead."
            )

    def _flag(self, parameter: str) -> bool:
        value = getattr(self, parameter)
        self._require(isinstance(value, bool | np.bool_), parameter, "True or False")
        return bool(value)

    def _require_choice(self, parameter: str, choices: tuple[str, ...]) -> None:
        if getattr(self, parameter) not in choices:
            self._require(False, parameter, "one of " + ", ".join(map(repr, choices)))


class Resumable(Estimator):
    """A model that can be derived from a summary of its rows, and so can take more of them."""

    _summary: Summary | None = None
    #: Whether the results follow from the summary when they are first read.
    _streamed = False

    def _solve(self, summary: Summary, layout: Layout) -> Fitted:
        """The fitted attributes for the rows of a summary, under the present parameters."""
        raise NotImplementedError

    def _finish(self, layout: Layout, fitted: Fitted, summary: Summary | None) -> Self:
        self._adopt(layout, fitted)
        self._summary, self._streamed = summary, False
        return self

    def _finish_from(self, summary: Summary, layout: Layout) -> Self:
        fitted = self._solve(summary, layout)
        if layout.columns > MAX_KEPT_COLUMNS:
            return self._finish(layout, fitted, None)
        summary.compact()  # nobody expects a fitted model to hold the rows
        return self._finish(layout, fitted, summary)

    def _add(self, X: Table, rows: "Rows | Partitions", layout: Layout) -> Self:
        summary = self._summary_to_continue()
        if self._layout is not None:
            self._check_columns(X, layout.columns)
            layout = self._layout._replace(single=self._layout.single and layout.single)
        rows_before = summary.rows
        try:
            if isinstance(rows, Rows):
                summary.add(rows)
            else:
                summary = Summary.merged([summary, rows.summary()])
        finally:
            # Ctrl-C can arrive just after the batch went in, and the old results are stale then.
            if summary.rows != rows_before:
                self._adopt(layout, {})
                self._summary, self._streamed = summary, True
        return self

    def _summary_to_continue(self) -> Summary:
        if self._summary is not None:
            return self._summary
        if self._layout is None:
            return Summary()
        raise ValueError(
            f"partial_fit cannot continue this {type(self).__name__}: it was loaded from a file, "
            "or fitted on too much data for fit to keep a summary. Give every batch, the first "
            "included, to partial_fit of a new estimator."
        )

    def _snapshot(self) -> Self:
        self._solve_if_pending()
        bare = copy.copy(self)
        bare._summary, bare._streamed = None, False
        return copy.deepcopy(bare)

    def set_params(self, **params: Any) -> Self:
        """Sets parameters. After `partial_fit`, the results follow them without the data."""
        super().set_params(**params)
        if self._streamed and self._layout is not None:
            self._adopt(self._layout, {})
        return self

    def _solve_if_pending(self) -> None:
        if not self._streamed or "accuracy_" in self.__dict__:
            return
        assert self._summary is not None and self._layout is not None
        try:
            fitted = self._solve(self._summary, self._layout)
        except ValueError as error:
            message = f"This {type(self).__name__} has no result from its rows so far: {error}"
            raise NotFittedError(message) from error
        self._adopt(self._layout, fitted)

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if _is_result(name):
                self._solve_if_pending()
            return object.__getattribute__(self, name)


def is_count(value: object) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool)


def _is_result(name: str) -> bool:
    return name[-1:] == "_" and name[0] != "_" and not name.endswith("_in_")
