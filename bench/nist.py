"""NIST's certified linear regressions, read from the folder in ECKART_REFERENCE_DATA."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from .inputs import Array

# The degree of the polynomial in each data set's predictors.
DEGREES = {"Norris": 1, "Pontius": 2, "NoInt1": 1, "NoInt2": 1, "Filip": 10, "Longley": 1}
DEGREES |= {f"Wampler{number}": 5 for number in range(1, 6)}
FIRST_DATA_LINE = 60


class Problem(NamedTuple):
    """Certified values start with the intercept's, where the model has one."""

    x: Array
    y: Array
    intercept: bool
    parameters: Array
    standard_errors: Array


def read(name: str) -> Problem:
    import numpy as np  # The names above are needed before any environment exists.

    path = Path(os.environ["ECKART_REFERENCE_DATA"], "nist", f"{name}.dat")
    lines = [line.split() for line in path.read_text().splitlines()]
    certified = [words for words in lines if len(words) == 3 and words[0][1:].isdigit()]
    certified = [words for words in certified if words[0].startswith("B")]
    table = np.array([words for words in lines[FIRST_DATA_LINE:] if words], dtype=float)
    x = np.hstack([table[:, 1:] ** power for power in range(1, DEGREES[name] + 1)])
    parameters, errors = np.array([words[1:] for words in certified], dtype=float).T
    return Problem(x, table[:, 0], certified[0][0] == "B0", parameters, errors)
