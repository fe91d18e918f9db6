"""What the routines return when it is more than one array."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]


class Echelon(NamedTuple):
    """A reduced row echelon form, and its pivot columns counted from 0."""

    reduced: Array
    pivots: list[int]


class Triangular(NamedTuple):
    """A x = b reduced to `upper @ x = right_side`, after `swaps` exchanges of rows."""

    upper: Array
    right_side: Array
    swaps: int


class QR(NamedTuple):
    """A = Q R, with orthonormal columns in `q` and a positive diagonal in the triangular `r`."""

    q: Array
    r: Array


class Eigen(NamedTuple):
    """Eigenvalues in descending order, and their unit eigenvectors as columns."""

    values: Array
    vectors: Array


class History(NamedTuple):
    """For the start and each step: the unit vector x (a row), λ = xᵀAx, and ‖Ax − λx‖."""

    vectors: Array
    values: Array
    residuals: Array


class PowerIteration(NamedTuple):
    """The eigenpair of largest magnitude, and how it was reached."""

    value: float
    vector: Array
    iterations: int
    history: History


class IntegerStep(NamedTuple):
    """A product of whole numbers, before and after its common factor is cancelled."""

    product: list[int]
    reduced: list[int]


class SVD(NamedTuple):
    """A = (u * s) @ vt, with one triplet for each singular value that is not zero."""

    u: Array
    s: Array
    vt: Array


class PCAResult(NamedTuple):
    """Components as rows, variances with the divisor m − 1, their shares, and the scores."""

    mean: Array
    components: Array
    variances: Array
    ratios: Array
    scores: Array
