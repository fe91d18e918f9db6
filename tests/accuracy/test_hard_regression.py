"""Inputs on which well-known libraries get a regression wrong."""

import numpy as np
import pytest
import scipy.sparse as sp
from bench import nist
from numpy.testing import assert_allclose

import eckart

from .exact import ExactRegression
from .problems import Problem, in_batches

SIZES = pytest.mark.parametrize("rows", [200, 300_000])
FITS = {
    "dense": lambda model, x, y: model.fit(x, y),
    "sparse": lambda model, x, y: model.fit(sp.csr_array(x), y),
    "batches": lambda model, x, y: in_batches(model, sorted({1, 2, len(x) // 2}), x, y),
}


@pytest.fixture(params=FITS)
def fit(request):
    return lambda x, y, **options: FITS[request.param](eckart.LinearRegression(**options), x, y)


def assert_exact(model, x, y, tolerance):
    exact = ExactRegression(x, y)
    assert_allclose(model.coef_, exact.coefficients, rtol=tolerance)
    assert_allclose(model.intercept_, exact.intercept, rtol=tolerance)


@pytest.mark.usefixtures("reference_data")
@pytest.mark.parametrize("name", nist.DEGREES)
def test_nist_certified_values(fit, name):
    problem = nist.read(name)
    model = fit(problem.x, problem.y, fit_intercept=problem.intercept)
    found = np.r_[model.intercept_, model.coef_] if problem.intercept else model.coef_
    assert_allclose(found, problem.parameters, rtol=1e-7 if name == "Filip" else 1e-13)
    assert model.rank_ == problem.x.shape[1]
    # Wampler1 and Wampler2 fit exactly, so their certified standard errors are zero.
    assert_allclose(
        model.standard_errors_,
        problem.standard_errors[int(problem.intercept) :],
        rtol=1e-6 if name == "Filip" else 1e-10,
        atol=0 if problem.standard_errors.any() else 1e-9,
    )


def test_many_f32_rows_with_unequal_spreads(rng, fit):
    x = (rng.standard_normal((700_000, 3)) * [0.01, 1, 300]).astype(np.float32)
    y = (x @ [50, -2, 0.03] + 4 + rng.standard_normal(len(x))).astype(np.float32)
    model = fit(x, y)
    assert model.rank_ == 3
    assert_exact(model, x, y, 1e-4)


@pytest.mark.parametrize("rows", [2, 10, 1_200_000])
def test_a_line_through_timestamps(rng, rows):
    x = 4e9 + 200.0 * np.arange(rows)[:, None]
    y = 3e-3 * (x[:, 0] - 4e9) + 7 + 0.01 * rng.standard_normal(rows)
    model = eckart.LinearRegression().fit(x, y)
    assert model.rank_ == 1
    assert_exact(model, x, y, 1e-8)
    solution, _, rank, _ = eckart.linalg.lstsq(np.c_[x, np.ones(rows)], y)
    assert rank == 2
    assert_allclose(solution, [*model.coef_, model.intercept_], rtol=1e-8)


@SIZES
def test_columns_in_very_different_units(rng, fit, rows):
    units = np.array([1e12, 1e-6, 1, 1e-6])
    x = rng.uniform(1, 2, (rows, 4)) * units
    y = x @ ([1, 2, 3, 4] / units) + 5 + 0.1 * rng.standard_normal(rows)
    model = fit(x, y)
    assert model.rank_ == 4
    assert_exact(model, x, y, 1e-8)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize(("rows", "seeds"), [(200, 25), (200_000, 2)])
def test_an_intercept_beside_every_level_of_a_category(fit, rows, seeds, dtype):
    for rng in map(np.random.default_rng, range(seeds)):
        x = np.c_[rng.standard_normal(rows), np.eye(5)[rng.integers(5, size=rows)]].astype(dtype)
        y = (x @ [1, 2, 3, 5, 8, 13] + 0.1 * rng.standard_normal(rows)).astype(dtype)
        model = fit(x, y)
        assert model.rank_ == 5
        assert list(model.collinear_) == [1, 2, 3, 4, 5]
        assert_exact(model, x, y, 1e-5 if dtype == "f4" else 1e-11)


@SIZES
def test_a_sum_of_two_offset_columns(rng, fit, rows):
    a, b, other = 1e6 + rng.standard_normal((3, rows))
    y = a + 2 * b - other + 0.1 * rng.standard_normal(rows)
    model = fit(np.c_[a, other, b, a + b], y)
    assert model.rank_ == 3
    assert list(model.collinear_) == [0, 2, 3]
    p, q, r = ExactRegression(np.c_[a, other, b], y).coefficients
    shared = (p + r) / 3
    assert_allclose(model.coef_, [p - shared, q, r - shared, shared], atol=1e-8)


@SIZES
def test_a_constant_column_gets_no_coefficient(rng, fit, rows):
    x = np.c_[rng.standard_normal((rows, 3)), np.full(rows, 0.1)]
    y = x @ [1, 2, 3, 4] + rng.standard_normal(rows)
    model = fit(x, y)
    assert model.rank_ == 3
    assert_allclose(model.coef_, [*ExactRegression(x[:, :3], y).coefficients, 0], atol=1e-12)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("shape", [(8, 30), (1, 4), (1, 1), (9, 1), (4, 4), (40, 30_000)])
def test_any_shape_gets_the_minimum_norm_solution(rng, shape, intercept):
    x, y = rng.standard_normal(shape), rng.standard_normal(shape[0])
    model = eckart.LinearRegression(fit_intercept=intercept).fit(x, y)
    expected = np.linalg.pinv(x - x.mean(axis=0) * intercept, 1e-10) @ (y - y.mean() * intercept)
    assert_allclose(model.coef_, expected, atol=1e-12)
    assert_allclose(model.intercept_, (y - x @ expected).mean() * intercept, atol=1e-12)
    assert model.rank_ == min(shape[0] - intercept, shape[1])


def test_no_rows_are_named():
    with pytest.raises(ValueError, match="row|sample"):
        eckart.LinearRegression().fit(np.ones((0, 3)), np.ones(0))


@SIZES
@pytest.mark.parametrize("factor", [1e-290, 1e-20, 1e290])
def test_any_scale_gives_the_same_coefficients(fit, rows, factor):
    problem = Problem(rows, 4, offset=1.0)
    model = fit(problem.x * factor, problem.y * factor)
    assert_allclose(model.coef_, ExactRegression(problem.x, problem.y).coefficients, rtol=1e-11)


@SIZES
def test_each_of_several_targets_is_as_accurate_as_alone(rng, rows):
    x = Problem(rows, 4, condition=1e4, offset=1.0).x
    y = (x @ rng.standard_normal((4, 3)) + rng.standard_normal((rows, 3))) * [1e-12, 1, 1e12]
    model = eckart.LinearRegression().fit(x, y)
    for coefficients, target in zip(model.coef_, y.T, strict=True):
        assert ExactRegression(x, target).error(coefficients) <= 10**-model.accuracy_.digits
    assert model.accuracy_.digits >= 7
