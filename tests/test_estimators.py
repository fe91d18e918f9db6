"""The estimators as members of scikit-learn's family."""

import doctest
import inspect
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import decomposition, linear_model
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import eckart

ESTIMATORS = [eckart.PCA(2), eckart.TruncatedSVD(2), eckart.LinearRegression(), eckart.Ridge()]
TRANSFORMERS = ESTIMATORS[:2]
each_estimator = pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)


def output(model, X):
    return model.transform(X) if hasattr(model, "transform") else model.predict(X)


@estimator_checks.parametrize_with_checks([*ESTIMATORS, eckart.PCA(2, scale=True, whiten=True)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@each_estimator
def test_column_names_follow_scikit_learn(estimator):
    estimator_checks.check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
@pytest.mark.parametrize("estimator", TRANSFORMERS, ids=repr)
@pytest.mark.parametrize(
    "check",
    [
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
        "check_get_feature_names_out_error",
        "check_set_output_transform",
        "check_set_output_transform_pandas",
        "check_set_output_transform_polars",
        "check_global_output_transform_pandas",
    ],
)
def test_output_names_follow_scikit_learn(estimator, check):
    getattr(estimator_checks, check)(type(estimator).__name__, estimator)


@each_estimator
def test_has_every_parameter_and_attribute_of_the_original(estimator, rng):
    name = type(estimator).__name__
    original = (getattr(decomposition, name, None) or getattr(linear_model, name))()
    assert original.get_params().items() <= type(estimator)().get_params().items()
    X, y = rng.normal(size=(20, 4)), rng.normal(size=20)
    public = {name for name in dir(original.fit(X, y)) if name[0] != "_"}
    assert public - set(dir(clone(estimator).fit(X, y))) <= {"set_callbacks"}


@each_estimator
def test_docstring_examples(estimator):
    kind = type(estimator)
    (test,) = doctest.DocTestFinder(recurse=False).find(kind, globs=vars(inspect.getmodule(kind)))
    failed, attempted = doctest.DocTestRunner().run(test, clear_globs=False)
    assert attempted and not failed


@each_estimator
@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_frames_keep_their_names(estimator, frame, rng):
    columns = {"a": rng.normal(size=30), "b": rng.integers(9, size=30), "c": rng.normal(size=30)}
    X, y = np.column_stack(list(columns.values())), frame({"y": rng.normal(size=30)})["y"]
    model = clone(estimator).fit(frame(columns), y)
    assert list(model.feature_names_in_) == ["a", "b", "c"]
    expected = output(clone(estimator).fit(X, np.asarray(y)), X)
    assert_allclose(output(model, frame(columns)), expected, atol=1e-12)
    with pytest.raises(ValueError, match="same order"):
        output(model, frame(dict(reversed(columns.items()))))
    assert not hasattr(model.fit(X, y), "feature_names_in_")


@each_estimator
@pytest.mark.parametrize("protocol", [0, pickle.HIGHEST_PROTOCOL])
def test_pickle(estimator, protocol, rng):
    X, y = rng.normal(size=(30, 4)), rng.normal(size=30)
    model = clone(estimator).fit(X, y)
    twin = pickle.loads(pickle.dumps(model, protocol))
    assert_array_equal(output(twin, X), output(model, X))
    assert twin.accuracy_ == model.accuracy_


@each_estimator
def test_a_failed_fit_changes_nothing(estimator, rng):
    X, y = pd.DataFrame(rng.normal(size=(30, 3)), columns=list("abc")), rng.normal(size=30)
    model, unfitted = clone(estimator).fit(X, y), clone(estimator)
    before = pickle.dumps(model)
    bad = rng.normal(size=(30, 5))
    bad[17, 4] = np.nan
    for each in model, unfitted:
        with pytest.raises(ValueError, match="NaN at row 17, column 4"):
            each.fit(bad, y)
    assert pickle.dumps(model) == before
    with pytest.raises(NotFittedError):
        output(unfitted, X)


@pytest.mark.parametrize("jobs", [None, 2])
def test_grid_search_agrees_with_scikit_learn(jobs, rng):
    X = rng.normal(size=(90, 6)) * [6, 5, 4, 1, 0.5, 0.1]
    y = X[:, :3].sum(axis=1) + rng.normal(size=90)
    grid = {"pca__n_components": [1, 3, 5], "ridge__alpha": [0.1, 100.0]}
    ours = GridSearchCV(make_pipeline(eckart.PCA(), eckart.Ridge()), grid, cv=3, n_jobs=jobs)
    theirs = GridSearchCV(make_pipeline(decomposition.PCA(), linear_model.Ridge()), grid, cv=3)
    scores = [search.fit(X, y).cv_results_["mean_test_score"] for search in (ours, theirs)]
    assert_allclose(*scores, rtol=1e-10)


@pytest.mark.parametrize(
    ("estimator", "parameter"),
    [
        (eckart.PCA(-1), "n_components"),
        (eckart.PCA(1.0), "n_components"),
        (eckart.PCA("all"), "n_components"),
        (eckart.PCA(whiten="yes"), "whiten"),
        (eckart.PCA(svd_solver="fast"), "svd_solver"),
        (eckart.TruncatedSVD(0), "n_components"),
        (eckart.LinearRegression(positive=True), "positive"),
        (eckart.Ridge(-1.0), "alpha"),
        (eckart.Ridge(np.nan), "alpha"),
        (eckart.Ridge("1"), "alpha"),
    ],
    ids=repr,
)
def test_a_bad_parameter_is_named(estimator, parameter):
    with pytest.raises(ValueError, match=parameter):
        estimator.fit(np.eye(4), np.ones(4))
