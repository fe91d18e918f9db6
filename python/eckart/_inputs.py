"""Brings what users pass to an estimator into the forms that the engine reads.

Float arrays go through untouched. NaN and infinity are left for the engine, which meets them
anyway and says where they are.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, validate_data

from eckart._types import Array, Rows, Table

_FLOATS = (np.float64, np.float32)


def is_dask(X: Table) -> bool:
    kind = type(X)
    return (
        kind is not np.ndarray and hasattr(kind, "__dask_graph__") and hasattr(kind, "to_delayed")
    )


def is_single(features: Table) -> bool:
    return features.dtype.type is np.float32


def as_features(X: Table, min_rows: int = 1) -> Table:
    """A float matrix: a NumPy array, or a SciPy matrix in CSR or CSC form."""
    if _is_float_array(X) and X.ndim == 2 and X.shape[0] >= min_rows and X.shape[1] > 0:
        return X
    if (
        type(X).__module__.partition(".")[0] == "sparse"
    ):  # PyData's arrays, as Dask chunks often are
        X = X.to_scipy_sparse()
    return _as_floats(X, "X", accept_sparse=("csr", "csc"), ensure_min_samples=min_rows)


def as_rows(X: Table, y: Table, sample_weight: Table, min_rows: int = 1) -> Rows:
    """Features with their targets and weights, either of which may be None."""
    features = as_features(X, min_rows)
    count = features.shape[0]
    targets = None if y is None else _as_targets(y, count)
    weights = None if sample_weight is None else _as_weights(sample_weight, count)
    return Rows(features, targets, weights)


def feature_names(X: Table) -> NDArray[np.object_] | None:
    """The column names of a frame, by scikit-learn's rules."""
    if isinstance(X, np.ndarray):
        return None
    # The names go on a scratch estimator, so that a fit which fails later has changed nothing.
    scratch = BaseEstimator()
    validate_data(scratch, X, skip_check_array=True)
    return getattr(scratch, "feature_names_in_", None)


def check_row_counts(name: str, found: int, expected: int) -> None:
    if found != expected:
        raise ValueError(
            "Found input variables with inconsistent numbers of samples: "
            f"X has {expected} and {name} has {found}"
        )


def _as_targets(y: Table, count: int) -> Array:
    plain = _is_float_array(y) and y.ndim == 1
    targets: Array = y if plain else _as_floats(y, "y", ensure_2d=False, ensure_min_samples=0)
    if targets.ndim == 0:
        raise ValueError("y should be a 1d array or a matrix, not a single number")
    check_row_counts("y", len(targets), count)
    return targets


def _as_weights(sample_weight: Table, count: int) -> Array:
    weights: Array = _as_floats(
        sample_weight, "sample_weight", ensure_2d=False, ensure_min_samples=0
    )
    if weights.ndim == 0:
        return np.full(count, weights)
    if weights.ndim != 1:
        raise ValueError(f"Sample weights must be 1D array or scalar, not of shape {weights.shape}")
    check_row_counts("sample_weight", len(weights), count)
    return weights


def _is_float_array(X: Table) -> bool:
    return type(X) in (np.ndarray, np.memmap) and X.dtype.type in _FLOATS


def _as_floats(X: Table, name: str, **options: Any) -> Table:
    if isinstance(X, np.ma.MaskedArray) and np.ma.is_masked(X):
        place = np.argwhere(np.ma.getmaskarray(X))[0].tolist()
        raise ValueError(f"{name} has a masked entry at {place}; fill it or leave its row out")
    if isinstance(X, np.matrix):
        X = np.asarray(X)
    return check_array(X, dtype=_FLOATS, ensure_all_finite=False, input_name=name, **options)
