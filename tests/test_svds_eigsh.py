"""`svds` and `eigsh` beside SciPy's, on every kind of operator."""

import pickle
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.sparse import linalg as scipy_linalg
from scipy.sparse.linalg import LinearOperator, aslinearoperator

from eckart import linalg


def vectors_only(a):
    def multiply(matrix, x):
        assert x.ndim == 1
        return matrix @ x

    return LinearOperator(
        a.shape, lambda x: multiply(a, x), lambda x: multiply(a.T, x), dtype=a.dtype
    )


FORMS = {
    "dense": lambda a: a.toarray(),
    "csr": sparse.csr_array,
    "csc": sparse.csc_matrix,
    "coo": sparse.coo_array,
    "wrapped": aslinearoperator,
    "vectors only": vectors_only,
    "composed": lambda a: 0.5 * (vectors_only(a) + aslinearoperator(a)),
    "duck": lambda a: SimpleNamespace(shape=a.shape, dtype=a.dtype, matvec=a.dot, rmatvec=a.T.dot),
}


def random_sparse(rng, shape):
    return sparse.csr_array(rng.normal(size=shape) * (rng.random(shape) < 0.05))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("shape", [(300, 120), (120, 300)], ids=str)
def test_svds(form, shape, rng):
    a = random_sparse(rng, shape)
    u, s, vh = found = linalg.svds(FORMS[form](a), 4)
    assert_allclose(s, scipy_linalg.svds(a, 4, rng=0)[1], rtol=1e-8)
    assert_allclose(a @ vh.T, u * s, atol=1e-7)
    assert_allclose(a.T @ u, vh.T * s, atol=1e-7)
    assert found.passes >= 1 and found.accuracy.digits >= 8 and (found.residuals <= 1e-8 * s).all()


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("which", ["LM", "LA", "SA"])
def test_eigsh(form, which, rng):
    a = random_sparse(rng, (200, 200))
    a = a + a.T
    w, v = linalg.eigsh(FORMS[form](a), 5, which=which)
    assert_allclose(w, scipy_linalg.eigsh(a, 5, which=which)[0], rtol=1e-8)
    assert_allclose(a @ v, v * w, atol=1e-7)


@pytest.mark.parametrize("which", ["LM", "SM", "LA", "SA"])
@pytest.mark.parametrize("vectors", [True, False])
def test_eigsh_orders_as_scipy_does(which, vectors):
    a = sparse.diags_array(np.arange(1.0, 31) * (-1) ** np.arange(30))
    ours, theirs = (
        module.eigsh(a, 4, which=which, return_eigenvectors=vectors)
        for module in (linalg, scipy_linalg)
    )
    assert_allclose(ours[0] if vectors else ours, theirs[0] if vectors else theirs)


@pytest.mark.parametrize("form", ["dense", "csr", "vectors only"])
@pytest.mark.parametrize("dtype", [np.float32, np.int64])
def test_result_types(form, dtype):
    a = FORMS[form](sparse.diags_array(np.arange(50), dtype=dtype))
    for found in linalg.svds(a, 2), linalg.eigsh(a, 2):
        expected = np.float32 if dtype is np.float32 else np.float64
        assert [part.dtype for part in found] == [expected] * len(found)
        assert_allclose(found[-2], [48, 49], rtol=1e-4)
        assert pickle.loads(pickle.dumps(found)).accuracy == found.accuracy


def test_svds_returns_the_vectors_asked_for(rng):
    a = rng.normal(size=(9, 4))
    assert_allclose(linalg.svds(a, 4, return_singular_vectors=False), np.linalg.svdvals(a)[::-1])
    u, _, none = linalg.svds(a, 2, return_singular_vectors="u")
    nothing, _, vh = linalg.svds(a, 2, return_singular_vectors="vh")
    assert (u.shape, none, nothing, vh.shape) == ((9, 2), None, None, (2, 4))


def test_a_function_may_reuse_its_buffer():
    diagonal, buffer = np.arange(100.0), np.empty(100)
    a = LinearOperator((100, 100), lambda x: np.multiply(diagonal, x, out=buffer), dtype=float)
    assert_allclose(linalg.eigsh(a, 3)[0], [97, 98, 99])


@pytest.mark.parametrize("solve", [linalg.svds, linalg.eigsh])
@pytest.mark.parametrize("raised", [KeyError("mine"), KeyboardInterrupt()], ids=repr)
def test_a_callbacks_exception_comes_back_unchanged(solve, raised):
    def fail(x):
        raise raised

    with pytest.raises(type(raised)) as caught:
        solve(LinearOperator((50, 50), fail, fail, dtype=float), 2)
    assert caught.value is raised
    assert caught.traceback[-1].name == "fail"


@pytest.mark.parametrize(
    ("product", "message"),
    [(lambda x: x * np.nan, "NaN"), (lambda x: x[1:], "49"), (lambda x: x * 1j, "complex")],
)
def test_a_bad_product_is_an_error(product, message):
    with pytest.raises(ValueError, match=message):
        linalg.eigsh(LinearOperator((50, 50), product, matmat=product, dtype=float), 2)


def test_running_out_of_iterations_says_how_far_it_got():
    a = aslinearoperator(sparse.diags_array(np.linspace(1, 2, 20_000)))
    with pytest.raises(np.linalg.LinAlgError, match="residual"):
        linalg.eigsh(a, 3, maxiter=1)


@pytest.mark.parametrize(
    ("solve", "option", "value"),
    [
        *[(linalg.eigsh, name, np.eye(9)) for name in ("M", "Minv", "OPinv")],
        (linalg.eigsh, "sigma", 0),
        (linalg.eigsh, "mode", "cayley"),
        (linalg.eigsh, "which", "BE"),
        (linalg.svds, "which", "SM"),
        *[(linalg.svds, "k", k) for k in (0, 10, 1.5, "2")],
        (linalg.svds, "tol", -1),
        (linalg.svds, "maxiter", 0),
    ],
)
def test_a_refused_option_is_named(solve, option, value):
    with pytest.raises(ValueError, match=option):
        solve(np.eye(9), **{option: value})


def test_eigsh_needs_a_square_matrix():
    with pytest.raises(ValueError, match="square"):
        linalg.eigsh(np.ones((9, 8)), 2)
