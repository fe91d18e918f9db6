"""Norms and condition numbers."""

import math
import operator
from typing import Any, SupportsIndex

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import ArrayLike, NDArray

from eckart import _native

Order = float | str | None

_MATRIX_NORMS: dict[Order, str] = {
    "fro": "frobenius",
    "f": "frobenius",
    "nuc": "nuclear",
    2: "spectral",
    -2: "smallest-singular",
    1: "max-column-sum",
    -1: "min-column-sum",
    math.inf: "max-row-sum",
    -math.inf: "min-row-sum",
}


def norm(
    x: ArrayLike,
    ord: Order = None,
    axis: SupportsIndex | tuple[SupportsIndex, ...] | None = None,
    keepdims: bool = False,
) -> Any:
    """A vector norm along one axis, or a matrix norm along two. It does not overflow on the way."""
    x = np.asarray(x)
    if axis is None:
        if ord is None:
            result = _native.vector_norm(x.ravel("K"), 2.0)
        else:
            result = _norm_of_last_axes(x, ord, x.ndim)
        return result.reshape((1,) * x.ndim) if keepdims else result
    axes = _as_axes(axis, x.ndim)
    others = [other for other in range(x.ndim) if other not in axes]
    result = _norm_of_last_axes(x.transpose(*others, *axes), ord, len(axes))
    return np.expand_dims(result, axes) if keepdims else result


def cond(x: ArrayLike, p: Order = None) -> Any:
    """The condition number in the norm ``p``, by default σ₁/σₙ. It is infinite if singular."""
    return _native.cond(x, _matrix_norm_name(2 if p is None else p))


def _as_axes(axis: Any, count: int) -> tuple[int, ...]:
    if isinstance(axis, tuple):
        return normalize_axis_tuple(axis, count)
    try:
        index = operator.index(axis)
    except TypeError as error:
        raise TypeError("'axis' must be None, an integer or a tuple of integers") from error
    return (np.lib.array_utils.normalize_axis_index(index, count),)


def _norm_of_last_axes(x: NDArray[Any], order: Order, axes: int) -> Any:
    if axes == 2:
        return _native.matrix_norm(x, _matrix_norm_name("fro" if order is None else order))
    if axes != 1:
        raise ValueError("Improper number of dimensions to norm.")
    if isinstance(order, str):
        raise ValueError(f"Invalid norm order '{order}' for vectors")
    p = 2.0 if order is None else order
    if x.ndim == 1:
        return _native.vector_norm(x, p)
    leading = x.shape[:-1]
    return _native.row_norms(x.reshape(math.prod(leading), x.shape[-1]), p).reshape(leading)


def _matrix_norm_name(order: Order) -> str:
    if order not in _MATRIX_NORMS:
        raise ValueError("Invalid norm order for matrices.")
    return _MATRIX_NORMS[order]
