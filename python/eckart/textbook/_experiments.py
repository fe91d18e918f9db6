"""Traces, experiments and figures."""

import json
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import eckart._textbook as native
from eckart.textbook._results import Array


class Record(SimpleNamespace):
    """Named quantities: numbers, arrays, further records, or `None` where one is undefined."""


class Trace(Record):
    """Every quantity of one small regression. Printing it gives the steps in order.

    `x` and `y` are the centred data; `gram` and `moments` are XᵀX and Xᵀy. The steps are the
    records `subspaces`, `fit`, `normal`, `qr` and `spectrum`. A route that the data defeats holds
    only an `error`.
    """

    def __str__(self) -> str:
        return str(self.report)


@dataclass(frozen=True)
class Pitfall:
    """A slip, what to do in its place, and what its demonstration measured."""

    title: str
    remedy: str
    findings: dict[str, Array]
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Figure:
    """A figure of the guide. A notebook shows it by itself."""

    name: str
    svg: str = field(repr=False)

    def png(self) -> bytes:
        """The figure as a PNG file."""
        return native.figure_png(self.name)

    def _repr_png_(self) -> bytes:
        return self.png()


def trace(features: ArrayLike, targets: ArrayLike) -> Trace:
    """Follow a regression with an intercept, of at most 100 rows and 12 features."""
    quantities, report = native.trace(features, targets)
    return Trace(**vars(_records(quantities)), report=report)


def trace_worked_example() -> Trace:
    """The `trace` of `worked_example()`."""
    return trace(*native.worked_example())


def stability_sweep() -> list[Record]:
    """Polynomial fits of degree 1 to 12: the error of each route, and each loss of orthogonality.

    `normal` and `inverse` are `None` once rounding leaves AᵀA without a pivot.
    """
    return list(_records(native.stability_sweep()))


def compare_with_engine(seed: int = 0) -> dict[str, float]:
    """The largest relative difference of each routine from the engine, on a random problem."""
    return dict(native.compare_with_engine(seed))


def pitfalls() -> list[Pitfall]:
    """Run the twelve demonstrations."""
    return [
        Pitfall(title, remedy, dict(findings), text)
        for (title, remedy, findings), text in native.pitfalls()
    ]


def figure(name: str) -> Figure:
    """Draw a figure of the guide.

    The names are grid, letter, svd, projection, subspaces, principal-axes, convergence, stability
    and scree.
    """
    return Figure(name, native.figure_svg(name))


def _records(text: str) -> Any:
    def record(fields: dict[str, Any]) -> Record:
        return Record(**{name: _array_if_numbers(value) for name, value in fields.items()})

    return json.loads(text, object_hook=record)


def _array_if_numbers(value: Any) -> Any:
    numbers = isinstance(value, list) and not any(isinstance(item, Record) for item in value)
    return np.array(value) if numbers else value
