"""Seeded inputs, generated once and kept on disk."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from . import nist
from .cases import Case
from .environments import CACHE

Array = Any  # a NumPy array, or a SciPy sparse one where the case is sparse
Random = np.random.Generator
DTYPES = {"f32": np.float32, "f64": np.float64}


class Input(NamedTuple):
    x: Array
    y: Array
    folder: Path


def orthogonal(rng: Random, *shape: int) -> Array:
    return np.linalg.qr(rng.standard_normal(shape)).Q


def power_law(count: int) -> Array:
    return np.arange(1, count + 1) ** -0.7


def with_spectrum(case: Case, rng: Random, spectrum: Callable[[int], Array]) -> Array:
    """Gaussian rows (columns, if wide) with these spreads along random orthogonal directions."""
    short, long = sorted((case.rows, case.columns))
    mixing = spectrum(short)[:, None] * orthogonal(rng, short, short)
    x = rng.standard_normal((long, short)) @ mixing
    return x if case.rows >= case.columns else x.T


def off_centre(spectrum: Callable[[int], Array]) -> Callable[[Case, Random], Array]:
    """Column means are about as large as the spreads, as in most measured data."""

    def generate(case: Case, rng: Random) -> Array:
        x = with_spectrum(case, rng, spectrum)
        x += x[:1000].std() * rng.standard_normal(case.columns)
        return x

    return generate


def square_shape(case: Case) -> tuple[int, ...]:
    return (case.stack, case.rows, case.rows) if case.stack else (case.rows, case.rows)


def regular(case: Case, rng: Random) -> Array:
    """Well conditioned, with a determinant that cannot overflow."""
    return np.eye(case.rows) + rng.standard_normal(square_shape(case)) / (3 * case.rows**0.5)


def symmetric(case: Case, rng: Random) -> Array:
    q = orthogonal(rng, *square_shape(case))
    a = (q * power_law(case.rows)) @ q.mT
    return (a + a.mT) / 2


def deficient(case: Case, rng: Random) -> Array:
    basis = orthogonal(rng, case.rows, 3 * case.rows // 4)
    return basis @ orthogonal(rng, case.columns, basis.shape[1]).T


def cells(case: Case, rng: Random) -> Array:
    """Log counts of genes in cells of 30 kinds and varying depth; a tenth are not zero."""
    base = rng.lognormal(-3.0, 1.3, case.columns)
    markers = rng.random((30, case.columns)) < 0.1
    rates = base * np.exp(markers * rng.normal(0.5, 1, markers.shape))
    blocks = []
    for kinds in np.array_split(rng.integers(30, size=case.rows), case.rows // 2_000):
        depth = rng.lognormal(0, 0.3, (len(kinds), 1))
        blocks.append(sp.csr_array(rng.poisson(depth * rates[kinds])).log1p())
    return sp.vstack(blocks, format="csr")


def words(case: Case, rng: Random) -> Array:
    """Counts of words that follow Zipf's law, half in common and half in one of 200 topics."""
    topics, length = 200, 135
    zipf = 1 / np.arange(3, case.columns + 3)
    ranks = rng.choice(case.columns, (case.rows, length), p=zipf / zipf.sum())
    vocabularies = np.array([rng.permutation(case.columns) for _ in range(topics + 1)])
    topic = rng.integers(1, topics + 1, (case.rows, 1)) * (rng.random(ranks.shape) < 0.35)
    places = np.arange(case.rows).repeat(length), vocabularies[topic, ranks].ravel()
    places = places[0].astype(np.int32), places[1].astype(np.int32)
    return sp.csr_array((np.ones(ranks.size), places), shape=(case.rows, case.columns))


GENERATORS: dict[str, Callable[[Case, Random], Array]] = {
    "decaying": off_centre(power_law),
    "flat": off_centre(lambda count: np.linspace(1, 0.5, count)),
    "steep": off_centre(lambda count: np.geomspace(1, 1e-3, count)),
    "κ=1e9": lambda case, rng: with_spectrum(case, rng, lambda n: np.geomspace(1, 1e-9, n)),
    "csv": lambda case, rng: off_centre(power_law)(case, rng).round(7),
    "regular": regular,
    "symmetric": symmetric,
    "deficient": deficient,
    "cells": cells,
    "words": words,
}


def folder_of(case: Case) -> Path:
    return CACHE / "inputs" / case.input_key


def generate(case: Case) -> None:
    """Writes the input unless it is there; y.npy comes last and marks it complete."""
    folder = folder_of(case)
    if case.job == "nist" or (folder / "y.npy").exists():
        return
    folder.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(0)
    x = GENERATORS[case.kind](case, rng)
    # A residual is amplified by κ², so with more noise no f64 solver would be right at κ = 1e9.
    noise = 1e-10 if case.kind == "κ=1e9" else 0.01
    y = x @ rng.standard_normal(case.columns)
    y += noise * rng.standard_normal(y.shape)
    if case.sparse:
        sp.save_npz(folder / "x.npz", x.astype(DTYPES[case.dtype]), compressed=False)
    else:
        np.save(folder / "x.npy", np.asarray(x, DTYPES[case.dtype], order=case.order))  # type: ignore[call-overload]
    if case.kind == "csv":
        import polars

        polars.DataFrame(x).write_csv(folder / "x.csv", float_precision=7)
    np.save(folder / "y.npy", y.astype(DTYPES[case.dtype]))


def load(case: Case) -> Input:
    folder = folder_of(case)
    if case.job == "nist":
        return Input(*nist.read(case.kind)[:2], folder)
    # Jobs that read the file themselves must not inherit this process's peak memory.
    mapped = "r" if "command" in case.job or case.job == "dask" else None
    x = sp.load_npz(folder / "x.npz") if case.sparse else np.load(folder / "x.npy", mapped)  # type: ignore[arg-type]
    return Input(x, np.load(folder / "y.npy", mapped), folder)  # type: ignore[arg-type]
