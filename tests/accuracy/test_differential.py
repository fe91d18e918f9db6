"""Sweeps and random draws, each checked against a higher-precision answer and its own `digits`.

ECKART_ACCURACY_ROUNDS multiplies the number of random draws; a round takes about 15 seconds.
"""

import os

import numpy as np
import pytest

import eckart

from . import promise
from .exact import ExactPca, ExactRegression
from .problems import Problem, draw, log_uniform

ROUNDS = int(os.environ.get("ECKART_ACCURACY_ROUNDS", "1"))
# The sizes up to which docs/accuracy.md promises an answer that is exact but for rounding.
SMALL_ENTRIES, SMALL_OPERATIONS = 2**20, 7e6
# Draws in a round, and the ranges of the first side and of the count of entries.
REGRESSION_SHAPES = {"small": (80, (1, 30), (60, 5e3)), "tall": (8, (2, 60), (1.2e6, 1.5e6))}
PCA_SHAPES = REGRESSION_SHAPES | {
    "medium": (16, (20, 200), (2e4, 2e5)),
    "wide": (4, (1e4, 1e5), (1.2e6, 1.5e6)),
    "square": (2, (700, 900), (7e5, 1e6)),
    "long": (2, (100, 300), (2e6, 4e6)),
}


def check_regression(problem, intercept=True, ridge=0.0):
    print(f"check_regression({problem}, {intercept=}, {ridge=})")
    estimator = eckart.Ridge(ridge) if ridge else eckart.LinearRegression()
    model = problem.fit(estimator.set_params(fit_intercept=intercept), problem.y)
    exact = ExactRegression(problem.x, problem.y, problem.weights, intercept, ridge)
    error, eps = exact.error(model.coef_), np.finfo(problem.dtype).eps
    promise.assert_no_overclaim(model.accuracy_, error)
    rank = min(problem.rows - intercept, problem.columns - problem.copies)
    if not ridge:
        assert model.rank_ == rank
    if rank < problem.columns:
        return model  # Almost any perturbation changes the rank, so there is no worst one.
    promise.assert_digits(model.accuracy_, exact.worst_error(model.coef_))
    if not ridge:
        assert error <= 4 * max(promise.householder_error(exact), eps), model.accuracy_
    if problem.x.size + problem.rows <= SMALL_ENTRIES:
        # Extended-precision residuals shrink the effect of rounding by about another ε.
        assert error <= 4 * eps + 1e-12 * exact.worst_error(exact.coefficients), error
    return model


def check_pca(problem, k, scale=False):
    print(f"check_pca({problem}, {k=}, {scale=})")
    model = problem.fit(eckart.PCA(k, scale=scale))
    exact = ExactPca(problem.x, k, problem.weights, scale)
    short = min(problem.x.shape)
    tolerance = 0 if problem.x.size * short + 5 * short**3 <= SMALL_OPERATIONS else None
    promise.assert_triplets(exact, model.singular_values_, model.components_, tolerance)
    # Values near the rounding of the uncentred input may or may not count as zero.
    size = np.linalg.norm(problem.x / exact.spreads.astype(float))
    clear = exact.spectrum[:k] > 100 * np.finfo(problem.dtype).eps * size
    if clear[: problem.rank].all():
        worst = exact.worst_error(model.explained_variance_[: problem.rank])
        promise.assert_digits(model.accuracy_, worst)
    elif clear.any():
        worst = exact.worst_error(model.explained_variance_[clear])
        promise.assert_no_overclaim(model.accuracy_, worst)
    return model


def draws(shapes):
    return [(kind, i) for kind, (count, *_) in shapes.items() for i in range(count * ROUNDS)]


def random_problem(shapes, kind, index):
    rng = np.random.default_rng([len(shapes), list(shapes).index(kind), index])
    columns, entries = (round(log_uniform(rng, *bounds)) for bounds in shapes[kind][1:])
    return rng, draw(rng, max(entries // columns, 3), columns)


@pytest.mark.parametrize(("kind", "index"), draws(REGRESSION_SHAPES))
def test_random_regression(kind, index):
    rng, problem = random_problem(REGRESSION_SHAPES, kind, index)
    ridge = log_uniform(rng, 1e-8, 10) * problem.magnitude**2 if rng.random() < 0.2 else 0.0
    # Wide columns without an offset are centred but for rounding, which leaves the rank in doubt.
    in_doubt = problem.rows <= problem.columns and not problem.offset
    check_regression(problem, intercept=rng.random() < 0.75 or in_doubt, ridge=ridge)


@pytest.mark.parametrize(("kind", "index"), draws(PCA_SHAPES))
def test_random_pca(kind, index):
    rng, problem = random_problem(PCA_SHAPES, kind, index)
    k = round(log_uniform(rng, 1, min(problem.rows, problem.columns, 40)))
    # One standardized column, or two uncorrelated ones, have variance 1 whatever the rounding.
    check_pca(problem, k, scale=rng.random() < 0.25 and problem.columns > 2)


# Type, condition number and offset.
DIFFICULTIES = [
    (dtype, 10.0**condition, 10.0**offset)
    for dtype, most, step in (("float64", 12, 3), ("float32", 4, 2))
    for condition in range(0, most + 1, step)
    for offset in range(0, most + 1 - condition, step)
]


@pytest.mark.parametrize("noise", [0.0, 1e-6, 1.0])
@pytest.mark.parametrize(("dtype", "condition", "offset"), DIFFICULTIES)
def test_digits_of_a_small_regression(dtype, condition, offset, noise):
    check_regression(Problem(200, 8, dtype, condition=condition, offset=offset, noise=noise))


@pytest.mark.parametrize("k", [1, 4, 8])
@pytest.mark.parametrize(("dtype", "condition", "offset"), DIFFICULTIES)
def test_digits_of_a_small_pca(dtype, condition, offset, k):
    check_pca(Problem(200, 8, dtype, condition=1.5 * condition, offset=offset), k)


@pytest.mark.parametrize("condition", [1e1, 1e4, 1e7, 1e11])
def test_digits_across_the_routes_of_a_large_problem(condition):
    problem = Problem(100_000, 12, condition=condition, offset=1.0, noise=1 / condition)
    check_regression(problem)
    check_pca(problem, 12)


ROUTES = {
    "gram": lambda: (5, Problem(20_000, 60)),
    "corrected-gram": lambda: (16, Problem(24_000, 560, spectrum="power", condition=80.0)),
    "cholesky-qr": lambda: (40, Problem(10_000, 40, condition=1e7)),
    "householder": lambda: (40, Problem(10_000, 40, condition=1e18)),
    "lanczos": lambda: (3, Problem(900, 800, spectrum="power", condition=100.0)),
    "bidiagonalization": lambda: (10, Problem(900, 800, spectrum="power", condition=1e18)),
}


@pytest.mark.parametrize("method", ROUTES)
def test_every_route_of_pca_is_reached_and_right(method):
    k, problem = ROUTES[method]()
    assert check_pca(problem, k).accuracy_.method == method


# Rounding errors are far from random on these, and a sample of the rows says little of the rest.
TEXTURES = {
    "two levels": lambda rng, x: np.where(x > 1, 0.7, 0.1),
    "mostly zero": lambda rng, x: (x > 2) * 0.3,
    "repeated rows": lambda rng, x: np.resize(x[: 2 * x.shape[1]], x.shape),
    "sorted": lambda rng, x: x[np.argsort(x[:, 0])] + np.linspace(0, 30, len(x))[:, None],
    "heavy tails": lambda rng, x: x * rng.lognormal(0, 2.5, (len(x), 1)),
    "one huge row": lambda rng, x: x + 1e4 * (np.arange(len(x)) == 77)[:, None],
}


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("texture", TEXTURES)
def test_data_that_is_not_gaussian(rng, texture, dtype):
    problem = Problem(70_000, 16, dtype, spectrum="power")
    problem.x = TEXTURES[texture](rng, problem.x).astype(dtype)
    check_pca(problem, 4)
    check_regression(problem)


# Long and wide enough for a Gram matrix in integers, whose noise must not depend on the data.
@pytest.mark.parametrize(
    ("dtype", "rows", "columns"), [("float32", 30_000, 128), ("float64", 16_000, 360)]
)
@pytest.mark.parametrize("texture", ["gaussian", *TEXTURES])
def test_the_narrowest_gram_matrix(rng, texture, dtype, rows, columns):
    problem = Problem(rows, columns, dtype, spectrum="power", condition=6.0, offset=1.0)
    problem.x = TEXTURES.get(texture, lambda rng, x: x)(rng, problem.x).astype(dtype)
    check_pca(problem, 4)


@pytest.mark.parametrize("noise", [0.0, 1e-3, 30.0])
@pytest.mark.parametrize("condition", [3.0, 1e3, 1e9])
def test_a_sample_that_misses_a_column_does_no_harm(condition, noise):
    problem = Problem(90_000, 12, condition=condition, offset=1.0, noise=noise / condition)
    check_regression(problem)
    rare = np.isin(np.arange(problem.rows), [1000, 50_000])
    problem.x[:, 5] *= np.where(rare, 1e3, 1e-9)
    check_regression(problem)


@pytest.mark.parametrize("layout", ["rows", "batches"])
@pytest.mark.parametrize("sentinel", [1e6, 1e9, 1e12, 1e36])
def test_an_outlier_that_a_sample_misses_does_no_harm(sentinel, layout):
    problem = Problem(400_000, 3, noise=0.5, layout=layout)
    problem.x[1000, 0], problem.cuts = sentinel, [399_000]
    model = check_regression(problem)
    residuals = problem.y - model.predict(problem.x)
    assert model.residual_norm_ == pytest.approx(np.linalg.norm(residuals), rel=1e-12)


def test_columns_that_are_close_only_in_a_sample(rng):
    problem = Problem(400_000, 3, condition=1.0)
    x = problem.x
    x[:, 1] = x[:, 0] + 1e-4 * (0.3 * x[:, 2] + x[:, 1])
    x[1000:1010, 1] += 200 * rng.standard_normal(10)
    problem.y = x.sum(axis=1) + 1e-4 * rng.standard_normal(len(x))
    check_regression(problem)


def test_copied_columns_in_mixed_units_add_no_rank():
    options = {"condition": 1.3e4, "offset": 16.0, "units": 2.7e4, "weighted": True, "seed": 984}
    problem = Problem(1037, 27, spectrum="clusters", copies=8, magnitude=1.7e-64, **options)
    assert check_pca(problem, 27).rank_ == 19


@pytest.mark.parametrize("spectrum", ["even", "clusters", "one large"])
def test_a_gram_matrix_that_one_correction_may_not_settle(spectrum):
    check_pca(Problem(10_000, 420, spectrum=spectrum, condition=3.0, units=30.0), 6)


@pytest.mark.parametrize("units", [1.0, 1e6])
@pytest.mark.parametrize("columns", [130, 131, 400])
def test_a_small_regression_with_too_few_rows(columns, units):
    check_regression(Problem(130, columns, offset=1.0, units=units))
