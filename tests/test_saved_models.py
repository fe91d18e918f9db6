"""Model files, between Python and the command line."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import eckart

ESTIMATORS = [
    eckart.PCA(0.9, scale=True, whiten=True),
    eckart.TruncatedSVD(2),
    eckart.LinearRegression(),
    eckart.LinearRegression(fit_intercept=False),
    eckart.Ridge(3.0),
]


@pytest.fixture
def table(rng):
    return pd.DataFrame(rng.normal(size=(40, 4)) * [4, 3, 2, 1] + 7, columns=["a", "b", "ç", "y"])


def output(model, X):
    return model.transform(X) if hasattr(model, "transform") else model.predict(X)


def public(model):
    return {name: value for name, value in vars(model).items() if name[0] != "_"}


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
@pytest.mark.parametrize("targets", ["y", ["y"], ["y", "a"]], ids=str)
@pytest.mark.parametrize("form", [lambda X: X, lambda X: X.to_numpy(np.float32)])
def test_round_trip(estimator, targets, form, table, tmp_path):
    X = form(table[["a", "b", "ç"]])
    model = clone(estimator).fit(X, table[targets])
    eckart.save(model, tmp_path / "model")
    loaded = eckart.load(str(tmp_path / "model"))
    assert type(loaded) is type(model)
    assert_equal(public(loaded), public(model))
    assert_allclose(output(loaded, X), output(model, X), rtol=1e-12, strict=True)


def test_a_streamed_model_with_numpy_parameters(table, tmp_path):
    model = eckart.Ridge(np.array([1.0, 9.0]), random_state=np.random.RandomState(0))
    eckart.save(model.partial_fit(table[["a"]], table[["b", "y"]]), tmp_path / "model")
    loaded = eckart.load(tmp_path / "model")
    assert_equal((loaded.coef_, loaded.alpha), (model.coef_, [1.0, 9.0]))
    with pytest.raises(ValueError, match="loaded from a file"):
        loaded.partial_fit(table[["a"]], table[["b", "y"]])


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_the_command_applies_what_python_saved(estimator, table, run_eckart, tmp_path):
    X = table[["a", "b", "ç"]]
    model = clone(estimator).fit(X, table.y)
    eckart.save(model, tmp_path / "model")
    table.iloc[:, ::-1].to_csv(tmp_path / "table.csv", index=False)
    run_eckart("apply", "model", "table.csv", "-o", "out.csv")
    assert_allclose(pd.read_csv(tmp_path / "out.csv").squeeze(), output(model, X), atol=1e-12)


@pytest.mark.parametrize(
    ("command", "estimator"),
    [
        ("pca -k 2 --scale --whiten --exclude y", eckart.PCA(2, scale=True, whiten=True)),
        ("svd -k 2 --exclude y", eckart.TruncatedSVD(2)),
        ("fit --target y", eckart.LinearRegression()),
        ("fit --target y --ridge 3 --no-intercept", eckart.Ridge(3.0, fit_intercept=False)),
    ],
)
def test_python_loads_what_the_command_saved(command, estimator, table, run_eckart, tmp_path):
    table.to_csv(tmp_path / "table.csv", index=False)
    name, *options = command.split()
    run_eckart(name, "table.csv", "--save", "model", *options)
    loaded, X = eckart.load(tmp_path / "model"), table[["a", "b", "ç"]]
    assert repr(loaded) == repr(estimator)
    assert_allclose(output(loaded, X), output(estimator.fit(X, table.y), X), atol=1e-9, strict=True)


def test_what_cannot_be_saved_leaves_the_file_as_it_was(table, tmp_path):
    path, model = tmp_path / "model", eckart.Ridge().fit(table, table.y)
    path.write_text("before")
    with pytest.raises(NotFittedError):
        eckart.save(eckart.PCA(), path)
    with pytest.raises(ValueError, match="only Eckart's"):
        eckart.save(table, path)
    with pytest.raises(FileNotFoundError, match="absent"):
        eckart.save(model, tmp_path / "absent" / "model")
    model.coef_ = model.coef_[:3]
    with pytest.raises(ValueError):
        eckart.save(model, path)
    assert path.read_text() == "before"


def test_what_is_no_model_is_refused(table, tmp_path):
    path = tmp_path / "model"
    with pytest.raises(FileNotFoundError):
        eckart.load(path)
    eckart.save(eckart.PCA().fit(table), path)
    for content in path.read_bytes()[:-8], b"a,b\n1,2\n", b"":
        path.write_bytes(content)
        with pytest.raises(ValueError, match="model"):
            eckart.load(path)
