"""Non-finite input is an error with its place, and costs a model nothing."""

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_array_equal

import eckart

from .problems import Problem

ESTIMATORS = {
    "pca": lambda: eckart.PCA(2),
    "truncated svd": lambda: eckart.TruncatedSVD(2),
    "regression": eckart.LinearRegression,
    "ridge": eckart.Ridge,
}
FORMS = [np.asarray, np.asfortranarray, np.float32, sp.csr_array, sp.csc_array]


def place(row, column):
    return rf"row {row}\b.*column {column}\b"


@pytest.mark.parametrize("shape", [(9, 5), (250_001, 5), (7, 3_001), (1_001, 1_001)])
@pytest.mark.parametrize("name", ESTIMATORS)
def test_one_bad_entry_anywhere_is_named(name, shape):
    rng = np.random.default_rng(0)
    x, y = rng.standard_normal(shape), rng.standard_normal(shape[0])
    places = [(0, 0), (shape[0] - 1, shape[1] - 1), *rng.integers(shape, size=(3, 2))]
    values = [np.nan, np.inf, -np.inf, np.nan, np.inf]
    for form, (row, column), value in zip(FORMS, places, values, strict=True):
        bad = x.copy()
        bad[row, column] = value
        with pytest.raises(ValueError, match=place(row, column)):
            ESTIMATORS[name]().fit(form(bad), y)


@pytest.mark.parametrize("rows", [9, 250_001])
def test_a_bad_target_or_weight_is_named(rows):
    problem, bad = Problem(rows, 5), np.ones(rows)
    bad[-2] = np.nan
    with pytest.raises(ValueError, match=rf"row {rows - 2}\b"):
        eckart.LinearRegression().fit(problem.x, bad)
    with pytest.raises(ValueError, match=rf"row {rows - 2}\b"):
        eckart.PCA().fit(problem.x, sample_weight=bad)


@pytest.mark.parametrize("rows", [9, 250_001])
def test_a_bad_entry_is_named_although_its_row_has_no_weight(rows):
    x, weights = Problem(rows, 5).x, np.ones(rows)
    x[4, 3], weights[4] = np.inf, 0
    with pytest.raises(ValueError, match=place(4, 3)):
        eckart.PCA().fit(x, sample_weight=weights)


@pytest.mark.parametrize("form", FORMS)
def test_a_fitted_model_names_a_bad_entry(form):
    problem = Problem(3_000, 5)
    pca, regression = eckart.PCA(2).fit(problem.x), eckart.Ridge().fit(problem.x, problem.y)
    problem.x[2_999, 3] = np.inf
    for method in (pca.transform, regression.predict):
        with pytest.raises(ValueError, match=place(2_999, 3)):
            method(form(problem.x))


@pytest.mark.parametrize("rows", [20, 250_000])
@pytest.mark.parametrize(("name", "result"), [("pca", "components_"), ("regression", "coef_")])
def test_a_failed_batch_leaves_the_model_as_it_was(name, result, rows):
    first, second = Problem(rows, 5), Problem(rows, 5, offset=5.0, seed=1)
    tried, untouched = (ESTIMATORS[name]().partial_fit(first.x, first.y) for _ in range(2))
    bad = second.x.copy()
    bad[-1, 2] = np.nan
    with pytest.raises(ValueError, match=place(rows - 1, 2)):
        tried.partial_fit(bad, second.y)
    for _ in range(2):
        assert_array_equal(getattr(tried, result), getattr(untouched, result))
        for model in (tried, untouched):
            model.partial_fit(second.x, second.y)
