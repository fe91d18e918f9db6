"""The tuples that `eckart.linalg` returns."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from eckart._types import Accuracy, Array, Indices


class EigResult(NamedTuple):
    eigenvalues: NDArray[np.inexact[Any]]
    eigenvectors: NDArray[np.inexact[Any]]


class EighResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


class QRResult(NamedTuple):
    Q: Array
    R: Array


class SlogdetResult(NamedTuple):
    sign: Any
    logabsdet: Any


class SVDResult(NamedTuple):
    U: Array
    S: Array
    Vh: Array


class LstsqResult(tuple[Array, Array, np.int32, Array]):
    """NumPy's ``(x, residuals, rank, s)``, which also says how far to trust ``x``."""

    accuracy: Accuracy
    collinear: Indices
    """The columns that take part in a linear dependence."""


class TopKResult(tuple[Any, ...]):
    """SciPy's tuple of values and vectors, with the evidence that they are right."""

    accuracy: Accuracy
    residuals: Array
    """The norm of each value's residual."""
    passes: int
    """How often the matrix was read."""
