"""Answers for the stored numbers in higher precision, and how far rounding the input moves them."""

import decimal
from decimal import Decimal

import numpy as np
import pytest
import scipy.linalg as la

LONG = np.longdouble
# Products of 15-bit slices add up exactly in f64 over a million rows. Six slices hold every
# bit of an entry that is at least 2⁻³⁷ of its column's largest.
SLICE_BITS, SLICES = 15, 6
# This much ridge picks the minimum-norm solution and changes no digit that f64 can show.
VANISHING_RIDGE, DECIMAL_DIGITS = Decimal("1e-70"), 170


def half_ulp(a):
    return np.spacing(np.abs(a)).astype(np.float64) / 2


def centred(x, weights):
    """In long double; the second pass removes what rounding the first mean left."""
    if np.finfo(LONG).nmant < 63:
        pytest.skip("long double is no wider than double on this platform")
    x = x.astype(LONG)
    for _ in range(2):
        x -= np.average(x, axis=0, weights=weights)
    return x


def gram(x, weights):
    """xᵀ·diag(weights)·x as Decimals, by integer arithmetic. Weights are multiples of 1/4."""
    _, exponents = np.frexp(np.abs(x).max(axis=0))
    rest, slices = np.ldexp(x, -exponents), []
    for _ in range(SLICES):
        rest *= 2.0**SLICE_BITS
        slices.append(np.rint(rest))
        rest -= slices[-1]
    stacked, n = np.hstack(slices), x.shape[1]
    products = (4 * weights * stacked.T) @ stacked
    assert products.max() < 2**53
    blocks = products.astype(np.int64).reshape(SLICES, n, SLICES, n)
    total = np.zeros((n, n), object)
    for level in range(2 * SLICES - 1):
        pairs = [(i, level - i) for i in range(SLICES) if 0 <= level - i < SLICES]
        total = total * 2**SLICE_BITS + sum(blocks[i, :, j] for i, j in pairs).astype(object)
    units = np.array([Decimal(2) ** int(e - SLICE_BITS * SLICES - 1) for e in exponents])
    return total * np.outer(units, units)


def solve_positive_definite(augmented):
    n = len(augmented)
    for j in range(n):
        augmented[j, j:] /= augmented[j, j]
        augmented[j + 1 :, j:] -= np.outer(augmented[j + 1 :, j], augmented[j, j:])
    for j in reversed(range(n)):
        augmented[:j, n] -= augmented[:j, j] * augmented[j, n]
    return augmented[:, n]


class ExactRegression:
    """The minimum-norm solution, from exact normal equations solved to 170 digits."""

    def __init__(self, x, y, weights=None, intercept=True, ridge=0.0):
        self.x, self.y, self.has_intercept, self.ridge = x, y, intercept, ridge
        self.weights = np.ones(len(x)) if weights is None else weights
        self.norms = np.sqrt(self.weights @ np.square(x, dtype=np.float64))
        with decimal.localcontext(prec=DECIMAL_DIGITS):
            full = gram(np.c_[np.ones(len(x)), x, y], self.weights)
            means = full[0, 1:] / full[0, 0] * intercept
            system = (full[1:, 1:] - np.outer(means, full[0, 1:]))[:-1]
            smallest = min(entry for entry in full.diagonal()[1:-1] if entry)
            system[np.diag_indices(len(system))] += Decimal(ridge) + VANISHING_RIDGE * smallest
            solution = solve_positive_definite(system)
            self.intercept = float(means[-1] - means[:-1] @ solution)
        self.coefficients = solution.astype(float)

    def scaled(self, change):
        return self.norms * change / np.linalg.norm(self.norms * self.coefficients)

    def error(self, coefficients):
        """Normwise, with each coefficient scaled by the uncentred norm of its column."""
        return np.linalg.norm(self.scaled(coefficients - self.coefficients))

    def worst_error(self, coefficients):
        """The error against the half-ulp perturbation of x and y that makes it largest.

        To first order, δβ = (AᵀA)⁻¹(Aᵀ(δb − δA·β) + δAᵀr). Each step gives every entry the sign
        that pushes β furthest along the last step's direction.
        """
        root = np.sqrt(self.weights)
        table = np.c_[self.x, self.y]
        table = centred(table, self.weights) if self.has_intercept else table.astype(LONG)
        beta = self.coefficients
        residual = root * table.dot(np.r_[-beta, 1]).astype(float)
        a = root[:, None] * table[:, :-1].astype(float)
        factor = np.linalg.qr(np.r_[a, self.ridge**0.5 * np.eye(len(beta))], mode="r"), False
        a_ulp, b_ulp = root[:, None] * half_ulp(self.x), root * half_ulp(self.y)
        error = self.scaled(beta - coefficients)
        direction = np.random.default_rng(0).standard_normal(len(beta))
        for _ in range(4):
            pull = la.cho_solve(factor, self.norms * direction)
            b_slope = a @ pull
            da = a_ulp * np.sign(np.outer(residual, pull) - np.outer(b_slope, beta))
            db = b_ulp * np.sign(b_slope)
            shift = self.scaled(la.cho_solve(factor, (db - da @ beta) @ a + residual @ da))
            direction = shift / np.linalg.norm(shift)
        return max(np.linalg.norm(error + shift), np.linalg.norm(error - shift))


class ExactPca:
    """LAPACK's SVD of the accurately centred data, with the top k values refined.

    A Rayleigh quotient in long double squares the vector's error, so a variance is three digits
    better than f64 rounding of the input would leave it.
    """

    def __init__(self, x, k, weights=None, scale=False, centre=True):
        self.x, self.scale = x, scale
        self.weights = np.ones(len(x)) if weights is None else weights
        self.freedom = self.weights.sum() - 1
        a = centred(x, self.weights) if centre else x.astype(LONG)
        a *= np.sqrt(self.weights.astype(LONG))[:, None]
        self.spreads = np.sqrt((a * a).sum(axis=0) / self.freedom) if scale else LONG(1)
        a /= self.spreads
        self.a = a.astype(float)
        reduced = np.linalg.qr(self.a, mode="r") if len(x) > x.shape[1] else self.a
        _, self.spectrum, self.vt = np.linalg.svd(reduced, full_matrices=False)
        top = self.vt[:k].astype(LONG)
        scores = np.einsum("kj,ij->ki", top, a, order="C")
        self.variances = (scores**2).sum(axis=1) / (top**2).sum(axis=1) / self.freedom
        self.scores = scores.astype(float)

    def residuals(self, values, components):
        """hypot(‖Av − σu‖, ‖Aᵀu − σv‖) for each σ and v, with the u that makes it least."""
        values, components = values.astype(float), components.astype(float)
        inside = components @ self.vt.T
        outside = np.linalg.norm(components - inside @ self.vt, axis=1) * values
        size = np.maximum(np.hypot(self.spectrum, values[:, None]), np.finfo(float).tiny)
        gaps = (self.spectrum - values[:, None]) * ((self.spectrum + values[:, None]) / size)
        return np.hypot(np.linalg.norm(inside * gaps, axis=1), outside)

    def worst_error(self, variances):
        """The worst relative error of a variance against any half-ulp perturbation of x.

        To first order δλ/λ = 2·uᵀ·δA·v/σ; with scaling, the columns' spreads move too.
        """
        ulp = np.sqrt(self.weights)[:, None] * half_ulp(self.x) / self.spreads.astype(float)
        count = len(variances)
        errors = np.abs(variances / self.variances[:count] - 1).astype(float)
        for i, (score, v) in enumerate(zip(self.scores[:count], self.vt, strict=False)):
            left = score / (score @ score)
            if self.scale:
                slopes = np.outer(left, v) - self.a * (v**2 / self.freedom)
                errors[i] += 2 * np.vdot(np.abs(slopes), ulp)
            else:
                errors[i] += 2 * np.abs(left) @ ulp @ np.abs(v)
        return errors.max()
