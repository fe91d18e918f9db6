"""Dense factorizations and solvers. Shapes, types and stacks are handled natively."""

from typing import Any, Literal, overload

import numpy as np
from numpy import ndarray
from numpy.typing import ArrayLike, NDArray

from eckart import _native
from eckart._types import Array
from eckart.linalg._results import (
    EighResult,
    EigResult,
    LstsqResult,
    QRResult,
    SlogdetResult,
    SVDResult,
)


def solve(a: ArrayLike, b: ArrayLike) -> Array:
    """Solves ``a @ x = b`` for square ``a``. A ``b`` with one axis is a vector."""
    return _like(b, _native.solve(a, b))


def inv(a: ArrayLike) -> Array:
    """The inverse of a square matrix."""
    return _like(a, _native.inv(a))


def det(a: ArrayLike) -> Any:
    """The determinant. `slogdet` serves where it is out of range."""
    return _native.det(a)


def slogdet(a: ArrayLike) -> SlogdetResult:
    """The sign of the determinant, and the logarithm of its size."""
    return SlogdetResult(*_native.slogdet(a))


def cholesky(a: ArrayLike, /, *, upper: bool = False) -> Array:
    """The lower triangular ``L`` with ``a = L @ L.T``, or its transpose. Reads that triangle."""
    return _like(a, _native.cholesky(a, bool(upper)))


@overload
def qr(a: ArrayLike, mode: Literal["reduced", "complete"] = "reduced") -> QRResult: ...
@overload
def qr(a: ArrayLike, mode: Literal["r"]) -> Array: ...
def qr(a: ArrayLike, mode: str = "reduced") -> QRResult | Array:
    """``a = Q @ R``, with orthonormal columns in ``Q`` and ``R`` upper triangular."""
    if mode == "r":
        return _like(a, _native.qr_r(a))
    if mode not in ("reduced", "complete"):
        raise ValueError(f"mode={mode!r} is not offered: use 'reduced', 'complete' or 'r'")
    q, r = _native.qr(a, mode == "complete")
    return QRResult(_like(a, q), _like(a, r))


def eigh(a: ArrayLike, UPLO: str = "L") -> EighResult:
    """Ascending eigenvalues and eigenvectors of the symmetric matrix with this triangle."""
    values, vectors = _native.eigh(a, _is_upper(UPLO))
    return EighResult(values, _like(a, vectors))


def eigvalsh(a: ArrayLike, UPLO: str = "L") -> Array:
    """Ascending eigenvalues of the symmetric matrix with this triangle."""
    return _native.eigvalsh(a, _is_upper(UPLO))


def eig(a: ArrayLike) -> EigResult:
    """Eigenvalues and unit eigenvectors of a square matrix; complex only if some value is."""
    values, vectors = _native.eig(a)
    if not values.imag.any():
        values, vectors = values.real, vectors.real
    return EigResult(values, _like(a, vectors))


def eigvals(a: ArrayLike) -> NDArray[np.inexact[Any]]:
    """Eigenvalues of a square matrix; complex only if some value is."""
    values = _native.eigvals(a)
    return values if values.imag.any() else values.real


@overload
def svd(
    a: ArrayLike,
    full_matrices: bool = True,
    compute_uv: Literal[True] = True,
    hermitian: bool = False,
) -> SVDResult: ...
@overload
def svd(
    a: ArrayLike, full_matrices: bool = True, *, compute_uv: Literal[False], hermitian: bool = False
) -> Array: ...
@overload
def svd(
    a: ArrayLike, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False
) -> SVDResult | Array: ...
def svd(
    a: ArrayLike, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False
) -> SVDResult | Array:
    """``a = U @ diag(S) @ Vh``, with ``S`` descending."""
    whole = _mirrored(a) if hermitian else a
    if not compute_uv:
        return _native.svdvals(whole)
    u, values, vh = _native.svd(whole, bool(full_matrices))
    return SVDResult(_like(a, u), values, _like(a, vh))


def svdvals(x: ArrayLike, /) -> Array:
    """The singular values, descending."""
    return _native.svdvals(x)


def lstsq(a: ArrayLike, b: ArrayLike, rcond: float | None = None) -> LstsqResult:
    """The least-squares solution of least norm, as ``(x, residuals, rank, s)``.

    Without ``rcond`` the rank is decided on columns of equal norm, so units do not change it.
    The tuple also has the attributes ``accuracy`` and ``collinear``.
    """
    (x, residuals, rank, values), accuracy, collinear = _native.lstsq(a, b, rcond)
    result = LstsqResult((_like(b, x), _like(b, residuals), rank, values))
    result.accuracy, result.collinear = accuracy, collinear
    return result


def pinv(
    a: ArrayLike,
    rcond: ArrayLike | None = None,
    hermitian: bool = False,
    *,
    rtol: ArrayLike | None = None,
) -> Array:
    """The pseudo-inverse. Singular values up to ``rcond`` times the largest count as zero."""
    if rcond is not None and rtol is not None:
        raise ValueError("`rtol` and `rcond` can't be both set.")
    whole = _mirrored(a) if hermitian else a
    return _like(a, _native.pinv(whole, rtol if rcond is None else rcond))


def matrix_rank(
    A: ArrayLike,
    tol: ArrayLike | None = None,
    hermitian: bool = False,
    *,
    rtol: ArrayLike | None = None,
) -> Any:
    """The number of singular values above ``tol``, or above ``rtol`` times the largest."""
    if tol is not None and rtol is not None:
        raise ValueError("`tol` and `rtol` can't be both set.")
    if np.ndim(A) < 2:
        return int(_native.matrix_rank(np.reshape(A, (1, -1)), 0.0, True))
    whole = _mirrored(A) if hermitian else A
    return _native.matrix_rank(whole, rtol if tol is None else tol, tol is not None)


def null_space(
    A: ArrayLike,
    rcond: float | None = None,
    *,
    overwrite_a: bool = False,
    check_finite: bool = True,
    lapack_driver: str = "gesdd",
) -> Array:
    """Orthonormal columns that span the solutions of ``A @ x = 0``."""
    return _basis(A, True, rcond)


def orth(A: ArrayLike, rcond: float | None = None) -> Array:
    """Orthonormal columns that span the columns of ``A``."""
    return _basis(A, False, rcond)


def _basis(a: Any, null: bool, rcond: float | None) -> Array:
    if np.ndim(a) > 2:
        return np.stack([_basis(each, null, rcond) for each in a])
    return _native.basis(a, null, rcond)


def _like(given: ArrayLike, result: NDArray[Any]) -> NDArray[Any]:
    """The result in the input's subclass, which matters for `numpy.matrix` and its ``*``."""
    if type(given) is ndarray or not isinstance(given, ndarray):
        return result
    return given.__array_wrap__(result)


def _is_upper(triangle: str) -> bool:
    if triangle not in ("L", "U", "l", "u"):
        raise ValueError("UPLO argument must be 'L' or 'U'")
    return triangle in "Uu"


def _mirrored(a: ArrayLike) -> NDArray[Any]:
    """The symmetric matrices with the lower triangles of ``a``, as ``hermitian=True`` reads it."""
    a = np.asarray(a)
    if a.ndim < 2 or a.shape[-2] != a.shape[-1]:
        raise np.linalg.LinAlgError(f"hermitian=True needs square matrices, not shape {a.shape}")
    return np.where(np.tri(a.shape[-1], dtype=bool), a, a.mT)
