"""Seeded problems with a chosen shape, spectrum, offset, scale, rank, weights and layout."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

SPECTRA = {
    "geometric": lambda n, condition: np.geomspace(1, 1 / condition, n),
    "even": lambda n, condition: np.linspace(1, 1 / condition, n),
    "power": lambda n, condition: np.arange(1.0, n + 1) ** -(np.log(condition) / np.log(n + 1)),
    "one large": lambda n, condition: np.r_[1, np.linspace(2, 1, n - 1) / (2 * condition)],
    "one small": lambda n, condition: np.r_[np.linspace(1, 0.5, n - 1), 0.5 / condition],
    "clusters": lambda n, condition: np.geomspace(1, 1 / condition, -(-n // 5)).repeat(5)[:n],
}
LAYOUTS = {
    "rows": np.ascontiguousarray,
    "columns": np.asfortranarray,
    "strided": lambda x: x.repeat(2, axis=1)[:, ::2],
    "reversed": lambda x: x[::-1, ::-1].copy()[::-1, ::-1],
    "csr": sp.csr_array,
    "csc": sp.csc_array,
    "batches": np.ascontiguousarray,
}


def with_singular_values(rng, rows, columns, values):
    """The columns have mean zero where the rank leaves room for that."""
    left = rng.standard_normal((rows, len(values)))
    left -= left.mean(axis=0) * (len(values) < rows)
    right = rng.standard_normal((columns, len(values)))
    return (np.linalg.qr(left).Q * values) @ np.linalg.qr(right).Q.T


def in_batches(model, cuts, *arrays, sample_weight=None):
    """Feeds the rows to `partial_fit`, cut at these places."""
    for start, stop in zip([0, *cuts], [*cuts, arrays[0].shape[0]], strict=True):
        weights = None if sample_weight is None else sample_weight[start:stop]
        model.partial_fit(*(array[start:stop] for array in arrays), sample_weight=weights)
    return model


@dataclass
class Problem:
    """Its repr is all that is needed to reproduce a failure."""

    rows: int
    columns: int
    dtype: str = "float64"
    spectrum: str = "geometric"
    condition: float = 10.0
    offset: float = 0.0  # of the column means, in spreads
    units: float = 1.0  # the ratio of the largest column's unit to the smallest's
    magnitude: float = 1.0
    copies: int = 0  # columns that are exact multiples of others
    noise: float = 1e-3  # of the target, in its spreads
    weighted: bool = False
    layout: str = "rows"
    seed: int = 0

    def __post_init__(self):
        rng = np.random.default_rng(self.seed)
        free = self.columns - self.copies
        self.rank = min(self.rows - 1, free)
        values = SPECTRA[self.spectrum](self.rank, self.condition)
        x = with_singular_values(rng, self.rows, free, values)
        x /= x.std()
        y = x @ rng.standard_normal(free)
        y += y.std() * (self.noise * rng.standard_normal(self.rows) + self.offset)
        x += self.offset * rng.uniform(-1, 1, free)
        x *= self.magnitude * self.units ** rng.uniform(-0.5, 0.5, free)
        x = np.c_[x, x[:, : self.copies] * 2.0 ** rng.integers(-2, 3, self.copies)]
        self.x, self.y = x.astype(self.dtype), y.astype(self.dtype)
        self.weights = rng.integers(2, 13, self.rows) / 4 if self.weighted else None
        self.cuts = np.unique(rng.integers(1, self.rows, 4))

    def fit(self, model, *targets):
        x = LAYOUTS[self.layout](self.x)
        if self.layout == "batches":
            return in_batches(model, self.cuts, x, *targets, sample_weight=self.weights)
        return model.fit(x, *targets, sample_weight=self.weights)


def log_uniform(rng, low, high):
    return float(f"{np.exp(rng.uniform(np.log(low), np.log(high))):.2g}")


def draw(rng, rows, columns):
    """Condition and offset together leave some digits, so that the rank is never in doubt."""
    dtype = str(rng.choice(["float32", "float64", "float64"]))
    hardest, extreme = (1e4, 1e8) if dtype == "float32" else (1e12, 1e100)
    condition = log_uniform(rng, 1.5, hardest ** rng.choice([0.25, 0.5, 1]))

    def sometimes(value, otherwise):
        return value if rng.random() < 0.3 else otherwise

    return Problem(
        rows,
        columns,
        dtype,
        spectrum=str(rng.choice(list(SPECTRA))),
        condition=condition,
        offset=sometimes(0.0, log_uniform(rng, 0.1, hardest / condition)),
        units=sometimes(log_uniform(rng, 1, hardest**0.5), 1.0),
        magnitude=sometimes(log_uniform(rng, 1 / extreme, extreme), 1.0),
        copies=sometimes(int(rng.integers(columns // 3 + 1)), 0),
        noise=sometimes(0.0, log_uniform(rng, 1e-8, 10)),
        weighted=sometimes(True, False),
        layout=str(rng.choice(["rows", "rows", "columns", *LAYOUTS])),
        seed=int(rng.integers(1000)),
    )
