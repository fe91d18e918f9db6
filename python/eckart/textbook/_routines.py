"""The routines whose results have named parts."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

import eckart._textbook as native
from eckart.textbook._results import (
    QR,
    SVD,
    Array,
    Echelon,
    Eigen,
    History,
    IntegerStep,
    PCAResult,
    PowerIteration,
    Triangular,
)


def reduced_row_echelon(a: ArrayLike) -> Echelon:
    """Gauss-Jordan elimination. A pivot below 1e-10 of the largest entry counts as zero."""
    return Echelon(*native.reduced_row_echelon(a))


def eliminate(a: ArrayLike, b: ArrayLike) -> Triangular:
    """Bring a square system to upper triangular form, with partial pivoting."""
    return Triangular(*native.eliminate(a, b))


def qr_decomposition(a: ArrayLike, modified: bool = True) -> QR:
    """QR by Gram-Schmidt, for independent columns.

    Q drifts from orthogonal like κε, or like κ²ε with `modified=False`. `linalg.qr` does not.
    """
    return QR(*native.qr_decomposition(a, modified))


def power_iteration(
    a: ArrayLike | Callable[[Array], ArrayLike],
    start: ArrayLike | None = None,
    *,
    tolerance: float = 1e-12,
    max_iterations: int = 250_000,
) -> PowerIteration:
    """The eigenpair of largest magnitude of a matrix, or of a function that computes A x.

    It stops when ‖Ax − λx‖ is at most `tolerance` times the Frobenius norm of the matrix, or times
    ‖Ax‖ for a function. A matrix starts from a seeded random vector unless `start` is given.
    Without a gap between the two largest magnitudes it raises `LinAlgError`; `power_steps` shows
    what happens then, and `linalg.eigsh` is the tool for real work.
    """
    if not callable(a):
        history = History(*native.power_iteration(a, start, tolerance, max_iterations))
    elif start is None:
        raise ValueError("a function needs a start vector, which also gives the size of A")
    else:
        history = History(*native.power_iteration_on(a, start, tolerance, max_iterations))
    steps = len(history.values) - 1
    return PowerIteration(float(history.values[steps]), history.vectors[steps], steps, history)


def power_steps(a: ArrayLike, start: ArrayLike, steps: int) -> History:
    """A fixed number of steps of power iteration, whether they converge or not."""
    return History(*native.power_steps(a, start, steps))


def integer_power_iteration(a: ArrayLike, start: Sequence[int], steps: int) -> list[IntegerStep]:
    """Power iteration in whole numbers, as on paper: the start, then `steps` products."""
    return [IntegerStep(*step) for step in native.integer_power_iteration(a, start, steps)]


def eigenvalues_2x2(a: ArrayLike) -> Array | NDArray[np.complex128]:
    """The roots of the characteristic equation of any 2×2 matrix; complex only if they must be."""
    values = np.array([complex(*parts) for parts in native.eigenvalues_2x2(a)])
    return values if values.imag.any() else values.real


def symmetric_eigen_2x2(a: ArrayLike) -> Eigen:
    """The eigenpairs of a symmetric 2×2 matrix, in closed form."""
    return Eigen(*native.symmetric_eigen_2x2(a))


def symmetric_eigen(a: ArrayLike) -> Eigen:
    """The eigenpairs of a symmetric matrix up to 256×256, by power iteration with deflation.

    Values of equal size, such as 3 and −3, raise `LinAlgError`. For real work use `linalg.eigh`,
    and mind that its order is ascending.
    """
    return Eigen(*native.symmetric_eigen(a))


def svd_via_eigen(a: ArrayLike, k: int | None = None) -> SVD:
    """The SVD, or its first `k` triplets, from the eigenpairs of AᵀA.

    Singular values below about 1e-6 σ₁ are lost in the squaring and dropped. `linalg.svd` finds
    them.
    """
    return SVD(*native.svd_via_eigen(a, k))


def pca(data: ArrayLike, n_components: int | None = None) -> PCAResult:
    """PCA as `svd_via_eigen` of the centred data, one example a row.

    Directions with no variance are left out. For real work use `eckart.PCA`.
    """
    return PCAResult(*native.pca(data, n_components))


def align_signs(reference: ArrayLike, other: ArrayLike) -> Array:
    """`other`, with each column flipped if it points away from that column of `reference`.

    Two flat vectors count as one column each.
    """
    if np.ndim(reference) == np.ndim(other) == 1:
        return native.align_signs(np.expand_dims(reference, 1), np.expand_dims(other, 1))[:, 0]
    return native.align_signs(reference, other)
