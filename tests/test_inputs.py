"""Arrays as they really lie in memory, and sparse matrices as they really come."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import eckart
from eckart import linalg


def unaligned(X):
    copy = np.ndarray(X.shape, X.dtype, bytearray(X.nbytes + 1), offset=1)
    copy[...] = X
    return copy


def record_field(X):
    records = np.zeros(X.shape, [("value", X.dtype), ("tag", "u1")])
    records["value"] = X
    return records["value"]


def read_only(X):
    X = X.copy()
    X.flags.writeable = False
    return X


IN_PLACE = {
    "rows": np.ascontiguousarray,
    "columns": np.asfortranarray,
    "gaps": lambda X: X.repeat(2, axis=0).repeat(3, axis=1)[::2, ::3],
    "reversed": lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
    "read-only": read_only,
    "pandas": pd.DataFrame,
}
COPIED = {
    "unaligned": unaligned,
    "record field": record_field,
    "byte-swapped": lambda X: X.astype(X.dtype.newbyteorder()),
}


def results(X, y):
    return [
        eckart.PCA(2).fit_transform(X),
        eckart.TruncatedSVD(2).fit_transform(X),
        eckart.Ridge().fit(X, y).predict(X),
        linalg.lstsq(X, y)[0],
        linalg.svdvals(X),
        linalg.norm(X, axis=0),
    ]


@pytest.mark.parametrize("layout", IN_PLACE | COPIED)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_layout_changes_neither_result_nor_type(layout, dtype, rng):
    X, y = (rng.normal(size=(300, 5)) * [5, 3, 1, 1, 1]).astype(dtype), rng.normal(size=(300, 2))
    arrange, y = (IN_PLACE | COPIED)[layout], y.astype(dtype)
    given = arrange(X.copy())
    tolerance = 1000 * np.finfo(dtype).eps
    for found, expected in zip(results(given, arrange(y)), results(X, y), strict=True):
        assert found.dtype == dtype
        assert_allclose(found, expected, tolerance, tolerance)
    assert_array_equal(given, X)


@pytest.mark.parametrize("layout", [*IN_PLACE, "memory map"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_float_input_is_not_copied(layout, dtype, rng, tmp_path):
    X, y = rng.normal(size=(20_000, 16)).astype(dtype), rng.normal(size=20_000).astype(dtype)
    np.save(tmp_path / "X.npy", X)
    given = IN_PLACE[layout](X) if layout in IN_PLACE else np.load(tmp_path / "X.npy", "r")
    pca, regression = eckart.PCA(2).fit(given[:9]), eckart.LinearRegression()
    tracemalloc.start()  # NumPy reports its allocations to it
    pca.fit(given).transform(given), regression.fit(given, y), linalg.lstsq(given, y)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < X.nbytes / 10


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int64, np.float16, np.longdouble, object])
def test_other_real_types(dtype, rng):
    X, y = rng.integers(2, size=(40, 5)), rng.normal(size=40)
    for found, expected in zip(results(X.astype(dtype), y), results(X * 1.0, y), strict=True):
        assert_allclose(found, expected, atol=1e-5 if dtype is np.float16 else 1e-12)


def test_repeated_rows_of_a_broadcast_array():
    X = np.broadcast_to([1.0, 2.0, 2.0], (100, 3))
    assert_allclose(linalg.svdvals(X), [30, 0, 0], atol=1e-12)
    assert_array_equal(eckart.PCA().fit(X).explained_variance_, [0, 0, 0])


@pytest.mark.parametrize("call", [eckart.PCA().fit, linalg.svd, lambda X: linalg.svds(X, 1)])
@pytest.mark.parametrize("X", [np.eye(3) * 1j, [["a", "b"], ["c", "d"]], [[1, 2], [3]], 5.0])
def test_what_is_no_real_matrix_is_refused(call, X):
    with pytest.raises(ValueError):
        call(X)


def test_missing_values_are_never_read_as_numbers():
    with pytest.raises(ValueError, match=r"masked entry at \[1, 1\]"):
        eckart.PCA().fit(np.ma.masked_equal([[1, 2], [3, -999], [5, 7]], -999))
    with pytest.raises(ValueError, match="NaN at row 1, column 0"):
        eckart.PCA().fit(pd.DataFrame({"a": [1, None, 3], "b": [1, 2, 4]}, dtype="Int64"))


@pytest.mark.parametrize("offset_type", [np.int32, np.int64])
@pytest.mark.parametrize("index_type", [np.int32, np.int64])
def test_unsorted_indices_and_duplicates(offset_type, index_type):
    X = sparse.csr_array(([1.0, 2, 3, 4, 5], [2, 0, 2, 1, 0], [0, 3, 4, 5]), shape=(3, 3))
    X.indptr, X.indices = X.indptr.astype(offset_type), X.indices.astype(index_type)
    expected = np.linalg.svdvals([[2, 0, 4], [0, 4, 0], [5, 0, 0]])
    assert_allclose(eckart.TruncatedSVD(3).fit(X).singular_values_, expected)
    assert_allclose(linalg.svds(X, 3)[1], expected[::-1])
    assert X.indices.tolist() == [2, 0, 2, 1, 0]


@pytest.mark.parametrize(("name", "value"), [("indices", 9), ("indices", -1), ("indptr", 7)])
@pytest.mark.parametrize("call", [eckart.PCA(1).fit, lambda X: linalg.svds(X, 1)])
def test_malformed_indices_are_an_error(name, value, call):
    X = sparse.eye_array(4, format="csr")
    getattr(X, name)[2] = value
    with pytest.raises(ValueError, match="malformed"):
        call(X)
