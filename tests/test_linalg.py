"""`eckart.linalg` beside NumPy and SciPy: the same values, shapes, types and exceptions."""

import inspect

import numpy as np
import pytest
import scipy.linalg
import scipy.sparse.linalg
from numpy.linalg import LinAlgError
from numpy.testing import assert_allclose, assert_array_equal

from eckart import linalg

FUNCTIONS = set(linalg.__all__) - {"LinAlgError"}
STACKS = [(), (1,), (2, 3), (0,)]
SQUARE = [(*stack, n, n) for stack in STACKS for n in (0, 1, 3, 8)] + [(70, 70)]
OBLONG = [(*stack, *sides) for stack in STACKS for sides in [(7, 3), (3, 7), (0, 2), (2, 0)]]
MATRIX_ORDERS = [None, "fro", "nuc", 1, -1, 2, -2, np.inf, -np.inf]


@pytest.fixture(params=[np.float64, np.float32, np.int16])
def draw(request, rng):
    """Well-conditioned arrays of one type."""

    def draw(*shape):
        a = rng.normal(size=shape) * 20
        if len(shape) > 1:
            a += np.eye(*shape[-2:]) * 100 * np.sqrt(shape[-1])
        return a.astype(request.param)

    return draw


def assert_matches(ours, theirs, compare=lambda x: x):
    if isinstance(theirs, tuple):
        assert getattr(ours, "_fields", None) == getattr(theirs, "_fields", None)
        for pair in zip(ours, theirs, strict=True):
            assert_matches(*pair, compare)
        return
    assert (type(ours), ours.shape, ours.dtype) == (type(theirs), theirs.shape, theirs.dtype)
    if theirs.dtype.kind == "i":
        assert_array_equal(ours, theirs)
    elif compare:
        tolerance = 1000 * np.finfo(theirs.dtype).eps
        size = np.abs(theirs).max(initial=0, where=np.isfinite(theirs))
        assert_allclose(compare(ours), compare(theirs), tolerance, tolerance * size)


def assert_like_numpy(name, *arguments, compare=lambda x: x, **options):
    """Returns our result, or None where both refuse."""
    try:
        expected = getattr(np.linalg, name)(*arguments, **options)
    except (ValueError, TypeError) as error:
        with pytest.raises(type(error)):
            getattr(linalg, name)(*arguments, **options)
        return None
    found = getattr(linalg, name)(*arguments, **options)
    assert_matches(found, expected, compare)
    return found


def assert_rebuilds(product, a):
    assert_matches(product, np.asarray(a, product.dtype))


def assert_orthonormal(q):
    assert_rebuilds(q.mT @ q, np.broadcast_to(np.eye(q.shape[-1]), (q.mT @ q).shape))


@pytest.mark.parametrize("name", sorted(FUNCTIONS))
def test_signature(name):
    home = next(m for m in (np.linalg, scipy.linalg, scipy.sparse.linalg) if hasattr(m, name))
    ours, theirs = (inspect.signature(getattr(m, name)).parameters for m in (linalg, home))
    assert [(p.name, p.kind) for p in ours.values()] == [(p.name, p.kind) for p in theirs.values()]


@pytest.mark.filterwarnings("ignore:overflow encountered")
@pytest.mark.parametrize("shape", SQUARE + OBLONG + [(), (4,)], ids=str)
def test_results_that_are_unique(shape, draw):
    a = draw(*shape)
    for name in "inv", "det", "slogdet", "svdvals", "pinv", "qr":
        if not (name == "pinv" and a.size == 0 and a.dtype.kind == "i"):  # NumPy returns integers
            assert_like_numpy(name, a)
    for mode in "complete", "r":
        assert_like_numpy("qr", a, mode)
    for triangle in "LUu":
        assert_like_numpy("eigvalsh", a, triangle)
    for upper in False, True:
        assert_like_numpy("cholesky", a, upper=upper)
    for order in MATRIX_ORDERS:
        assert_like_numpy("cond", a, order)
    if a.ndim >= 2:
        assert_like_numpy("matrix_rank", a)


@pytest.mark.parametrize("shape", SQUARE + OBLONG, ids=str)
@pytest.mark.parametrize("full", [True, False])
def test_svd(shape, full, draw):
    a = draw(*shape)
    u, s, vh = assert_like_numpy("svd", a, full, compare=None)
    assert_matches(s, assert_like_numpy("svd", a, compute_uv=False))
    k = s.shape[-1]
    assert_rebuilds(u[..., :k] * s[..., None, :] @ vh[..., :k, :], a)
    assert_orthonormal(u), assert_orthonormal(vh.mT)


@pytest.mark.parametrize("shape", SQUARE, ids=str)
def test_eigh(shape, draw):
    a = draw(*shape)
    for triangle, half in ("L", np.tril(a)), ("U", np.triu(a).mT):
        w, v = assert_like_numpy("eigh", a, triangle, compare=None)
        assert_matches(w, np.linalg.eigvalsh(a, triangle))
        assert_rebuilds(v * w[..., None, :] @ v.mT, half + np.tril(half, -1).mT)
        assert_orthonormal(v)


@pytest.mark.parametrize("shape", SQUARE, ids=str)
@pytest.mark.parametrize("real", [True, False])
def test_eig(shape, real, draw):
    a = draw(*shape)
    a = np.triu(a) if real else a
    w, v = assert_like_numpy("eig", a, compare=None)
    assert_like_numpy("eigvals", a, compare=lambda w: np.sort(w.real) + 1j * np.sort(w.imag))
    assert_rebuilds(v * w[..., None, :], a @ v)
    assert_rebuilds(np.linalg.norm(v, axis=-2), np.ones(w.shape))


@pytest.mark.parametrize("a", [(4, 4), (3, 4, 4), (2, 1, 4, 4), (0, 4, 4), (0, 0), (4, 3)], ids=str)
@pytest.mark.parametrize("b", [(4,), (4, 2), (3, 4, 1), (5, 4, 2), (4, 0), (0,), (3,), ()], ids=str)
def test_solve_broadcasts(a, b, draw):
    assert_like_numpy("solve", draw(*a), draw(*b))


@pytest.mark.parametrize("a", [(9, 3), (3, 3), (3, 9), (0, 3), (3, 0), (2, 3, 3), (3,)], ids=str)
@pytest.mark.parametrize("sides", [(), (1,), (2,), (0,)], ids=str)
@pytest.mark.parametrize("rcond", [None, -1, 1e-3])
def test_lstsq(a, sides, rcond, draw):
    assert_like_numpy("lstsq", draw(*a), draw(a[0], *sides), rcond)


def test_lstsq_reports_on_its_solution(rng):
    a, b = rng.normal(size=(20, 4)), rng.normal(size=20)
    a[:, 3] = 2 * a[:, 1]
    found = assert_like_numpy("lstsq", a, b)
    assert found.collinear.tolist() == [1, 3]
    assert found.accuracy.digits > 10
    assert_like_numpy("lstsq", a, b[1:])


def test_mixed_types_give_float64(rng):
    a, b = rng.normal(size=(3, 3)).astype(np.float32), [1, 2, 3]
    assert_like_numpy("solve", a, b)
    assert_like_numpy("lstsq", a, b)


@pytest.mark.filterwarnings("ignore:divide by zero")
@pytest.mark.parametrize("shape", [(), (5,), (4, 3), (2, 3, 4), (0,), (3, 0)], ids=str)
@pytest.mark.parametrize("axis", [None, 0, -1, (0,), (0, 1), (-1, 0), (1, 1), 3, (0, 1, 2), "x"])
def test_norm(shape, axis, draw):
    x = draw(*shape)
    smallest = (
        -1,
        -2,
        -np.inf,
        -0.5,
    )  # of no entries at all, which NumPy refuses or calls infinite
    for order in [*MATRIX_ORDERS, 0, 3, 0.5, -0.5, "other"]:
        for keepdims in (False, True) if x.size or order not in smallest else ():
            assert_like_numpy("norm", x, order, axis, keepdims)


@pytest.mark.parametrize("order", [None, 1, 3, np.inf, -np.inf])
def test_norm_passes_nan_on(order):
    assert np.isnan(linalg.norm([1, np.nan, 2], order))


def test_norm_does_not_overflow():
    assert linalg.norm([3e200, 4e200]) == pytest.approx(5e200)


@pytest.mark.parametrize("cutoff", [0.5, 1e-3, [0.5, 1e-3], [0.05]])
def test_cutoffs_broadcast(cutoff):
    a = np.array([np.diag([10, 1, 0.1, 0]), np.diag([1, 0.2, 0.02, 1e-5])])
    assert_like_numpy("pinv", a, cutoff)
    assert_like_numpy("pinv", a, rtol=cutoff)
    assert_like_numpy("matrix_rank", a, cutoff)
    assert_like_numpy("matrix_rank", a, rtol=cutoff)
    assert_like_numpy("matrix_rank", a, cutoff, rtol=cutoff)


def test_rank_of_a_vector():
    assert [linalg.matrix_rank(x) for x in ([0, 1e-300], [0, 0], 3, [])] == [1, 0, 1, 0]


def test_hermitian_reads_the_lower_triangle(draw):
    a = draw(2, 4, 4)
    assert_like_numpy("pinv", a, hermitian=True)
    assert_like_numpy("svd", a, hermitian=True, compare=np.abs)
    assert_like_numpy("matrix_rank", np.tril(np.ones((3, 3))), hermitian=True)


@pytest.mark.parametrize("name", ["null_space", "orth"])
@pytest.mark.parametrize("shape", [(6, 4), (4, 6), (2, 5, 5)], ids=str)
@pytest.mark.parametrize("rcond", [None, 1e-6])
def test_subspaces(name, shape, rcond, rng):
    a = rng.integers(-9, 9, size=(*shape[:-1], 3)) @ rng.integers(-9, 9, size=(3, shape[-1]))
    ours, theirs = getattr(linalg, name)(a, rcond), getattr(scipy.linalg, name)(a, rcond)
    assert ours.shape == theirs.shape
    assert_matches(ours @ ours.mT, theirs @ theirs.mT)


@pytest.mark.filterwarnings("ignore:the matrix subclass")
def test_a_numpy_matrix_stays_one():
    a = np.matrix([[4.0, 1], [1, 3]])
    for name in "inv", "pinv", "cholesky", "qr", "eigh", "eig", "svd":
        assert_like_numpy(name, a, compare=None)
    assert_like_numpy("solve", a, a, compare=None)


def test_a_large_strided_stack_runs_in_order(rng):
    a = rng.normal(size=(3, 50, 3, 400)).transpose(3, 1, 0, 2)[::-2]
    assert_like_numpy("svdvals", a)
    assert_like_numpy("det", a)


def test_a_tiny_matrix_whose_elimination_grows():
    growing = np.eye(12) - np.tri(12, k=-1)
    growing[:, -1] = 1
    # Every number here is a sum of a few powers of two, so NumPy's inverse is exact.
    tiny, inverse = np.ldexp(growing, -1018), np.ldexp(np.linalg.inv(growing), 1018)
    assert_array_equal(linalg.inv(tiny), inverse)
    assert_array_equal(linalg.solve(tiny, np.eye(12)), inverse)


def test_singular_matrices():
    a = np.array([[1.0, 2], [2, 4]])
    assert_like_numpy("det", a), assert_like_numpy("slogdet", a), assert_like_numpy("cond", a, 1)
    stack = np.tile(np.eye(2), (3, 4000, 1, 1))
    stack[2, 17] = a
    with pytest.raises(LinAlgError, match=r"Singular matrix.*matrix \[2, 17\] of the stack"):
        linalg.solve(stack, [1, 1])
    with pytest.raises(LinAlgError, match="not positive definite"):
        linalg.cholesky(-a)


@pytest.mark.parametrize("name", sorted(FUNCTIONS - {"norm", "solve", "lstsq", "svds", "eigsh"}))
def test_non_finite_input_is_refused_with_its_place(name):
    a = np.eye(3)
    a[2, 1] = np.inf
    with pytest.raises(LinAlgError, match="infinity at row 2, column 1"):
        getattr(linalg, name)(a)


@pytest.mark.parametrize("shape", [(10**7, 10**7), (10**13, 2, 2)], ids=str)
@pytest.mark.parametrize("name", ["inv", "qr", "svd", "eigh"])
def test_what_cannot_fit_is_a_memory_error(name, shape):
    with pytest.raises(MemoryError):
        getattr(linalg, name)(np.broadcast_to(1.0, shape))


def test_an_option_that_is_not_offered_is_named():
    with pytest.raises(ValueError, match="mode='raw'"):
        linalg.qr(np.eye(2), "raw")
