"""Dask collections, on the local scheduler and on a cluster of worker processes."""

import os
import signal

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

import eckart
from eckart import _dask

each_estimator = pytest.mark.parametrize(
    "estimator",
    [eckart.PCA(3, scale=True), eckart.TruncatedSVD(3), eckart.LinearRegression(), eckart.Ridge()],
    ids=repr,
)


def unknown_sizes(X):
    X = da.from_array(X, chunks=(37, -1))
    return X[X[:, 0] < np.inf]


FORMS = {
    "rows": lambda X: da.from_array(X, chunks=(9, -1)),
    "tiles": lambda X: da.from_array(X, chunks=(70, 4)),
    "one chunk": da.from_array,
    "uneven": lambda X: da.from_array(X, chunks=((1, 0, 2, len(X) - 3), -1)),
    "unknown sizes": unknown_sizes,
    "unknown width": lambda X: da.from_array(X, chunks=(70, 4))[:, da.ones(6, chunks=4) > 0],
    "sparse": lambda X: da.from_array(X, chunks=(70, 4)).map_blocks(sparse.csr_matrix),
    "frame": lambda X: dd.from_pandas(pd.DataFrame(X), npartitions=5),
}


@pytest.fixture
def table(rng):
    X = rng.normal(size=(200, 6)) * [6, 5, 4, 3, 2, 1] + 10
    return X, X @ rng.normal(size=6) + rng.normal(size=200)


@pytest.fixture(scope="module")
def client():
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(2, **options) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


def output(model, X):
    return model.transform(X) if hasattr(model, "transform") else model.predict(X)


@each_estimator
@pytest.mark.parametrize("form", FORMS)
def test_any_chunking_gives_the_model_of_the_whole(estimator, form, table):
    (X, y), lazy = table, FORMS[form](table[0])
    found = output(clone(estimator).fit(lazy, y), lazy)
    assert isinstance(found, da.Array)
    assert_allclose(found.compute(), output(clone(estimator).fit(X, y), X), atol=1e-9, strict=True)


@pytest.mark.parametrize("form", ["rows", "unknown sizes", "frame"])
@pytest.mark.parametrize(
    "column",
    [
        pd.Series,
        lambda y: da.from_array(y, chunks=9),
        lambda y: da.from_array(y, chunks=(41,)),
        lambda y: unknown_sizes(y[:, None])[:, 0],
        lambda y: dd.from_pandas(pd.Series(y), npartitions=3),
    ],
)
def test_targets_and_weights_are_cut_like_the_features(form, column, table, rng):
    (X, y), weights = table, rng.uniform(1, 3, 200)
    model = eckart.LinearRegression().fit(FORMS[form](X), column(y), column(weights))
    assert_allclose(model.coef_, eckart.LinearRegression().fit(X, y, weights).coef_, strict=True)


def test_a_frame_from_files(table, tmp_path):
    frame = pd.DataFrame(table[0], columns=list("abcdef")).assign(y=table[1], f=np.arange(200))
    frame.to_csv(tmp_path / "table.csv", index=False)
    lazy = dd.read_csv(tmp_path / "table.csv", blocksize=4000)
    lazy, frame = lazy[lazy.f > 50], frame[frame.f > 50]
    pipeline = make_pipeline(eckart.PCA(4), eckart.Ridge())
    ours = clone(pipeline).fit(lazy.drop(columns="y"), lazy.y)
    X = frame.drop(columns="y")
    assert_allclose(ours.predict(X), pipeline.fit(X, frame.y).predict(X))
    assert ours.score(lazy.drop(columns="y"), lazy.y) == pytest.approx(pipeline.score(X, frame.y))
    with pytest.raises(ValueError, match="yet now missing:\n- f"):
        ours.predict(lazy.drop(columns=["y", "f"]))


def test_a_fit_reads_each_partition_once_and_a_transform_none(table):
    reads = []
    whole = da.from_array(np.column_stack(table), chunks=(50, -1))
    whole = whole.map_blocks(lambda block: reads.append(1) or block, meta=np.empty((0, 0)))
    model = eckart.Ridge().fit(whole[:, :-1], whole[:, -1])
    predictions, expected = model.predict(whole[:, :-1]), model.predict(table[0])
    assert (len(reads), predictions.shape) == (4, (200,))
    model.coef_[:] = 0
    assert_allclose(predictions.compute(), expected)


def test_the_other_methods_of_pca(table):
    X = table[0].astype(np.float32)
    lazy, model = FORMS["tiles"](X), eckart.PCA(6)
    rebuilt = model.inverse_transform(model.fit_transform(lazy))
    assert rebuilt.dtype == model.components_.dtype == np.float32
    assert_allclose(rebuilt.compute(), X, atol=1e-4, strict=True)
    assert model.score(lazy) == pytest.approx(model.score(X))
    assert model.partial_fit(lazy).partial_fit(X).n_samples_ == 600


@pytest.mark.parametrize(
    ("form", "place"),
    [("rows", "row 100, column 2"), ("frame", "row 20, column 2 .in partition 2, counting")],
)
def test_an_error_names_its_place(form, place, table):
    table[0][100, 2] = np.nan
    with pytest.raises(ValueError, match=f"NaN at {place}"):
        eckart.PCA().fit(FORMS[form](table[0]))


def test_too_few_targets(table):
    with pytest.raises(ValueError, match="X has 200 and y has 199"):
        eckart.Ridge().fit(FORMS["frame"](table[0]), table[1][1:])


@pytest.mark.parametrize("estimator", [eckart.PCA(2, scale=True), eckart.TruncatedSVD(2)], ids=repr)
@pytest.mark.parametrize("form", ["unknown sizes", "sparse", "uneven"])
def test_the_route_for_wide_data(estimator, form, table, monkeypatch):
    monkeypatch.setattr(_dask, "MAX_SUMMARY_COLUMNS", 5)
    monkeypatch.delattr(_dask.Partitions, "summary")
    ours, whole = clone(estimator).fit(FORMS[form](table[0])), clone(estimator).fit(table[0])
    assert_allclose(ours.components_, whole.components_, atol=1e-7)
    assert_allclose(ours.explained_variance_ratio_, whole.explained_variance_ratio_)


def test_wide_data_on_a_cluster(client, rng):
    shape = 300, _dask.MAX_SUMMARY_COLUMNS + 1
    X = rng.normal(size=(shape[0], 3)) @ rng.normal(size=(3, shape[1])) + rng.normal(size=shape)
    with dask.config.set(scheduler=client):
        model = eckart.PCA(2).fit(client.persist(da.from_array(X, chunks=(100, -1))))
    assert_allclose(model.singular_values_, np.linalg.svdvals(X - X.mean(axis=0))[:2], rtol=1e-8)


def test_a_worker_killed_during_a_fit(client, tmp_path):
    X = da.random.default_rng(0).normal(size=(120_000, 10), chunks=(5000, -1)) + 1e6

    def kill_once(block, block_id=None):
        if block_id[0] == 13 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return block

    with dask.config.set(scheduler=client):
        calm = eckart.PCA(4).fit(X)
        troubled = eckart.PCA(4).fit(X.map_blocks(kill_once, meta=np.empty((0, 0))))
        scores = troubled.transform(X).compute()
    assert (tmp_path / "killed").exists()
    assert_array_equal(troubled.components_, calm.components_)
    assert_allclose(scores, eckart.PCA(4).fit_transform(X.compute()), atol=1e-7)
