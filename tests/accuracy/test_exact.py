"""The references themselves, against rationals, mpmath and perturbations tried one by one."""

import itertools
from fractions import Fraction

import mpmath
import numpy as np
import pytest

from .exact import ExactPca, ExactRegression, half_ulp
from .problems import Problem


def test_a_line_matches_its_closed_form_in_rationals():
    problem = Problem(30, 1, offset=1e12, noise=1.0)
    x, y = (np.array([Fraction(v) for v in a.ravel()]) for a in (problem.x, problem.y))
    dx = x - x.sum() / 30
    slope = (dx @ y) / (dx @ dx)
    exact = ExactRegression(problem.x, problem.y)
    assert exact.coefficients[0] == float(slope)
    assert exact.intercept == float((y - slope * x).sum() / 30)


def test_variances_match_mpmath_far_beyond_the_rounding_of_the_input():
    x = Problem(20, 4, condition=1e8, offset=100.0).x
    with mpmath.workdps(60):
        a = (mpmath.eye(20) - mpmath.ones(20) / 20) * mpmath.matrix(x.tolist())
        expected = [float(s**2 / 19) for s in mpmath.svd_r(a, compute_uv=False)]
    np.testing.assert_allclose(ExactPca(x, 4).variances.astype(float), expected, rtol=1e-10)


def every_rounding(table):
    for signs in itertools.product((-1, 1), repeat=table.size):
        yield table + np.reshape(signs, table.shape) * half_ulp(table)


def test_the_worst_regression_error_is_the_worst_of_all_roundings():
    problem = Problem(3, 2, "float32", condition=100.0, offset=0.01, noise=1.0)
    exact = ExactRegression(problem.x, problem.y, intercept=False)
    tables = every_rounding(np.c_[problem.x, problem.y])
    worst = max(exact.error(np.linalg.lstsq(t[:, :2], t[:, 2])[0]) for t in tables)
    assert exact.worst_error(exact.coefficients) == pytest.approx(worst, rel=1e-2)


@pytest.mark.parametrize("scale", [False, True])
def test_the_worst_variance_error_is_the_worst_of_all_roundings(scale):
    x = Problem(4, 2, "float32", offset=10.0).x
    exact, matrix = ExactPca(x, 2, scale=scale), np.corrcoef if scale else np.cov
    variances = np.array([np.linalg.eigvalsh(matrix(t.T))[::-1] for t in every_rounding(x)])
    worst = float(np.abs(variances / exact.variances - 1).max())
    assert exact.worst_error(exact.variances) == pytest.approx(worst, rel=1e-2)
