"""Dask arrays and frames as partitions of rows, and the passes that run over them.

Dask schedules everything. Each task is a pure function of its partition, so the work of a lost
worker can be done again.
"""

import math
from collections.abc import Callable
from itertools import accumulate, repeat
from typing import Any, TypeVar, cast

import dask
import dask.array as da
import numpy as np
from scipy import sparse

from eckart import _native
from eckart._inputs import as_features, as_rows, check_row_counts, feature_names, is_dask
from eckart._native import Moments, Summary
from eckart._types import Array, Layout, Products, Rows, Table, float_type

#: A summary holds columns² numbers, 128 MB at this width, and a merge holds several summaries.
MAX_SUMMARY_COLUMNS = 4000
#: The parts that one task merges. Eight keep the tree shallow and a task's memory small.
FAN_IN = 8

Result = TypeVar("Result")
Delayed = Any


class Partitions:
    """The rows of a Dask collection with their targets and weights, one partition at a time."""

    def __init__(self, X: Table, y: Table = None, sample_weight: Table = None) -> None:
        if X.ndim != 2:
            raise ValueError(f"Expected 2D array, got a Dask collection with {X.ndim} axes instead")
        if not _is_frame(X) and math.isnan(X.shape[1]):
            X = X.copy().compute_chunk_sizes()
        # Optimising X and y apart would read a file that they share twice.
        self._optimise = not (is_dask(y) or is_dask(sample_weight))
        self._blocks = _row_blocks(X, self._optimise)
        self._lengths = _known_lengths(X)
        self._targets = self._aligned(y, "y")
        self._weights = self._aligned(sample_weight, "sample_weight")

        columns = len(X.columns) if _is_frame(X) else X.shape[1]
        dtypes = list(X.dtypes) if _is_frame(X) else [X.dtype]
        single = all(dtype == np.float32 for dtype in dtypes)
        flat_target = y is not None and (y.ndim if is_dask(y) else np.ndim(y)) == 1
        self.layout = Layout(columns, feature_names(header(X, columns)), single, flat_target)
        self.too_wide = columns > MAX_SUMMARY_COLUMNS

    def summary(self) -> Summary:
        """One pass, which leaves all that a model needs."""
        rows = None if self._lengths is None else sum(self._lengths)
        return self.reduce(_summarise, Summary.merged, rows, len(self._blocks))

    def moments(self) -> Moments:
        """One pass for the columns' means and spreads, which also finds the partitions' lengths."""
        parts = self._tasks(Moments.of)
        moments: Moments
        moments, self._lengths = dask.compute(
            _tree(Moments.merged, parts), [part.rows for part in parts]
        )
        return moments

    def products(self, moments: Moments | None = None, scale: bool = False) -> Products:
        """The matrix, centred by the moments if given, as functions that each make one pass."""
        lengths, centring = self._measured_lengths(), _shared(moments)
        multiply = _native.partition_product

        def apply(x: Array) -> Array:
            return np.vstack(
                dask.compute(*self._tasks(multiply, centring, scale, "apply", _shared(x)))
            )

        def apply_transpose(x: Array) -> Array:
            pieces = np.split(x, list(accumulate(lengths))[:-1])
            parts = self._tasks(multiply, centring, scale, "transpose", last=pieces)
            return cast(Array, _tree(sum, parts).compute())

        def apply_gram(x: Array) -> Array:
            return self.reduce(multiply, sum, centring, scale, "gram", _shared(x))

        shape = (sum(lengths), self.layout.columns)
        return Products(shape, self.layout.single, apply, apply_transpose, apply_gram)

    def reduce(
        self, each: Callable[..., Result], merge: Callable[[list[Result]], Any], *arguments: Any
    ) -> Result:
        """Merges ``each(rows, *arguments)`` of all partitions, in a tree of fixed order."""
        return cast(Result, _tree(merge, self._tasks(each, *arguments)).compute())

    def map(
        self, row_shape: tuple[int, ...], single: bool, compute: Callable[..., Array], model: Any
    ) -> Array:
        """The lazy Dask array of ``compute(model, rows, single)`` for all partitions."""
        parts = self._tasks(_compute_rows, compute, _shared(model), single)
        blocks = [
            da.from_delayed(part, (length, *row_shape), float_type(single))
            for part, length in zip(parts, self._lengths or repeat(math.nan), strict=False)
        ]
        return cast(Array, da.concatenate(blocks))

    def _tasks(
        self, function: Callable[..., Any], *arguments: Any, last: list[Any] | None = None
    ) -> list[Delayed]:
        """``function(rows, *arguments)`` for each partition, with its own entry of `last` added."""
        starts = repeat(None) if self._lengths is None else accumulate(self._lengths, initial=0)
        inputs = zip(starts, self._blocks, self._targets, self._weights, strict=False)
        task = dask.delayed(_on_partition)
        return [
            task(index, *own, function, *arguments, *([last[index]] if last else []))
            for index, own in enumerate(inputs)
        ]

    def _measured_lengths(self) -> list[int]:
        if self._lengths is None:
            self._lengths = list(dask.compute(*(block.shape[0] for block in self._blocks)))
        return self._lengths

    def _aligned(self, values: Table, name: str) -> list[Any]:
        """Targets or weights, cut as the features are."""
        count = len(self._blocks)
        if values is None or (not is_dask(values) and np.ndim(values) == 0):
            return [values] * count
        if is_dask(values):
            if values.ndim not in (1, 2):
                raise ValueError(f"{name} must be a vector or a matrix, but has {values.ndim} axes")
            blocks, lengths = _row_blocks(values, self._optimise), _known_lengths(values)
            # Where neither has known lengths they come from one table, or a task will object.
            if len(blocks) == count and lengths == self._lengths:
                return blocks
            if _is_frame(values):
                values = values.to_dask_array(lengths=True)
            elif lengths is None:
                values = values.copy().compute_chunk_sizes()
        else:
            values = np.asanyarray(values)
        lengths = self._measured_lengths()
        check_row_counts(name, values.shape[0], sum(lengths))
        if is_dask(values):
            return _row_blocks(values.rechunk({0: tuple(lengths)}), self._optimise)
        return np.split(values, list(accumulate(lengths))[:-1])


def header(X: Table, columns: int) -> Table:
    """Something in memory with the columns of X, and no rows."""
    if not _is_frame(X):
        return np.empty((0, columns))
    import pandas  # type: ignore[import-untyped]

    return pandas.DataFrame(columns=X.columns)


def _is_frame(collection: Table) -> bool:
    return not isinstance(collection, da.Array)


def _known_lengths(collection: Table) -> list[int] | None:
    if _is_frame(collection) or math.isnan(collection.shape[0]):
        return None
    return list(collection.chunks[0])


def _row_blocks(collection: Table, optimise: bool) -> list[Delayed]:
    blocks = collection.to_delayed(optimize_graph=optimise)
    if _is_frame(collection) or collection.ndim == 1:
        return list(blocks)
    return [row[0] if len(row) == 1 else dask.delayed(_side_by_side)(*row) for row in blocks]


def _side_by_side(*chunks: Table) -> Table:
    blocks = [as_features(chunk, min_rows=0) for chunk in chunks if chunk.shape[1] > 0]
    if any(map(sparse.issparse, blocks)):
        return sparse.hstack([sparse.csr_array(block) for block in blocks], format="csr")
    return np.hstack(blocks)


def _shared(value: Any) -> Delayed:
    """One node of the graph that many tasks read, so that it is sent once to each worker."""
    return dask.delayed(value, traverse=False)


def _tree(merge: Callable[[list[Any]], Any], parts: list[Delayed]) -> Delayed:
    while len(parts) > 1:
        groups = range(0, len(parts), FAN_IN)
        parts = [dask.delayed(merge)(parts[start : start + FAN_IN]) for start in groups]
    return parts[0]


def _on_partition(
    index: int,
    first_row: int | None,
    X: Table,
    y: Table,
    sample_weight: Table,
    function: Callable[..., Result],
    *arguments: Any,
) -> Result:
    try:
        rows = as_rows(X, y, sample_weight, min_rows=0)
        return function(rows._replace(first_row=first_row or 0), *arguments)
    except ValueError as error:
        counted = ", counting rows from its start" if first_row is None else ""
        raise ValueError(f"{error} (in partition {index}{counted})") from error


def _summarise(rows: Rows, total_rows: int | None, partitions: int) -> Summary:
    summary = Summary()
    summary.add(rows)
    count, columns = rows.features.shape
    # A small problem travels as its rows, from which the fit is refined to the last digit.
    entries = (total_rows or count * partitions) * columns
    if entries > _native.KEPT_ENTRIES and count > columns:
        summary.compact()
    return summary


def _compute_rows(rows: Rows, compute: Callable[..., Array], model: Any, single: bool) -> Array:
    return compute(model, rows, single)
