"""Fitting batch by batch."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import eckart
from eckart import _native

each_estimator = pytest.mark.parametrize(
    "estimator",
    [eckart.PCA(3), eckart.PCA(0.8, scale=True), eckart.LinearRegression(), eckart.Ridge(5.0)],
    ids=repr,
)


@pytest.fixture
def table(rng):
    X = rng.normal(size=(60, 5)) * [5, 4, 3, 2, 1] + 100
    return X, X @ rng.normal(size=5) + rng.normal(size=60)


def result(model):
    return model.components_ if isinstance(model, eckart.PCA) else model.coef_


@each_estimator
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_batches_equal_one_fit(estimator, form, table, rng):
    (X, y), weights = table, rng.integers(3, size=60)
    model = clone(estimator)
    for batch in np.split(np.arange(60), [1, 3, 3, 6, 40]):
        model.partial_fit(form(X[batch]), y[batch], sample_weight=weights[batch])
    whole = clone(estimator).fit(X, y, sample_weight=weights)
    assert_allclose(result(model), result(whole), atol=1e-11, strict=True)
    assert model.n_samples_ == 60


@each_estimator
@pytest.mark.parametrize("first", ["fit", "partial_fit"])
def test_it_continues_after_a_fit_a_read_and_a_pickle(estimator, first, table):
    X, y = table
    model = getattr(clone(estimator), first)(X[:20], y[:20])
    early = result(model)
    model = pickle.loads(pickle.dumps(model.partial_fit(X[20:40], y[20:40])))
    model.partial_fit(X[40:], y[40:])
    assert_allclose(result(model), result(clone(estimator).fit(X, y)), atol=1e-11)
    assert_allclose(result(model.fit(X[:20], y[:20])), early, atol=1e-11)


def test_it_decomposes_only_when_a_result_is_read(table, monkeypatch):
    calls, solve = [], _native.pca_fit_summary
    monkeypatch.setattr(_native, "pca_fit_summary", lambda *a: calls.append(a) or solve(*a))
    model = eckart.PCA(2)
    for row in table[0]:
        model.partial_fit([row])
    assert (model.n_features_in_, len(calls)) == (5, 0)
    model.transform(table[0]), model.explained_variance_
    assert len(calls) == 1


def test_too_few_rows_so_far(table):
    model = eckart.PCA(3).partial_fit(table[0][:1])
    with pytest.raises(NotFittedError, match="rows so far"):
        model.transform(table[0])
    assert model.partial_fit(table[0][1:]).components_.shape == (3, 5)
    with pytest.raises(ValueError, match="at most 5"):
        eckart.PCA(6).partial_fit(table[0])


@each_estimator
def test_a_bad_batch_changes_nothing(estimator, table):
    X, y = pd.DataFrame(table[0], columns=list("abcde")), table[1]
    model = clone(estimator).partial_fit(X[:30], y[:30])
    holed = X[30:].copy()
    holed.iloc[7, 2] = np.nan
    for batch, message in [
        (holed, "NaN at row 7, column 2"),
        (X[30:].iloc[:, :4], "missing"),
        (X[30:].iloc[:, ::-1], "same order"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.partial_fit(batch, y[30:])
    untroubled = clone(estimator).partial_fit(X[:30], y[:30]).partial_fit(X[30:], y[30:])
    assert_array_equal(result(model.partial_fit(X[30:], y[30:])), result(untroubled))


def test_a_large_fit_is_never_silently_forgotten(rng):
    X = sparse.random_array((3000, 5000), density=0.001, rng=rng)
    model = eckart.PCA(1).fit(X)
    with pytest.raises(ValueError, match="cannot continue"):
        model.partial_fit(X)
    assert model.n_samples_ == 3000


def test_any_penalty_without_the_data(table):
    X, y = table[0], np.column_stack([table[1], table[1] ** 2])
    model = eckart.Ridge().partial_fit(X[:30], y[:30]).partial_fit(X[30:], y[30:])
    for alpha in 0.1, 100.0, [1.0, 50.0]:
        assert_allclose(model.set_params(alpha=alpha).coef_, eckart.Ridge(alpha).fit(X, y).coef_)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_it_continues_a_fit_with_one_penalty_for_each_target(form, table):
    X, y = table[0], np.column_stack([table[1], table[1] ** 2])
    model = eckart.Ridge([1, 50]).fit(form(X[:30]), y[:30]).partial_fit(X[30:], y[30:])
    assert_allclose(model.coef_, eckart.Ridge([1, 50]).fit(X, y).coef_)


def test_float32_stays_so_until_a_wider_batch_comes(table):
    model = eckart.PCA(2).partial_fit(table[0].astype(np.float32))
    assert model.components_.dtype == np.float32
    assert model.partial_fit(table[0]).components_.dtype == np.float64
