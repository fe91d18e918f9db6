"""A few singular triplets or eigenpairs of a dense, sparse or matrix-free operator."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eckart import _native
from eckart._types import Array, Products, Table, UnsupportedTypeError, float_type
from eckart.linalg._results import TopKResult

#: SciPy's `maxiter` counts ARPACK's restarts, between which it makes about this many products.
PASSES_PER_ITERATION = 20


def svds(
    A: Table,
    k: int = 6,
    ncv: int | None = None,
    tol: float = 0,
    which: str = "LM",
    v0: Any = None,
    maxiter: int | None = None,
    return_singular_vectors: bool | str = True,
    solver: str = "arpack",
    rng: Any = None,
    options: Any = None,
    *,
    random_state: Any = None,
) -> Any:
    """The ``k`` largest singular triplets as ``(u, s, vh)``, with ``s`` ascending as in SciPy.

    ``A`` is an array, a sparse matrix or a ``LinearOperator``, and ``k`` may reach its shorter
    side. ``tol`` can only tighten the default. ``ncv``, ``v0``, ``solver``, ``rng`` and ``options``
    have no effect. The tuple also has the attributes ``accuracy``, ``residuals`` and ``passes``.
    """
    if which != "LM":
        raise ValueError(f"which={which!r} is not offered: svds finds the largest values, 'LM'")
    if return_singular_vectors not in (True, False, "u", "vh"):
        raise ValueError("`return_singular_vectors` must be True, False, 'u' or 'vh'")
    source, single = _as_source(A, symmetric=False)
    with_u = return_singular_vectors in (True, "u")
    found = _native.top_svd(source, _count(k, source), *_limits(tol, maxiter), with_u)
    order = np.arange(len(found.values))[::-1]
    values = _picked(found.values, order, single)
    if not return_singular_vectors:
        return values
    u = None if found.left is None else _picked(found.left, order, single)
    vh = None if return_singular_vectors == "u" else _picked(found.right, order, single).T
    return _result((u, values, vh), found, order)


def eigsh(
    A: Table,
    k: int = 6,
    M: Any = None,
    sigma: float | None = None,
    which: str = "LM",
    v0: Any = None,
    ncv: int | None = None,
    maxiter: int | None = None,
    tol: float = 0,
    return_eigenvectors: bool = True,
    Minv: Any = None,
    OPinv: Any = None,
    mode: str = "normal",
    rng: Any = None,
) -> Any:
    """``k`` eigenpairs of a symmetric matrix as ``(w, v)``, with ``w`` ascending.

    ``which`` asks for the largest or smallest values, algebraically (``"LA"``, ``"SA"``) or by
    magnitude (``"LM"``, ``"SM"``). Every copy of a repeated value is found. ``tol`` can only
    tighten the default, and ``v0``, ``ncv`` and ``rng`` have no effect. The tuple also has the
    attributes ``accuracy``, ``residuals`` and ``passes``.
    """
    for name, value in {"M": M, "Minv": Minv}.items():
        if value is not None:
            raise ValueError(f"{name} is not offered: eigsh does not solve generalized problems")
    for name, value in {"sigma": sigma, "OPinv": OPinv}.items():
        if value is not None:
            raise ValueError(f"{name} is not offered: eigsh has no shift-invert mode")
    if mode != "normal":
        raise ValueError(f"mode={mode!r} is not offered: eigsh has no shift-invert mode")
    source, single = _as_source(A, symmetric=True)
    found = _native.top_eigen(source, _count(k, source), which, *_limits(tol, maxiter))
    if not return_eigenvectors:
        return found.values[::-1].astype(float_type(single))  # SciPy puts the most wanted last
    order = np.argsort(found.values, kind="stable")
    pairs = _picked(found.values, order, single), _picked(found.right, order, single)
    return _result(pairs, found, order)


def _count(k: Any, source: Table) -> int:
    limit = min(source.shape)
    if not (isinstance(k, int | float | np.integer) and 1 <= k <= limit and k == int(k)):
        raise ValueError(f"`k` must be an integer from 1 to the shorter side, {limit}, not {k!r}")
    return int(k)


def _limits(tol: float, maxiter: int | None) -> tuple[float | None, int | None]:
    if not 0 <= tol < np.inf:
        raise ValueError(f"`tol` must be a non-negative number, not {tol!r}")
    if maxiter is not None and not maxiter >= 1:
        raise ValueError(f"`maxiter` must be a positive integer, not {maxiter!r}")
    passes = None if maxiter is None else min(int(maxiter) * PASSES_PER_ITERATION, 2**31)
    return tol or None, passes


def _picked(values: Array, order: NDArray[np.intp], single: bool) -> Array:
    return values[..., order].astype(float_type(single), copy=False)


def _result(parts: tuple[Any, ...], found: _native.Leading, order: NDArray[np.intp]) -> TopKResult:
    result = TopKResult(parts)
    result.accuracy, result.passes = found.accuracy, found.passes
    result.residuals = found.residuals[order]
    return result


def _as_source(A: Table, symmetric: bool) -> tuple[Table, bool]:
    """A matrix that the engine reads, or functions that it calls; and whether it is float32."""
    if hasattr(A, "matvec"):
        products = _as_products(A, symmetric)
        return products, products.single
    if hasattr(A, "tocsr"):
        matrix = A if getattr(A, "format", None) in ("csr", "csc") else A.tocsr()
    else:
        matrix = np.asarray(A)
    if matrix.ndim != 2:
        raise ValueError(f"expected a matrix, but its shape is {matrix.shape}")
    return matrix, _is_single(matrix.dtype)


def _is_single(dtype: np.dtype[Any]) -> bool:
    if dtype.kind == "c":
        raise UnsupportedTypeError(f"type {dtype} is unsupported: the input must be real numbers")
    return dtype.type in (np.float32, np.float16)


def _as_products(A: Table, symmetric: bool) -> Products:
    from scipy.sparse.linalg import aslinearoperator

    operator = aslinearoperator(A)
    single = _is_single(np.dtype(operator.dtype))
    apply = _block_product(operator, "mat", single)
    apply_transpose = apply if symmetric else _block_product(operator, "rmat", single)
    return Products(operator.shape, single, apply, apply_transpose)


def _block_product(operator: Any, side: str, single: bool) -> Callable[[Array], Array]:
    # SciPy's fallback for a block hands n×1 matrices to a function that may know only vectors.
    whole_blocks = _has_own_product(operator, f"{side}mat")
    multiply = getattr(operator, f"{side}mat" if whole_blocks else f"{side}vec")

    def product(x: Array) -> Array:
        x = x.astype(float_type(single), copy=False)
        if whole_blocks:
            return np.asarray(multiply(x))
        # Each result is copied at once, because a function may return the same buffer every time.
        return np.array([np.array(multiply(column)) for column in x.T]).T

    return product


def _has_own_product(operator: Any, name: str) -> bool:
    from scipy.sparse.linalg import LinearOperator

    if not type(operator).__module__.startswith("scipy."):
        return getattr(type(operator), f"_{name}") is not getattr(LinearOperator, f"_{name}")
    wraps_matrix = type(operator).__name__ == "MatrixLinearOperator"
    return (
        wraps_matrix or getattr(operator, f"_CustomLinearOperator__{name}_impl", None) is not None
    )
