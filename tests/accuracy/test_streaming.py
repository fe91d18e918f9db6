"""Batches give the model of one fit on everything."""

import os

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose

import eckart

from . import promise
from .exact import ExactPca, ExactRegression
from .problems import Problem, in_batches


def check_batches(x, y, cuts, k, weights=None, form=np.asarray):
    for scale in (False, True):
        model = in_batches(eckart.PCA(k, scale=scale), cuts, form(x), sample_weight=weights)
        exact = ExactPca(x, k, weights, scale)
        promise.assert_triplets(exact, model.singular_values_, model.components_)
        promise.assert_digits(model.accuracy_, exact.worst_error(model.explained_variance_))
        assert_allclose(model.explained_variance_, exact.variances.astype(float), rtol=1e-8)
    model = in_batches(eckart.LinearRegression(), cuts, form(x), y, sample_weight=weights)
    exact = ExactRegression(x, y, weights)
    promise.assert_digits(model.accuracy_, exact.worst_error(model.coef_))
    assert exact.error(model.coef_) <= 4 * promise.householder_error(exact)


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
@pytest.mark.parametrize("size", [1, 2, 3])
def test_batches_with_fewer_rows_than_components(size, form):
    problem = Problem(60, 8, condition=1e4, offset=10.0)
    check_batches(problem.x, problem.y, range(size, 60, size), 5, form=form)


def test_tiny_batches_after_the_rows_are_no_longer_kept():
    problem = Problem(100_000, 12, condition=1e4, offset=10.0)
    check_batches(problem.x, problem.y, np.cumsum([99_700, *[1, 2, 3] * 49]), 12)


@pytest.mark.parametrize("rows", [2_000, 300_000])
def test_sorted_rows_with_a_large_offset(rows):
    problem = Problem(rows, 5, offset=1e9)
    order = np.argsort(problem.x[:, 0])
    check_batches(problem.x[order], problem.y[order], range(7, rows, rows // 40), 5)


def test_rows_that_drift_far_from_the_first_batch():
    problem = Problem(300_000, 5)
    x = problem.x + np.linspace(0, 1e5, problem.rows)[:, None]
    check_batches(x, problem.y, range(10, problem.rows, 20_000), 5)


def test_batches_that_are_each_short_of_rank():
    problem = Problem(300_000, 5, offset=1.0)
    x = problem.x * np.eye(5).repeat(60_000, axis=0)
    check_batches(x, problem.y, range(30_000, problem.rows, 30_000), 5)


def test_weights_that_stand_for_more_than_two_billion_rows():
    problem = Problem(1_000, 4, offset=1.0)
    weights = np.full(1_000, 2.0**23)
    model = in_batches(eckart.PCA(), [300, 600], problem.x, sample_weight=weights)
    expected = ExactPca(problem.x, 4, weights).variances.astype(float)
    assert_allclose(model.explained_variance_, expected, rtol=1e-12)


@pytest.mark.skipif("ECKART_ACCURACY_ROUNDS" not in os.environ, reason="only in the long run")
def test_more_than_two_billion_rows():
    batch, count = Problem(2**22, 1, offset=1e3).x, 2**9 + 1
    model = eckart.PCA()
    for _ in range(count):
        model.partial_fit(batch)
    assert model.n_samples_ == count * len(batch)
    expected = ExactPca(batch, 1, np.full(len(batch), float(count))).variances.astype(float)
    assert_allclose(model.explained_variance_, expected, rtol=1e-12)
