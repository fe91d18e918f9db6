"""Inputs on which well-known libraries get a dense PCA wrong."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import eckart

from . import promise
from .exact import ExactPca
from .problems import Problem, with_singular_values


def assert_variances(model, x, tolerance, **options):
    expected = ExactPca(x, model.n_components_, **options).variances.astype(float)
    assert_allclose(model.explained_variance_, expected, rtol=tolerance)


@pytest.mark.parametrize("shape", [(500, 6), (200_000, 6), (30, 2_000)])
@pytest.mark.parametrize(("dtype", "offset", "tolerance"), [("f4", 1e3, 1e-4), ("f8", 1e9, 1e-9)])
def test_a_large_offset_leaves_the_variances_alone(rng, shape, dtype, offset, tolerance):
    x = (rng.standard_normal(shape) * rng.uniform(0.5, 3, shape[1]) + offset).astype(dtype)
    assert_variances(eckart.PCA(6).fit(x), x, tolerance)


@pytest.mark.parametrize("outlier", [1e4, 1e8])
def test_first_rows_far_from_the_rest_do_not_spoil_the_centring(rng, outlier):
    x = rng.standard_normal((200_000, 6))
    x[:3] += outlier
    model = eckart.PCA().fit(x)
    promise.assert_triplets(ExactPca(x, 6), model.singular_values_, model.components_)


@pytest.mark.parametrize("order", "CF")
def test_the_mean_of_twenty_million_f32_rows(rng, order):
    x = 1 + rng.random((20_000_000, 2) if order == "C" else (2, 20_000_000), np.float32)
    x = x if order == "C" else x.T
    mean = [column.mean(dtype=np.float64) for column in x.T]
    assert_allclose(eckart.PCA(1).fit(x).mean_, mean, rtol=np.finfo(np.float32).eps)


@pytest.mark.parametrize("rows", [4_000, 120_000])
def test_singular_values_down_to_a_billionth(rng, rows):
    values = np.geomspace(1, 1e-9, 12)
    x = with_singular_values(rng, rows, 12, values)
    model = eckart.PCA(whiten=True).fit(x)
    assert_allclose(model.explained_variance_, values**2 / (rows - 1), rtol=1e-5)
    assert_allclose(np.cov(model.transform(x).T), np.eye(12), atol=1e-5)


@pytest.mark.parametrize("shape", [(2_000, 600), (600, 2_000)])
def test_the_top_of_a_flat_spectrum(rng, shape):
    values = np.linspace(600, 300, 599)
    model = eckart.PCA(40).fit(with_singular_values(rng, *shape, values))
    assert_allclose(model.explained_variance_, values[:40] ** 2 / (shape[0] - 1), rtol=1e-8)


@pytest.mark.parametrize("rows", [300, 400_000])
@pytest.mark.parametrize("constant", [0.0, 0.1, 1e9 / 3])
def test_standardizing_a_constant_column_beside_a_tiny_one(rng, rows, constant):
    x = np.c_[np.full(rows, constant), rng.standard_normal((rows, 2)) @ [[1e-12, 1], [0, 1]]]
    model = eckart.PCA(scale=True).fit(x)
    assert list(model.constant_columns_) == [0]
    expected = [*ExactPca(x[:, 1:], 2, scale=True).variances.astype(float), 0]
    assert_allclose(model.explained_variance_, expected, rtol=1e-8, atol=1e-20)
    assert_allclose(model.components_[:2, 0], 0, atol=1e-14)
    assert np.isfinite(model.transform(x)).all()


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("rows", [50, 600_000])
def test_tied_loadings_get_the_same_signs_in_any_row_order(rng, rows, dtype):
    for slope in (0.7, -0.7, 3.0):
        x = (rng.standard_normal((rows, 2)) @ [[1, slope], [0, 1]]).astype(dtype)
        for rows_in_order in (x, x[::-1], rng.permutation(x)):
            signs = np.sign(eckart.PCA(scale=True).fit(rows_in_order).components_)
            assert_array_equal(signs, [[1, np.sign(slope)], [1, -np.sign(slope)]])


def test_one_column(rng):
    x = rng.standard_normal((40, 1))
    model = eckart.PCA().fit(x)
    assert_array_equal(model.components_, [[1]])
    assert_allclose(model.explained_variance_, x.var(ddof=1), rtol=1e-14)


@pytest.mark.parametrize("rows", [0, 1])
def test_too_few_rows_are_named(rows):
    with pytest.raises(ValueError, match="row|sample"):
        eckart.PCA().fit(np.ones((rows, 3)))


@pytest.mark.parametrize("shape", [(5, 3), (3, 5), (300_000, 4)])
def test_identical_rows_have_no_variance(shape):
    model = eckart.PCA(2).fit(np.full(shape, 0.1))
    assert_array_equal(model.explained_variance_, 0)
    promise.assert_orthonormal(model.components_, 1e-14)


@pytest.mark.parametrize("shape", [(60, 5), (5, 60), (250_000, 5), (5, 250_000)])
@pytest.mark.parametrize(
    ("dtype", "factor"),
    [
        ("float64", 1e-290),
        ("float64", 1e-20),
        ("float64", 1e150),
        ("float32", 1e-30),
        ("float32", 1e17),
    ],
)
def test_any_scale_gives_the_same_components(shape, dtype, factor):
    x = Problem(*shape, dtype, offset=1.0).x
    plain, scaled = eckart.PCA(3).fit(x), eckart.PCA(3).fit(x * factor)
    tolerance = promise.TOLERANCE[x.dtype]
    assert_allclose(scaled.singular_values_ / factor, plain.singular_values_, rtol=tolerance)
    assert_allclose(scaled.explained_variance_ratio_, plain.explained_variance_ratio_, tolerance)
    assert_allclose(scaled.components_, plain.components_, atol=tolerance)


@pytest.mark.parametrize("rows", [60, 250_000])
@pytest.mark.parametrize("factor", [1e-290, 1e290])
def test_standardizing_removes_an_extreme_scale(rows, factor):
    x = Problem(rows, 5, offset=1.0).x
    assert_variances(eckart.PCA(scale=True).fit(x * factor), x, 1e-8, scale=True)
