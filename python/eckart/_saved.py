"""Saved models: the same file that the command line's ``--save`` writes and ``apply`` reads."""

import json
import os
from typing import Any, TypeAlias

import numpy as np
from sklearn.utils.validation import check_is_fitted

from eckart import _native, _truncated_svd
from eckart._pca import PCA
from eckart._regression import LinearRegression, Ridge
from eckart._truncated_svd import TruncatedSVD
from eckart._types import Fitted, Layout, UnsupportedTypeError

Model: TypeAlias = PCA | TruncatedSVD | LinearRegression | Ridge

_KINDS = {PCA: "pca", TruncatedSVD: "svd", LinearRegression: "regression", Ridge: "regression"}
_VARIANCES = ("explained_variance", "explained_variance_ratio")


def save(model: Model, path: str | os.PathLike[str]) -> None:
    """Writes a fitted model, whole or not at all.

    The file holds the results, the parameters and the column names. It holds no rows and no
    summary of them, so a loaded model cannot continue with ``partial_fit``; a pickled one can.
    """
    estimator = next((known for known in _KINDS if isinstance(model, known)), None)
    if estimator is None:
        raise UnsupportedTypeError(f"only Eckart's estimators can be saved, not {type(model)}")
    check_is_fitted(model)
    layout = model._layout
    if layout is None:
        raise ValueError(f"this {estimator.__name__} has attributes, but was never fitted")
    options = model.get_params() | {
        "estimator": estimator.__name__,
        "dtype": "float32" if layout.single else "float64",
        "flat_target": layout.flat_target,
    }
    extras = {}
    if isinstance(model, TruncatedSVD) and hasattr(model, "explained_variance_"):
        extras = {name: getattr(model, f"{name}_").tolist() for name in _VARIANCES}
    names = getattr(model, "feature_names_in_", None)
    columns = None if names is None else list(names)
    text = json.dumps(options, default=_plain)
    _native.save_model(path, _KINDS[estimator], model, columns, text, extras)


def load(path: str | os.PathLike[str]) -> Model:
    """Reads a model that `save` or the command line wrote. It runs no code from the file."""
    kind, results, columns, text, extras = _native.load_model(path)
    options = json.loads(text)
    model: Model
    if kind == "pca":
        model, fitted = _built(PCA, options), results
    elif kind == "svd":
        model, fitted = _built(TruncatedSVD, options), _truncated_svd.attributes(results)
        fitted |= {f"{name}_": np.array(extras[name]) for name in _VARIANCES if name in extras}
    else:
        ridge = options.get("estimator") == "Ridge" or options.get("alpha", 0) != 0
        model, fitted = _built(Ridge if ridge else LinearRegression, options), results
    layout = _layout(fitted, columns, options)
    if isinstance(model, LinearRegression | Ridge):
        fitted = model._shaped(fitted, layout)
    model._adopt(layout, fitted)
    return model


def _built(estimator: type[Model], options: dict[str, Any]) -> Model:
    known = estimator().get_params()
    return estimator(**{name: value for name, value in options.items() if name in known})


def _layout(fitted: Fitted, columns: list[str] | None, options: dict[str, Any]) -> Layout:
    rows, width = fitted["coef_" if "coef_" in fitted else "components_"].shape
    names = None if columns is None else np.array(columns, dtype=object)
    flat_target = rows == 1 and options.get("flat_target", True)
    return Layout(width, names, options.get("dtype") == "float32", flat_target)


def _plain(value: object) -> object:
    """NumPy's numbers as JSON's. A random generator has no effect here, and is left out."""
    return np.asarray(value).tolist() if hasattr(value, "__array__") else None
