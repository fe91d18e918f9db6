"""Least squares, SVD and PCA that are fast, checked, and say how many digits to trust."""

from importlib import import_module
from typing import TYPE_CHECKING

from eckart._native import __version__, set_threads, threads

__all__ = [
    "PCA",
    "Accuracy",
    "LinearRegression",
    "Ridge",
    "TruncatedSVD",
    "__version__",
    "linalg",
    "load",
    "save",
    "set_threads",
    "threads",
]

# Importing scikit-learn takes about a second, which `eckart.linalg` and the command must not pay.
_HOMES = {
    "Accuracy": "_types",
    "LinearRegression": "_regression",
    "PCA": "_pca",
    "Ridge": "_regression",
    "TruncatedSVD": "_truncated_svd",
    "load": "_saved",
    "save": "_saved",
}
_SUBMODULES = ("linalg", "plot", "textbook")

if TYPE_CHECKING:
    from eckart import linalg
    from eckart._pca import PCA
    from eckart._regression import LinearRegression, Ridge
    from eckart._saved import load, save
    from eckart._truncated_svd import TruncatedSVD
    from eckart._types import Accuracy
else:

    def __getattr__(name: str) -> object:
        if name in _SUBMODULES:
            return import_module(f"eckart.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module 'eckart' has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"eckart.{_HOMES[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
