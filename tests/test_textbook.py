"""`eckart.textbook` against NumPy, SciPy and scikit-learn, on tall, wide and square input."""

import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest
import scipy.linalg
import sklearn.decomposition
import sklearn.linear_model
from numpy.linalg import LinAlgError
from numpy.testing import assert_allclose, assert_array_equal

from eckart import textbook as tb

TALL, WIDE, SQUARE = (50, 8), (8, 50), (8, 8)
ROUNDING = 1e-12
# Power iteration stops at a residual of 1e-12, which a gap of a thousandth magnifies to this.
ITERATED = 1e-9


def random(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def assert_agrees(ours, theirs, tolerance=ROUNDING):
    assert np.shape(ours) == np.shape(theirs)
    assert_allclose(ours, theirs, rtol=0, atol=tolerance * np.abs(theirs).max())


@pytest.fixture(params=[TALL, WIDE, SQUARE], ids=["tall", "wide", "square"])
def a(request):
    return random(*request.param)


@pytest.fixture(params=[TALL, SQUARE], ids=["tall", "square"])
def independent(request):
    return random(*request.param)


def test_vectors():
    x, y = random(2, 9)
    cosine = x @ y / np.linalg.norm(x) / np.linalg.norm(y)
    assert_agrees(tb.dot(x, y), x @ y)
    assert_agrees(tb.cosine_similarity(x, y), cosine)
    assert_agrees(tb.angle(x, y), np.arccos(cosine))
    assert_agrees(tb.project_onto_line(x, y), x * (x @ y) / (x @ x))
    for p in [1, 1.5, 2, 7, np.inf]:
        assert_agrees(tb.norm(x, p), np.linalg.norm(x, p))


def test_maps(a):
    b = random(a.shape[1], 3, seed=1)
    assert_agrees(tb.matmul(a, b), a @ b)
    assert_agrees(tb.matvec(a, b[:, 0]), a @ b[:, 0])
    assert_agrees(tb.rotation(np.pi / 2) @ tb.shear(1) @ tb.scaling(2, 3), [[0, -3], [2, 3]])


def test_rank_and_subspaces(a):
    short = a[:, :3] @ random(3, a.shape[1], seed=1)
    assert tb.rank(a) == np.linalg.matrix_rank(a)
    assert tb.rank(short) == len(tb.reduced_row_echelon(short).pivots) == 3
    null, columns = scipy.linalg.null_space(short), scipy.linalg.orth(short)
    assert_agrees(tb.projection_matrix(tb.gram_schmidt(tb.null_space_basis(short))), null @ null.T)
    assert_agrees(tb.projection_matrix(tb.column_space_basis(short)), columns @ columns.T)
    assert_agrees(short @ tb.particular_solution(short, columns[:, 0]), columns[:, 0])
    assert not tb.is_solvable(short, random(len(short), seed=2))


def test_elimination():
    a, b = random(*SQUARE), random(8, seed=1)
    upper, right_side, _ = tb.eliminate(a, b)
    assert_agrees(upper, scipy.linalg.lu(a)[2])
    assert_agrees(tb.back_substitution(upper, right_side), np.linalg.solve(a, b))
    assert_agrees(tb.solve_linear_system(a, b), np.linalg.solve(a, b))
    assert_agrees(tb.determinant(a), np.linalg.det(a))
    assert_agrees(tb.inverse(a), np.linalg.inv(a))


@pytest.mark.parametrize("modified", [True, False])
def test_qr(independent, modified):
    q, r = tb.qr_decomposition(independent, modified=modified)
    b = random(len(q), seed=1)
    assert_agrees(q, tb.align_signs(q, np.linalg.qr(independent).Q))
    assert_agrees(q @ r, independent)
    assert_agrees(tb.orthogonal_coordinates(q, b), q.T @ b)
    assert tb.orthogonality_loss(q) < ROUNDING


def test_least_squares(independent):
    b = random(len(independent), seed=1)
    x = np.linalg.lstsq(independent, b)[0]
    squared = np.linalg.cond(independent) ** 2 * np.finfo(float).eps
    assert_agrees(tb.least_squares_qr(independent, b), x)
    assert_agrees(tb.least_squares_normal(independent, b), x, 10 * squared)
    assert_agrees(tb.project_onto_column_space(independent, b), independent @ x)


def test_ridge(a):
    b = random(len(a), seed=1)
    theirs = sklearn.linear_model.Ridge(alpha=2, fit_intercept=False).fit(a, b)
    assert_agrees(tb.ridge_normal(a, b, 2), theirs.coef_)


def test_symmetric_eigen():
    a = random(*SQUARE) + random(*SQUARE).T
    for solve, matrix in [(tb.symmetric_eigen, a), (tb.symmetric_eigen_2x2, a[:2, :2])]:
        ours, (values, vectors) = solve(matrix), np.linalg.eigh(matrix)
        assert_agrees(ours.values, values[::-1])
        assert_agrees(ours.vectors, tb.align_signs(ours.vectors, vectors[:, ::-1]), ITERATED)
    assert_array_equal(tb.eigenvalues_2x2([[0, -1], [1, 0]]), [1j, -1j])


def test_power_iteration_on_a_matrix_and_on_a_function():
    gram = random(*TALL).T @ random(*TALL)
    values, vectors = np.linalg.eigh(gram)
    for run in [tb.power_iteration(gram), tb.power_iteration(lambda x: gram @ x, np.ones(8))]:
        assert_agrees(run.value, values[-1])
        assert_agrees(run.vector, tb.align_signs(run.vector, vectors[:, -1]), ITERATED)
        assert run.history.vectors.shape == (run.iterations + 1, 8)
        assert_agrees(tb.power_iteration(tb.deflate(gram, run.value, run.vector)).value, values[-2])


@pytest.mark.parametrize(("ratio", "steps"), [(0.5, 39), (0.9, 238), (0.99, 2257)])
def test_the_gap_sets_the_number_of_steps(ratio, steps):
    assert tb.power_iteration(np.diag([1, ratio, 0.1]), [1, 1, 1]).iterations == steps


def test_svd(a):
    ours, (u, s, vt) = tb.svd_via_eigen(a), np.linalg.svd(a, full_matrices=False)
    b = random(len(a), seed=1)
    assert_agrees(ours.s, s)
    assert_agrees(ours.u, tb.align_signs(ours.u, u), ITERATED)
    assert_agrees(ours.vt.T, tb.align_signs(ours.vt.T, vt.T), ITERATED)
    assert_agrees(tb.svd_via_eigen(a, 2).s, s[:2])
    assert_agrees(tb.solve_with_svd(a, b), np.linalg.pinv(a) @ b, ITERATED)
    assert_agrees(tb.low_rank_approximation(a, 3), (u[:, :3] * s[:3]) @ vt[:3], ITERATED)
    assert_agrees(tb.frobenius_norm(a), np.linalg.norm(a))
    assert_agrees(tb.spectral_norm(a), np.linalg.norm(a, 2))
    assert_agrees(tb.condition_number(a), np.linalg.cond(a))


def test_pca(a):
    ours, theirs = tb.pca(a + 5, 4), sklearn.decomposition.PCA(4, svd_solver="full").fit(a + 5)
    assert_agrees(ours.mean, theirs.mean_)
    assert_agrees(ours.variances, theirs.explained_variance_)
    assert_agrees(ours.ratios, theirs.explained_variance_ratio_)
    assert_agrees(ours.components, theirs.components_, ITERATED)
    assert_agrees(ours.scores, theirs.transform(a + 5), ITERATED)
    assert_agrees(tb.covariance(a), np.cov(a, rowvar=False))


def test_generated_data():
    chosen = tb.matrix_with_singular_values(6, 4, [3, 2, 1e-9])
    assert_agrees(np.linalg.svdvals(chosen), [3, 2, 1e-9, 0], 1e-15)
    assert_agrees(tb.polynomial_design(40, 9), np.vander(np.linspace(0, 1, 40), 10, True))
    assert (
        np.linalg.matrix_rank(tb.latent_factor_data(noise=0)) == 3 + 1
    )  # the factors and the mean
    assert tb.synthetic_image().shape == (192, 256)


def test_the_trace_holds_arrays_and_prints_its_steps():
    trace = tb.trace_worked_example()
    theirs = sklearn.linear_model.LinearRegression().fit(*tb.worked_example())
    for route in [trace.fit, trace.normal, trace.qr, trace.spectrum]:
        assert_agrees(route.coefficients, theirs.coef_, ITERATED)
    assert_agrees(trace.fit.intercept, theirs.intercept_)
    assert_agrees(trace.qr.q @ trace.qr.r, trace.x)
    assert tb.integer_power_iteration(trace.gram, [1, 0], 5)[5].reduced == [128841, 64420]
    assert "(15, 13)/11" in str(trace)
    assert "combination" in tb.trace([[1, 2], [2, 4], [4, 8]], [1, 2, 3]).qr.error


def test_the_pitfalls_show_what_numpy_really_does():
    found = {name: value for pitfall in tb.pitfalls() for name, value in pitfall.findings.items()}
    features, trace = tb.worked_example()[0], tb.trace_worked_example()
    broadcast = trace.y - trace.x @ trace.fit.coefficients[:, None]
    column = np.linalg.eigh(np.cov(features.T)).eigenvectors[:, 0]
    assert_array_equal(found["shape of the result"], broadcast.shape)
    assert_agrees(found["its sum of squares"], [np.sum(broadcast**2)])
    assert_agrees(found["variance of the first feature, over m"], [np.var(features[:, 0])])
    assert_agrees(found["variance of the first feature, over m - 1"], [np.cov(features[:, 0])])
    assert_agrees(found["first column"], tb.align_signs(found["first column"], column))


def test_the_sweep_has_numpys_condition_numbers():
    for fit in tb.stability_sweep():
        assert_agrees(fit.condition, np.linalg.cond(tb.polynomial_design(40, fit.degree)), 1e-6)


def test_figures_come_as_svg_and_png():
    figure = tb.figure("grid")
    assert ElementTree.fromstring(figure.svg).tag.endswith("svg")
    assert figure.png().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda: tb.rank([[1, 2], [3, np.nan]]), ValueError, "NaN at row 1, column 1"),
        (lambda: tb.dot([1, 2], [1]), ValueError, "needs 2 entries"),
        (lambda: tb.rotation(np.inf), ValueError, "NaN"),
        (lambda: tb.low_rank_approximation(np.eye(2), -1), ValueError, "negative"),
        (lambda: tb.svd_via_eigen(np.eye(300)), ValueError, "use the engine"),
        (lambda: tb.power_iteration(lambda x: x), ValueError, "start vector"),
        (lambda: tb.power_iteration(lambda x: x[:1], [1, 1]), ValueError, "needs 2 entries"),
        (lambda: tb.power_iteration(lambda x: 1 // 0, [1, 1]), ZeroDivisionError, "zero"),
        (lambda: tb.figure("gird"), ValueError, "grid, letter"),
        (lambda: tb.symmetric_eigen(np.diag([3, -3])), LinAlgError, "equal size"),
        (lambda: tb.solve_linear_system(np.ones((2, 2)), [1, 1]), LinAlgError, "singular"),
        (lambda: tb.qr_decomposition(np.ones((2, 2))), LinAlgError, "column 1"),
    ],
)
def test_errors_name_their_cause(call, kind, message):
    with pytest.raises(kind, match=message):
        call()
