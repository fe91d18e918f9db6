"""PCA and TruncatedSVD beside scikit-learn's, on input where those are right."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from sklearn import decomposition

import eckart

SPECTRUM = ("explained_variance_", "explained_variance_ratio_", "singular_values_", "components_")


def data(rng, rows, columns):
    mixing = np.linalg.qr(rng.normal(size=(columns, columns))).Q
    return rng.normal(size=(rows, columns)) * 0.8 ** np.arange(columns) @ mixing + 3


def assert_same(ours, theirs, names, tolerance=1e-9):
    for name in names:
        expected = getattr(theirs, name)
        assert_allclose(getattr(ours, name), expected, tolerance, tolerance, err_msg=name)


@pytest.mark.parametrize("shape", [(200, 8), (12, 12), (9, 30)])
@pytest.mark.parametrize("keep", [0, 3, 0.9])
@pytest.mark.parametrize("whiten", [False, True])
def test_pca_agrees(shape, keep, whiten, rng):
    X, new = data(rng, *shape), data(rng, 5, shape[1])
    ours = eckart.PCA(keep, whiten=whiten).fit(X)
    theirs = decomposition.PCA(keep, whiten=whiten, svd_solver="full").fit(X)
    assert_same(
        ours, theirs, [*SPECTRUM, "mean_", "noise_variance_", "n_components_", "n_samples_"]
    )
    scores = theirs.transform(new)
    assert_allclose(ours.transform(new), scores, atol=1e-10)
    if keep:
        assert_allclose(
            ours.inverse_transform(scores), theirs.inverse_transform(scores), atol=1e-10
        )


@pytest.mark.parametrize("keep", [None, 0, 3, "mle"])
def test_the_probabilistic_model_agrees(keep, rng):
    X = rng.normal(size=(300, 8)) * [9, 5, 3, 1, 1, 1, 1, 1]
    ours, theirs = eckart.PCA(keep).fit(X), decomposition.PCA(keep, svd_solver="full").fit(X)
    assert ours.n_components_ == theirs.n_components_
    assert_allclose(ours.get_covariance(), theirs.get_covariance(), atol=1e-10)
    assert_allclose(ours.get_precision(), theirs.get_precision(), atol=1e-10)
    assert_allclose(ours.score_samples(X), theirs.score_samples(X), rtol=1e-10)
    assert ours.score(X) == pytest.approx(theirs.score(X), rel=1e-10)


def test_whitening_and_scaling_leave_the_full_model_as_it_is(rng):
    X = data(rng, 100, 5) * [1, 10, 100, 0.1, 1]
    model = eckart.PCA(scale=True, whiten=True).fit(X)
    normal = stats.multivariate_normal(X.mean(axis=0), np.cov(X.T))
    assert_allclose(model.get_covariance(), normal.cov, rtol=1e-9)
    assert_allclose(model.score_samples(X), normal.logpdf(X), rtol=1e-9)


def test_scale_is_pca_of_standardized_columns(rng):
    X = data(rng, 80, 4) * [1, 1e3, 1e-3, 7]
    standardized = stats.zscore(X, ddof=1)
    ours, theirs = eckart.PCA(scale=True).fit(X), decomposition.PCA().fit(standardized)
    assert_same(ours, theirs, SPECTRUM)
    assert_allclose(ours.scale_, X.std(axis=0, ddof=1))
    assert_allclose(ours.transform(X), theirs.transform(standardized), atol=1e-10)
    assert_allclose(ours.inverse_transform(ours.transform(X)), X, rtol=1e-10)


def test_weights_are_frequencies(rng):
    X, weights = data(rng, 40, 5), rng.integers(4, size=40)
    theirs = decomposition.PCA(3).fit(X.repeat(weights, axis=0))
    ours = eckart.PCA(3)
    assert_allclose(ours.fit_transform(X, sample_weight=weights), theirs.transform(X), atol=1e-10)
    assert_same(ours, theirs, [*SPECTRUM, "mean_"])


def test_edited_attributes_are_used(rng):
    X = data(rng, 30, 4)
    model = eckart.PCA(3).fit(X)
    scores = model.transform(X)
    model.components_[1] *= -1
    model.components_ = model.components_[:2]
    assert_allclose(model.transform(X), scores[:, :2] * [1, -1], atol=1e-13)
    model.mean_ = model.mean_[:2]
    with pytest.raises(ValueError, match="mean_"):
        model.transform(X)


@pytest.mark.parametrize("size", [1e-30, 1e30])
def test_a_variance_beyond_float32_is_kept(size, rng):
    X = (data(rng, 50, 3) * size).astype(np.float32)
    model = eckart.PCA(whiten=True).fit(X)
    expected = np.linalg.eigvalsh(np.cov(X.T.astype(float)))[::-1]
    assert_allclose(model.explained_variance_, expected, rtol=1e-4)
    assert_allclose(np.cov(model.transform(X).T), np.eye(3), atol=1e-4)


def test_solver_parameters_change_nothing(rng):
    X = data(rng, 100, 20)
    rough = eckart.PCA(3, svd_solver="randomized", iterated_power=0, tol=0.5, random_state=1)
    assert_array_equal(rough.fit_transform(X), eckart.PCA(3).fit(X).transform(X))


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "lil"])
@pytest.mark.parametrize("kind", [sparse.coo_array, sparse.coo_matrix])
def test_sparse_input_gives_the_dense_result(form, kind, rng):
    dense = rng.poisson(0.3, size=(120, 40))
    X = kind(dense).asformat(form)
    for ours, theirs in [
        (eckart.PCA(4), decomposition.PCA(4, svd_solver="full")),
        (eckart.TruncatedSVD(4), decomposition.TruncatedSVD(4, algorithm="arpack", random_state=0)),
    ]:
        scores = ours.fit_transform(X)
        assert type(scores) is np.ndarray
        assert_allclose(scores, theirs.fit_transform(dense.astype(float)), atol=1e-6)
        assert_same(ours, theirs, SPECTRUM, 1e-7)
        assert_allclose(ours.inverse_transform(scores), theirs.inverse_transform(scores), atol=1e-6)


def test_truncated_svd_takes_every_component(rng):
    X = data(rng, 30, 6)
    model = eckart.TruncatedSVD(6).fit(X)
    assert_allclose(model.singular_values_, np.linalg.svdvals(X))
    assert model.explained_variance_ratio_.sum() == pytest.approx(1)
    assert_allclose(model.inverse_transform(model.transform(X)), X)


@pytest.mark.parametrize("estimator", [eckart.PCA(7), eckart.TruncatedSVD(7)], ids=repr)
def test_too_many_components(estimator, rng):
    with pytest.raises(ValueError, match=r"7.*6|6.*7"):
        estimator.fit(data(rng, 30, 6))
