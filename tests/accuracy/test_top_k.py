"""Top-k triplets and eigenpairs of sparse, matrix-free and large dense input."""

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp
from numpy.testing import assert_allclose
from scipy.sparse.linalg import aslinearoperator, svds

import eckart

from . import promise
from .exact import ExactPca, ExactRegression
from .problems import with_singular_values

FORMS = {
    "dense": lambda a: sp.csr_array(a).toarray(),
    "csr": sp.csr_array,
    "csc": sp.csc_array,
    "operator": aslinearoperator,
}
MATRICES = ["Ragusa16.mtx", "ash219.mtx", "bcspwr03.mtx", "494_bus.mtx", "full_symmetric.mtx"]
MATRICES += ["illc1033.mtx.gz", "well1850.mtx.gz", "10x_v2/matrix.mtx", "10x_v3/matrix.mtx.gz"]


@pytest.fixture(params=FORMS)
def form(request):
    return FORMS[request.param]


def residual_bound(values, norm):
    floor = promise.ROUNDING * np.finfo(float).eps * norm
    return np.maximum(1e-8 * np.abs(values), max(floor, np.finfo(float).tiny))


def check_svds(a, operand, spectrum, k):
    u, values, vt = eckart.linalg.svds(operand, k)
    bound = residual_bound(values, spectrum[0])
    assert (np.abs(values - spectrum[:k][::-1]) / bound).max() <= 1
    assert (np.linalg.norm(a @ vt.T - u * values, axis=0) / bound).max() <= 1
    assert (np.linalg.norm(a.T @ u - vt.T * values, axis=0) / bound).max() <= 1
    promise.assert_orthonormal(u.T, 1e-8)
    promise.assert_orthonormal(vt, 1e-8)


def check_eigsh(a, operand, spectrum, k, which):
    values, vectors = eckart.linalg.eigsh(operand, k, which=which)
    size = np.abs(spectrum)
    preference = {"LA": -spectrum, "SA": spectrum, "LM": -size, "SM": size}[which]
    expected = np.sort(spectrum[np.argsort(preference)[:k]])
    bound = residual_bound(values, size.max())
    assert (np.abs(values - expected) / bound).max() <= 1
    assert (np.linalg.norm(a @ vectors - vectors * values, axis=0) / bound).max() <= 1
    promise.assert_orthonormal(vectors.T, 1e-8)


def read(reference_data, name):
    return sp.csr_array(scipy.io.mmread(reference_data / "mtx" / name), dtype=float)


@pytest.mark.parametrize("shape", [(900, 700), (300, 2_000)])
def test_more_values_than_the_rank(rng, form, shape):
    values = np.linspace(12, 1, 12)
    a = with_singular_values(rng, *shape, values)
    check_svds(a, form(a), np.r_[values, np.zeros(13)], 25)


def test_a_zero_matrix(form):
    a = sp.csr_array((400, 400))
    check_svds(a, form(a), np.zeros(5), 5)
    check_eigsh(a, form(a), np.zeros(400), 5, "LA")


def test_a_steep_spectrum_keeps_its_small_values(rng, form):
    values = np.geomspace(1, 1e-13, 27)
    a = with_singular_values(rng, 900, 700, values)
    check_svds(a, form(a), values, 22)


@pytest.mark.parametrize("k", [1, 29, 30])
def test_any_k_up_to_the_short_side(rng, form, k):
    a = rng.standard_normal((30, 45))
    check_svds(a, form(a), np.linalg.svdvals(a), k)


@pytest.mark.parametrize("factor", [1e-290, 1e-20, 1e290])
def test_any_scale_gives_the_same_values(rng, form, factor):
    values = 0.8 ** np.arange(60)
    a = with_singular_values(rng, 500, 400, values)
    found = eckart.linalg.svds(form(a * factor), 5, return_singular_vectors=False)
    assert_allclose(found[::-1] / factor, values[:5], rtol=1e-8)


@pytest.mark.parametrize("k", [20, 25, 45])
def test_twenty_identical_blocks(rng, form, k):
    block = rng.standard_normal((40, 40))
    block = block @ block.T
    a, spectrum = sp.block_diag([block] * 20, "csr"), np.linalg.svdvals(block).repeat(20)
    check_svds(a, form(a), spectrum, k)
    check_eigsh(a, form(a), spectrum, k, "LA")


@pytest.mark.parametrize("which", ["LA", "SA", "LM", "SM"])
def test_the_laplacian_of_a_cycle(form, which):
    n = 500
    a = sp.diags_array([-1.0, -1, 2, -1, -1], offsets=[1 - n, -1, 0, 1, n - 1], shape=(n, n))
    check_eigsh(a, form(a), 4 * np.sin(np.pi * np.arange(n) / n) ** 2, 9, which)


@pytest.mark.parametrize("which", ["LA", "SA", "LM", "SM"])
def test_an_indefinite_matrix(rng, form, which):
    a = sp.random_array((300, 300), density=0.05, rng=rng, data_sampler=rng.standard_normal)
    a = (a + a.T).tocsr()
    check_eigsh(a, form(a), np.linalg.eigvalsh(a.toarray()), 4, which)


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("layout", ["csr", "csc"])
@pytest.mark.parametrize("shape", [(3_000, 40), (900, 700), (150, 4_000)])
@pytest.mark.parametrize(("dtype", "mean"), [("f4", 80.0), ("f4", 1e3), ("f8", 1e9)])
def test_sparse_pca_with_a_column_of_large_mean(rng, shape, layout, scale, dtype, mean):
    x = rng.standard_normal(shape) * (rng.random(shape) < 0.1) * rng.lognormal(0, 0.5, shape[1])
    x[:, 7] = mean + 3 * rng.standard_normal(shape[0])
    x = x.astype(dtype)
    model, exact = eckart.PCA(6, scale=scale).fit(FORMS[layout](x)), ExactPca(x, 6, scale=scale)
    promise.assert_triplets(exact, model.singular_values_, model.components_)
    promise.assert_digits(model.accuracy_, exact.worst_error(model.explained_variance_))


def test_sparse_rows_that_reach_beyond_the_cache(rng):
    rows, columns = 12_000, 9_000
    lengths = rng.integers(0, 24, rows)
    entries = rng.standard_normal(lengths.sum()) * np.repeat(rng.lognormal(0, 1, rows), lengths)
    indices = rng.integers(columns, size=lengths.sum())
    a = sp.csr_array((entries, indices, np.append(0, lengths.cumsum())), (rows, columns))
    spectrum = np.sort(svds(a, 5, tol=0, rng=0, return_singular_vectors=False))[::-1]
    check_svds(a, a, spectrum, 5)


def test_unsorted_and_duplicate_indices(rng):
    indices = rng.integers(300, size=8_000)
    a = sp.csr_array((rng.standard_normal(8_000), indices, np.arange(0, 8_001, 20)), (400, 300))
    model = eckart.PCA(5, scale=True).fit(a)
    exact = ExactPca(a.toarray(), 5, scale=True)
    promise.assert_triplets(exact, model.singular_values_, model.components_)


@pytest.mark.parametrize("name", MATRICES)
def test_real_matrices_match_dense_decompositions(reference_data, name):
    a = read(reference_data, name)
    k, dense = min(10, *a.shape), a.toarray()
    uncentred = ExactPca(dense, k, centre=False)
    for operand in (a, aslinearoperator(a)):
        check_svds(a, operand, uncentred.spectrum, k)
        if np.array_equal(dense, dense.T):
            check_eigsh(a, operand, np.linalg.eigvalsh(dense), k, "LA")
            check_eigsh(a, operand, np.linalg.eigvalsh(dense), k, "SA")
    for model, exact in ((eckart.TruncatedSVD(k), uncentred), (eckart.PCA(k), ExactPca(dense, k))):
        model.fit(a)
        promise.assert_triplets(exact, model.singular_values_, model.components_)


def test_a_real_skew_matrix_has_its_singular_values_in_pairs(reference_data):
    a = read(reference_data, "plsk1919.mtx")
    squares = np.linalg.eigvalsh((a.T @ a).toarray())[::-1]
    check_svds(a, a, np.sqrt(squares[:12]), 12)


@pytest.mark.parametrize("name", ["illc1033", "well1850"])
def test_real_sparse_least_squares(reference_data, name):
    a = read(reference_data, f"{name}.mtx.gz")
    b = read(reference_data, f"{name}_rhs1.mtx.gz").toarray().ravel()
    expected = np.linalg.lstsq(a.toarray(), b)[0]
    found = eckart.LinearRegression(fit_intercept=False).fit(a, b).coef_
    assert np.linalg.norm(found - expected) <= 1e-11 * np.linalg.norm(expected)


@pytest.mark.parametrize("ridge", [0.0, 0.5])
def test_a_sparse_regression_with_too_many_columns_for_a_factor(rng, ridge):
    """Independent blocks, each of which has an exact answer."""
    blocks = rng.standard_normal((8, 12, 4)) * np.geomspace(1e-2, 1e2, 4)
    targets = rng.standard_normal((8, 12))
    x, y = sp.block_diag(list(blocks) * 1_000, "csr"), np.tile(targets.ravel(), 1_000)
    model = eckart.Ridge(ridge, fit_intercept=False).fit(x, y)
    found = model.coef_.reshape(-1, 8, 4)[-1]
    for block, target, coefficients in zip(blocks, targets, found, strict=True):
        error = ExactRegression(block, target, None, False, ridge).error(coefficients)
        assert error <= min(1e-12, 10**-model.accuracy_.digits)
    assert model.accuracy_.method == "lsmr"
