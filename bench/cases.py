"""What is measured: every suite is a list of cases."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass, replace

from .nist import DEGREES


@dataclass(frozen=True)
class Case:
    """One row of a table: a job on one input."""

    name: str
    job: str  # a key of `contenders.JOBS`
    rows: int
    columns: int
    k: int = 0
    kind: str = "decaying"  # a key of `inputs.GENERATORS`, or a NIST data set
    dtype: str = "f64"
    order: str = "C"
    centre: bool = True  # subtract the mean, or fit an intercept
    function: str = ""  # of `linalg`
    stack: int = 0  # matrices in a stack; 0 for a single one
    threads: int = 0  # 0 for every core
    setting: str = ""  # "after-numpy" or "joblib"
    target: float = 1.0  # the least ratio to the fastest right peer
    peers: str = ""  # a pattern for the peers that race; all of them by default

    @property
    def input_key(self) -> str:
        stack = f"{self.stack}x" if self.stack else ""
        return f"{self.kind}-{stack}{self.rows}x{self.columns}-{self.dtype}{self.order}"

    @property
    def answer_key(self) -> str:
        return f"{self.input_key}-{self.job}{self.function}-k{self.k}-centre{self.centre:d}"

    @property
    def key(self) -> str:
        return f"{self.answer_key}-threads{self.threads}{self.setting}"

    @property
    def sparse(self) -> bool:
        return self.kind in ("cells", "words")

    @property
    def elsewhere(self) -> bool:
        """The work happens in other long-lived processes, whose memory is not measured."""
        return self.job == "dask" or self.job.endswith("in Rust") or self.setting == "joblib"

    @property
    def tolerance(self) -> float:
        """The largest relative error of an answer that counts as right."""
        return 1e-3 if self.dtype == "f32" else 1e-6

    @property
    def title(self) -> str:
        sides = filter(None, (self.stack, self.rows, self.columns))
        details = (
            f"{self.function or self.job} " + "×".join(f"{side:,}" for side in sides),
            self.k and f"k={self.k}",
            self.dtype == "f32" and "f32",
            self.order == "F" and "column order",
            self.kind != "decaying" and ("sparse " * self.sparse + self.kind),
            self.threads and f"threads={self.threads}",
            self.setting,
        )
        return ", ".join(str(detail) for detail in details if detail)


def linalg(name: str, function: str, rows: int, columns: int, **fields: object) -> Case:
    return replace(Case(name, "linalg", rows, columns, function=function), **fields)  # type: ignore[arg-type]


HEADLINE = [
    Case("pca-tiny", "pca", 150, 4, 2, target=2),
    Case("pca-narrow", "pca", 1_000_000, 32, 8, target=3),
    Case("pca-tall", "pca", 60_000, 784, 50, target=1.3),
    Case("pca-f32", "pca", 200_000, 384, 64, dtype="f32", target=1.3),
    Case("pca-large", "pca", 20_000, 3_000, 20, target=2.5),
    Case("pca-wide", "pca", 500, 50_000, 10, target=2),
    Case("sparse-pca", "pca", 50_000, 3_000, 50, "cells", "f32", target=6),
    Case("sparse-svd", "svds", 100_000, 40_000, 64, "words", centre=False, target=3),
    Case("partial-fit", "partial_fit", 200_000, 150, 16, target=8),
    Case("fit-narrow", "regression", 1_000_000, 20, target=2),
    Case("fit-tall", "regression", 200_000, 200, target=1.3),
    Case("fit-ill", "regression", 200_000, 100, kind="κ=1e9", centre=False, target=2),
    linalg("thin-svd", "svd", 200_000, 100, target=2),
    linalg("thin-qr", "qr", 200_000, 100, target=2),
    linalg("square-svd", "svd", 2_000, 2_000),
    linalg("square-eigh", "eigh", 2_000, 2_000, kind="symmetric"),
    Case("csv", "pca command", 1_200_000, 40, 8, "csv", target=2),
]
_HEADLINE = {case.name: case for case in HEADLINE}


def variant(name: str, suffix: str, **fields: object) -> Case:
    """A headline case with something changed; no right peer may be faster on it."""
    return replace(_HEADLINE[name], name=f"{name}-{suffix}", **{"target": 1.0, **fields})  # type: ignore[arg-type]


#: The peers that come within a factor of two of the winner on a headline row.
CLOSE_PEERS = dict.fromkeys(("pca-narrow", "pca-f32"), "covariance|oneDAL")
CLOSE_PEERS |= {"fit-narrow": "normal|oneDAL", "fit-ill": "gels|lstsq", "sparse-pca": "PROPACK"}


def linalg_suite() -> Iterator[Case]:
    general = "solve inv det slogdet qr eig eigvals svd svdvals lstsq pinv cond matrix_rank norm"
    kinds = dict.fromkeys(general.split(), "regular")
    kinds |= dict.fromkeys(("cholesky", "eigh", "eigvalsh", "eigsh"), "symmetric")
    kinds |= dict.fromkeys(("null_space", "orth"), "deficient") | {"svds": "decaying"}
    for function, kind in kinds.items():
        for side in (8, 100, 1_000):
            k = min(side // 4, 10) if function in ("svds", "eigsh") else 0
            yield linalg(f"{function}-{side}", function, side, side, kind=kind, k=k)
    for function in ("eigh", "svd"):
        kind = kinds[function]
        yield linalg(f"{function}-stack", function, 3, 3, kind=kind, stack=100_000, target=2)


def top_k_suite() -> Iterator[Case]:
    yield variant("pca-large", "flat", kind="flat")
    for name in ("pca-large", "sparse-pca", "sparse-svd"):
        yield variant(name, "k1", k=1)
        # With so many vectors, each further peer would take minutes.
        yield variant(name, "k300", k=300, peers="covariance_eigh$|PROPACK$")


def streaming_suite() -> Iterator[Case]:
    yield _HEADLINE["partial-fit"]
    yield variant("partial-fit", "f32", columns=100, dtype="f32", target=8)
    yield Case("dask-pca", "dask", 1_000_000, 100, 10, target=3)
    yield _HEADLINE["csv"]


def growth_suite() -> Iterator[Case]:
    """Pairs of cases, the second with ten times the rows."""
    sizes = {"pca-narrow": 1_000_000, "pca-f32": 100_000, "sparse-pca": 20_000}
    sizes |= {"fit-narrow": 1_000_000, "fit-ill": 200_000, "partial-fit": 200_000, "csv": 240_000}
    for name, rows in sizes.items():
        for times in (1, 10):
            yield variant(name, f"x{times}", rows=times * rows, peers=CLOSE_PEERS.get(name, ""))


def settings_suite() -> Iterator[Case]:
    for name in ("pca-narrow", "pca-f32", "fit-narrow"):
        for setting in ("after-numpy", "joblib"):
            yield variant(name, setting, setting=setting, peers=CLOSE_PEERS[name])


def sweep(jobs: tuple[str, ...], count: int, seed: int) -> Iterator[Case]:
    """Random shapes from 10 to 10 million rows, bounded so that a call takes about a second."""
    most_entries, most_operations, most_columns = 40_000_000, 2e10, 5_000
    draw = random.Random(seed)

    def log_uniform(low: float, high: float) -> int:
        return round(math.exp(draw.uniform(math.log(low), math.log(high))))

    for index in range(count):
        rows = log_uniform(10, 10_000_000)
        affordable = min(most_entries / rows, math.sqrt(most_operations / rows), most_columns)
        columns = log_uniform(2, affordable)
        job = jobs[index % len(jobs)]
        k = log_uniform(1, min(rows, columns) - 1)
        if "regression" in job or "predict" in job:
            rows, columns, k = max(rows, columns) + 2, min(rows, columns), 0
        if job == "inverse_transform in Rust":  # There the input is the scores themselves.
            columns, k = k, columns
        yield Case(
            f"cell-{index}",
            job,
            rows,
            columns,
            k,
            kind=draw.choice(("flat", "decaying", "steep")),
            dtype=draw.choice(("f32", "f64")),
            order=draw.choice("CF"),
            threads=draw.choice((1, 2)),
        )


def suites(cells: int, seed: int) -> dict[str, list[Case]]:
    """Every suite by name; the sweeps draw `cells` shapes each, a quarter for the command line."""
    python = ("pca", "regression", "transform", "pca", "inverse_transform", "predict")
    rust = tuple(f"{job} in Rust" for job in python)
    return {
        "headline": HEADLINE,
        "linalg": list(linalg_suite()),
        "top-k": list(top_k_suite()),
        "streaming": list(streaming_suite()),
        "growth": list(growth_suite()),
        "settings": list(settings_suite()),
        "sweep": list(sweep(python, cells, seed)),
        "sweep-command": list(sweep(("pca command", "regression command"), cells // 4, seed + 1)),
        "sweep-rust": list(sweep(rust, cells, seed)),
        "nist": [
            Case(name, "nist", 0, 0, kind=name, centre="NoInt" not in name) for name in DEGREES
        ],
    }
