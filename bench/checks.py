"""How wrong an answer is. References come from LAPACK, ARPACK and long doubles, never Eckart."""

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.linalg as la
import scipy.sparse.linalg as sla

from . import nist
from .cases import Case
from .inputs import Array, Input

BLOCK_ENTRIES = 4_000_000  # Bounds the memory of widened copies.


def distance(actual: Array, expected: Array) -> float:
    return float(np.linalg.norm(np.subtract(actual, expected)) / np.linalg.norm(expected))


def row_blocks(x: Array) -> list[slice]:
    step = max(BLOCK_ENTRIES // x.shape[1], 1)
    return [slice(start, start + step) for start in range(0, x.shape[0], step)]


def centred_operator(x: Array, centre: bool) -> Any:
    mean = np.asarray(x.sum(axis=0)).ravel() / x.shape[0] * centre
    transposed = x.T

    def apply(v: Array) -> Array:
        return x @ v - mean @ v

    def apply_transpose(u: Array) -> Array:
        return transposed @ u - np.multiply.outer(mean, u.sum(axis=0))

    return sla.LinearOperator(x.shape, apply, apply_transpose, apply, x.dtype, apply_transpose)


def singular_values(case: Case, data: Input) -> Array:
    """The reference for PCA and top-k jobs."""
    x = data.x.astype(np.float64)
    if case.sparse:
        a = centred_operator(x, case.centre)
        return np.sort(sla.svds(a, case.k, tol=1e-6, return_singular_vectors=False, rng=0))[::-1]
    x -= x.mean(axis=0) * case.centre
    return la.svdvals(x, overwrite_a=True)[: case.k]


def components_error(case: Case, data: Input, answer: Any, expected: Array) -> float:
    """The worst relative error of a variance, as reported or as found along its component."""
    values, components = (np.asarray(part, np.float64) for part in answer)
    scores = np.vstack([data.x[rows] @ components.T for rows in row_blocks(data.x)])
    found = np.linalg.norm(scores - scores.mean(axis=0) * case.centre, axis=0)
    return float(np.abs((np.array([values, found]) / expected) ** 2 - 1).max())


def coefficients(case: Case, data: Input) -> Array:
    """The reference for regressions: Householder QR, refined with long double residuals."""
    x, y = data.x, data.y.astype(np.longdouble)
    mean = x.mean(axis=0, dtype=np.longdouble) * case.centre
    y -= y.mean() * case.centre
    r = np.linalg.qr(x - mean.astype(np.float64), mode="r")
    solution = np.zeros(case.columns, np.longdouble)
    for _ in range(5):
        blocks = ((x[rows] - mean, y[rows]) for rows in row_blocks(x))
        gradient = sum((b - a.dot(solution)).dot(a) for a, b in blocks)
        solution += la.cho_solve((r, False), np.asarray(gradient, np.float64))
    return solution.astype(np.float64)


def coefficients_error(case: Case, data: Input, answer: Any, expected: Array) -> float:
    return distance(answer[0], expected)


def certified_error(case: Case, data: Input, answer: Any, expected: None) -> float:
    slopes, intercept = answer
    found = np.r_[intercept, slopes] if case.centre else slopes
    return float(np.abs(found / nist.read(case.kind).parameters - 1).max())


def mapping_error(case: Case, data: Input, answer: Any, expected: None) -> float:
    """A model's output against the same map, from the model's own attributes, in f64."""
    model, given, output = answer
    given = given.astype(np.float64)
    if case.job == "predict":
        return distance(output, given @ model.coef_ + model.intercept_)
    if case.job == "transform":
        return distance(output, (given - model.mean_) @ model.components_.T)
    return distance(output, given @ model.components_ + model.mean_)


def last_row_error(case: Case, data: Input, answer: Any, expected: None) -> float:
    """For the fixed map of rust/src/contenders.rs, relative to the size of the terms."""
    small = np.cos(np.outer(np.arange(case.columns) + 1, np.arange(max(case.k, 1)) + 1))
    return float(np.abs(answer[0] - data.x[-1] @ small - 1).max() / (np.abs(data.x[-1]).sum() + 1))


def skew(q: Array) -> float:
    """How far the columns are from orthonormal."""
    return float(np.abs(q.mT @ q - np.eye(q.shape[-1])).max())


def scaled(vectors: Array, values: Array) -> Array:
    return vectors * values[..., None, :]


def basis_error(q: Array, columns: int, leftover: Array) -> float:
    return max(skew(q), float(np.abs(leftover).max())) if q.shape[1] == columns else 1.0


# Each takes the input a, the right-hand side b and the result r. Factors must rebuild the input.
IDENTITIES: dict[str, Callable[[Array, Array, Any], float]] = {
    "solve": lambda a, b, r: distance(a @ r, b),
    "lstsq": lambda a, b, r: distance(a @ r[0], b),
    "inv": lambda a, b, r: distance(a @ r, np.eye(len(a))),
    "pinv": lambda a, b, r: distance(a @ r, np.eye(len(a))),
    "cholesky": lambda a, b, r: distance(r @ r.T, a),
    "qr": lambda a, b, r: max(distance(r[0] @ np.triu(r[1]), a), skew(r[0])),
    "eigh": lambda a, b, r: max(distance(scaled(r[1], r[0]) @ r[1].mT, a), skew(r[1])),
    "eig": lambda a, b, r: distance(scaled(r[1], r[0]), a @ r[1]),
    "eigvals": lambda a, b, r: distance(np.sort(r.real), np.sort(np.linalg.eigvals(a).real)),
    "svd": lambda a, b, r: max(distance(scaled(r[0], r[1]) @ r[2], a), skew(r[0]), skew(r[2].mT)),
    "svds": lambda a, b, r: distance(np.sort(r[1])[::-1], la.svdvals(a)[: len(r[1])]),
    "eigsh": lambda a, b, r: distance(np.sort(r[0]), la.eigvalsh(a)[-len(r[0]) :]),
    "orth": lambda a, b, r: basis_error(r, 3 * len(a) // 4, a - r @ (r.T @ a)),
    "null_space": lambda a, b, r: basis_error(r, len(a) - 3 * len(a) // 4, a @ r),
}


def linalg_error(case: Case, data: Input, answer: Any, expected: None) -> float:
    if case.function in IDENTITIES:
        return IDENTITIES[case.function](data.x, data.y, answer)
    return distance(answer, getattr(np.linalg, case.function)(data.x))
