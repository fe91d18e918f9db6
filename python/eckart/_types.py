"""The small types that the package and its native module pass to each other."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.floating[Any]]
Indices: TypeAlias = NDArray[np.intp]
#: An array-like, a pandas or Polars frame, a SciPy sparse matrix, or a Dask array or frame.
Table: TypeAlias = Any
#: An estimator's fitted attributes, by name.
Fitted: TypeAlias = dict[str, Any]


class Accuracy(NamedTuple):
    """How far a result can be trusted, and how it was obtained."""

    digits: float
    """Decimal digits that survive both the rounding of the input and the computation."""
    condition: float
    """The condition number that bounds them."""
    method: str
    """The route whose check passed, such as ``"gram"`` or ``"lanczos"``."""


class UnsupportedTypeError(ValueError, TypeError):
    """The input is not real numbers: a TypeError to NumPy, and a ValueError to scikit-learn."""


class Rows(NamedTuple):
    """Rows in memory, ready for the engine: a float array, or a CSR or CSC matrix."""

    features: Table
    targets: Array | None = None
    weights: Array | None = None
    first_row: int = 0
    """Where these rows start in the whole, for error messages."""


class Layout(NamedTuple):
    """What a fitted model remembers about the form of its input."""

    columns: int
    names: NDArray[np.object_] | None
    single: bool
    """Whether the features were float32."""
    flat_target: bool = False
    """Whether the target was a vector and not a matrix."""


class Products(NamedTuple):
    """A matrix given by functions that multiply a block of column vectors."""

    shape: tuple[int, int]
    single: bool
    apply: Callable[[Array], Array]
    apply_transpose: Callable[[Array], Array]
    apply_gram: Callable[[Array], Array] | None = None


def float_type(single: bool) -> type[np.floating[Any]]:
    return np.float32 if single else np.float64
