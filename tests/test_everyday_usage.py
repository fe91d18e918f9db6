"""Introductory NumPy and scikit-learn recipes work with only the import changed."""

import numpy as np
import pytest
import sklearn.decomposition
from numpy.testing import assert_allclose

import eckart


def test_eigenpairs_of_a_small_symmetric_matrix():
    matrix = np.array([[2.0, 1.0], [1.0, 2.0]])
    values, vectors = eckart.linalg.eigh(matrix)
    assert_allclose(values, [1, 3])
    assert_allclose(matrix @ vectors, vectors * values)
    assert_allclose(vectors.T @ vectors, np.eye(2), atol=1e-15)


def test_a_turn_has_complex_eigenvalues():
    values = eckart.linalg.eig([[0, -1], [1, 0]]).eigenvalues
    assert_allclose(np.sort_complex(values), [-1j, 1j], atol=1e-15)


def test_truncating_the_svd_leaves_the_discarded_values():
    matrix = np.random.default_rng(0).normal(size=(200, 50))
    left, values, right = eckart.linalg.svd(matrix, full_matrices=False)
    assert (left.shape, values.shape, right.shape) == ((200, 50), (50,), (50, 50))
    assert_allclose(values, np.linalg.svdvals(matrix), rtol=1e-13)

    error = eckart.linalg.norm(matrix - (left[:, :10] * values[:10]) @ right[:10])
    assert error == pytest.approx(np.linalg.norm(values[10:]), rel=1e-13)


def test_pca_is_the_svd_of_the_centred_data():
    data = np.random.default_rng(1).normal(size=(500, 12)) * np.linspace(3, 1, 12)
    centred = data - data.mean(axis=0)
    _, values, right = eckart.linalg.svd(centred, full_matrices=False)
    rebuilt = centred @ right[:3].T @ right[:3] + data.mean(axis=0)
    for estimator in [eckart.PCA, sklearn.decomposition.PCA]:
        model = estimator(n_components=3).fit(data)
        assert_allclose(np.abs(model.components_), np.abs(right[:3]), atol=1e-12)
        assert_allclose(model.explained_variance_ratio_, values[:3] ** 2 / np.sum(values**2))
        assert_allclose(model.inverse_transform(model.transform(data)), rebuilt, atol=1e-11)


def test_scaling_keeps_one_unit_from_taking_over():
    data = np.random.default_rng(2).normal(size=(500, 3)) * [1000, 1, 1]
    assert eckart.PCA().fit(data).explained_variance_ratio_[0] > 0.999
    assert eckart.PCA(scale=True).fit(data).explained_variance_ratio_[0] < 0.4
