"""The accuracy promise as assertions."""

import numpy as np
import scipy.linalg as la

TOLERANCE = {np.dtype(np.float32): 1e-4, np.dtype(np.float64): 1e-8}
ROUNDING = 100  # c in the residual bound max(tol·σ, c·ε·‖A‖)
SLACK_DIGITS = 3.5  # `digits` comes within about three of the truth.


def assert_orthonormal(rows, tolerance):
    rows = rows.astype(np.float64)
    assert np.abs(rows @ rows.T - np.eye(len(rows))).max() <= tolerance


def assert_triplets(exact, values, components, tolerance=None):
    """Small residuals, no value missed, descending order, and positive largest entries."""
    promised = TOLERANCE[values.dtype]
    expected = exact.spectrum[: len(values)]
    floor = ROUNDING * np.finfo(values.dtype).eps * exact.spectrum[0]
    bound = np.maximum((promised if tolerance is None else tolerance) * expected, floor)
    assert (np.abs(values - expected) / bound).max() <= 1
    assert (exact.residuals(values, components) / bound).max() <= np.sqrt(2)
    assert (np.diff(values) <= 0).all()
    assert_orthonormal(components, promised)
    assert (components.max(axis=1) + components.min(axis=1)).min() >= -10 * promised


def assert_no_overclaim(accuracy, error):
    assert accuracy.digits == 0 or error <= 10**-accuracy.digits, f"{accuracy}, error {error:.1e}"


def assert_digits(accuracy, worst_error):
    # No float is known better than to its own rounding, even if it happens to be exact.
    truth = max(0, -np.log10(max(worst_error, np.finfo(float).eps / 4)))
    assert accuracy.digits <= truth, f"{accuracy} overclaims"
    assert accuracy.digits >= truth - SLACK_DIGITS, f"{accuracy} is needlessly low"


def householder_error(exact):
    """LAPACK's error in the input's precision: the worst of three row orders, as it is random."""
    root = np.sqrt(exact.weights)[:, None]
    ones = np.ones((len(root), int(exact.has_intercept)))
    table = (root * np.c_[ones, exact.x, exact.y]).astype(exact.x.dtype)
    n, errors = table.shape[1] - 1, []
    for seed in range(3):
        r = la.qr(np.random.default_rng(seed).permutation(table), mode="raw")[1]
        errors.append(exact.error(la.solve_triangular(r[:n, :n], r[:n, n])[ones.shape[1] :]))
    return max(errors)
