"""LinearRegression and Ridge beside scikit-learn's, on input where those are right."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse, stats
from sklearn import linear_model

import eckart


def assert_same_fit(ours, theirs, X):
    for found, expected in [
        (ours.coef_, theirs.coef_),
        (ours.intercept_, theirs.intercept_),
        (ours.predict(X), theirs.predict(X)),
    ]:
        assert_allclose(found, expected, rtol=1e-8, atol=1e-10, strict=True)


@pytest.mark.parametrize("name", ["LinearRegression", "Ridge"])
@pytest.mark.parametrize("shape", [(50, 4), (6, 15)])
@pytest.mark.parametrize("targets", [(), (1,), (3,)])
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("weighted", [True, False])
def test_agrees(name, shape, targets, intercept, weighted, rng):
    X, y = rng.normal(size=shape) + 2, rng.normal(size=(shape[0], *targets))
    weights = rng.uniform(0.5, 2, shape[0]) if weighted else None
    ours = getattr(eckart, name)(fit_intercept=intercept).fit(X, y, weights)
    theirs = getattr(linear_model, name)(fit_intercept=intercept).fit(X, y, weights)
    assert_same_fit(ours, theirs, X)
    assert ours.score(X, y) == pytest.approx(theirs.score(X, y))
    if name == "LinearRegression":
        assert ours.rank_ == theirs.rank_
        assert_allclose(ours.singular_, theirs.singular_, atol=1e-10)


@pytest.mark.parametrize("name", ["LinearRegression", "Ridge"])
@pytest.mark.parametrize("form", [sparse.csr_array, sparse.csc_matrix, sparse.coo_array])
def test_sparse_input_gives_the_dense_result(name, form, rng):
    X, y = rng.poisson(0.4, size=(80, 10)).astype(float), rng.normal(size=80)
    ours = getattr(eckart, name)().fit(form(X), y)
    assert_same_fit(ours, getattr(linear_model, name)().fit(X, y), form(X))


@pytest.mark.parametrize("shape", [(50, 4), (6, 15)])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_one_penalty_for_each_target(shape, form, rng):
    X, y, alpha = rng.normal(size=shape), rng.normal(size=(shape[0], 3)), np.array([0.1, 30, 0.1])
    assert_same_fit(eckart.Ridge(alpha).fit(form(X), y), linear_model.Ridge(alpha).fit(X, y), X)
    with pytest.raises(ValueError, match="3 != 2"):
        eckart.Ridge([1, 2]).fit(form(X), y)
    y[4, 2] = np.inf
    with pytest.raises(ValueError, match="target contains infinity at row 4, column 2"):
        eckart.Ridge(alpha).fit(form(X), y)


def test_statistics_of_a_line(rng):
    x = rng.normal(size=40)
    y = 2 * x + rng.normal(size=40)
    ours, theirs = eckart.LinearRegression().fit(x[:, None], y), stats.linregress(x, y)
    assert ours.standard_errors_ == pytest.approx([theirs.stderr])
    assert ours.intercept_standard_error_ == pytest.approx(theirs.intercept_stderr)
    assert ours.r_squared_ == pytest.approx(theirs.rvalue**2)
    assert ours.residual_norm_ == pytest.approx(np.linalg.norm(y - ours.predict(x[:, None])))


def test_dependent_columns_are_named(rng):
    X = rng.normal(size=(30, 4))
    X[:, 3] = X[:, 0] + X[:, 2]
    model = eckart.LinearRegression().fit(X, rng.normal(size=30))
    assert (model.rank_, model.collinear_.tolist()) == (3, [0, 2, 3])


def test_coefficients_set_by_hand_predict():
    model = eckart.LinearRegression()
    model.coef_, model.intercept_ = np.array([2, 3]), 1
    assert model.predict([[1, 1], [0, 2]]).tolist() == [6, 7]


@pytest.mark.parametrize(
    ("y", "weights", "message"),
    [
        ([1, 2], None, "X has 3 and y has 2"),
        ([1, np.nan, 3], None, "target contains NaN at row 1"),
        ([1, 2, 3], [1, 1], "X has 3 and sample_weight has 2"),
        ([1, 2, 3], [1, 1, -1], "weight of row 2 is negative"),
        (["a", "b", "c"], None, "string"),
    ],
)
def test_bad_targets_and_weights(y, weights, message):
    with pytest.raises(ValueError, match=message):
        eckart.LinearRegression().fit([[0.0], [1.0], [3.0]], y, weights)


@pytest.mark.parametrize("targets", [1, 6])
@pytest.mark.parametrize("unit", [1e-25, 1e25])
def test_float32_predictions_need_no_float32_coefficients(unit, targets):
    x = np.arange(1, 9, dtype=np.float32)[:, None]
    y = np.tile(x, targets) / np.float32(unit)
    model = eckart.LinearRegression().fit(x * np.float32(unit), y)
    assert_allclose(model.predict(x * np.float32(unit)), y, rtol=1e-6)


def test_singular_values_survive_refits_and_pickles(rng):
    x, y = rng.standard_normal((3000, 80)), rng.standard_normal(3000)
    model = eckart.LinearRegression().fit(x[:, :70], y).fit(x, y)
    saved = pickle.dumps(model)
    assert len(saved) < 80 * 80 * 8 / 2
    assert_allclose(pickle.loads(saved).singular_, np.linalg.svdvals(x - x.mean(axis=0)))
