"""Who runs each job, and how.

A contender takes a case and its input, does its imports and other set-up, and returns the call to
time. A call returns (singular values, components) for PCA and (slopes, intercept) for regression.
"""

import atexit
import json
import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
import scipy.linalg as la
import scipy.sparse.linalg as sla

from . import checks
from .cases import Case
from .environments import RUST_PROGRAM
from .inputs import Array, Input

Call = Callable[[], Any]
Setup = Callable[[Case, Input], Call]
BATCH_ROWS = 5_000
DASK_CHUNK_ROWS = 50_000
MOST_COVARIANCE_COLUMNS = 8_000  # Beyond this the matrix alone takes half a gigabyte.


class Contender(NamedTuple):
    name: str
    setup: Setup
    applies: Callable[[Case], bool] = lambda case: True
    blas: bool = True  # It runs on NumPy's BLAS, so it also races on MKL.
    approximate: bool = False  # It counts as a peer whatever its error.


class SelfTimed(list[Any]):
    """An answer that comes with the time it took, free of the cost of fetching it."""

    seconds: float


class Job(NamedTuple):
    contenders: list[Contender]
    error: Callable[[Case, Input, Any, Any], float]
    reference: Callable[[Case, Input], Array] | None = None


def find(path: str) -> Any:
    module, name = path.rsplit(".", 1)
    return getattr(import_module(module), name)


def matching_tolerance(case: Case) -> float:
    """Eckart's residual tolerance as `svds` wants it: SciPy squares it for both solvers."""
    return float(np.sqrt(1e-4 if case.dtype == "f32" else 1e-8))


def components(model: Any) -> tuple[Array, Array]:
    return model.singular_values_, model.components_


def pca(path: str, **options: Any) -> Setup:
    def setup(case: Case, data: Input) -> Call:
        model = partial(find(path), case.k, **options)
        if options.get("svd_solver") == "arpack":
            model = partial(model, tol=matching_tolerance(case))
        return lambda: components(model().fit(data.x))

    return setup


def descending(triplets: tuple[Array, Array, Array]) -> tuple[Array, Array]:
    _, values, rows = triplets
    order = np.argsort(-values)
    return values[order], rows[order]


def scipy_svds(solver: str, case: Case, data: Input) -> Call:
    def operand() -> Any:
        if not case.centre:
            return data.x
        return checks.centred_operator(data.x, True) if case.sparse else data.x - data.x.mean(0)

    # PROPACK does not restart, and its default of 10 k steps is too few for a small k.
    steps = max(10 * case.k, 300) if solver == "propack" else None
    options = {"tol": matching_tolerance(case), "solver": solver, "maxiter": steps, "rng": 0}
    return lambda: descending(sla.svds(operand(), case.k, **options))


def eckart_svds(case: Case, data: Input) -> Call:
    svds = find("eckart.linalg.svds")
    return lambda: descending(svds(data.x, case.k))


def in_batches(path: str, case: Case, data: Input) -> Call:
    estimator = find(path)

    def call() -> Any:
        model = estimator(case.k)
        for start in range(0, case.rows, BATCH_ROWS):
            model.partial_fit(data.x[start : start + BATCH_ROWS])
        return components(model)

    return call


def on_cluster(path: str, case: Case, data: Input, **options: Any) -> Call:
    """One single-threaded worker process for each core, with the data already in their memory."""
    import dask.array as da
    from distributed import Client, LocalCluster, wait

    cluster = LocalCluster(host="127.0.0.1", threads_per_worker=1, dashboard_address=None)
    atexit.register(cluster.close)
    atexit.register(Client(cluster).close)
    file = data.folder / "x.npy"

    def read(block_info: Any) -> Array:
        return np.array(np.load(file, "r")[slice(*block_info[None]["array-location"][0])])

    chunks = da.core.normalize_chunks((DASK_CHUNK_ROWS, -1), data.x.shape)
    x = da.map_blocks(read, chunks=chunks, meta=np.array(data.x[:0])).persist()
    wait(x)
    return pca(path, **options)(case, data._replace(x=x))


def regression(path: str, case: Case, data: Input) -> Call:
    estimator = find(path)

    def call() -> Any:
        model = estimator(fit_intercept=case.centre).fit(data.x, data.y)
        return model.coef_, model.intercept_

    return call


def normal_equations(case: Case, data: Input) -> Call:
    x, y, _ = data

    def call() -> Any:
        gram, moment, mean = x.T @ x, y @ x, np.zeros(x.shape[1], x.dtype)
        if case.centre:
            mean = np.ones_like(y) @ x / len(x)
            gram -= len(x) * np.outer(mean, mean)
            moment -= y.sum() * mean
        slopes = np.linalg.solve(gram, moment)
        return slopes, y.mean() - mean @ slopes

    return call


def gels(a: Array, b: Array) -> Array:
    solve, query = la.get_lapack_funcs(("gels", "gels_lwork"), (a, b))
    return solve(a, b, lwork=int(query(*a.shape, 1)[0]))[1][: a.shape[1]]


def on_centred(solve: Callable[[Array, Array], Array], case: Case, data: Input) -> Call:
    x, y, _ = data

    def call() -> Any:
        if not case.centre:
            return solve(x, y), 0.0
        mean = x.mean(axis=0)
        slopes = solve(x - mean, y - y.mean())
        return slopes, y.mean() - mean @ slopes

    return call


def mapping(path: str, case: Case, data: Input) -> Call:
    """`transform`, `inverse_transform` or `predict` of a model that is already fitted."""
    model = find(path)(case.k) if case.k else find(path)()
    model.fit(data.x, data.y)
    given = data.x
    if case.job == "inverse_transform":
        given = np.asarray(model.transform(given), order=case.order)  # type: ignore[call-overload]
    method = getattr(model, case.job)
    return lambda: (model, given, method(given))


def linalg(module: str, case: Case, data: Input) -> Call:
    function = find(f"{module}.{case.function}")
    arguments = (data.x, data.y) if case.function in ("solve", "lstsq") else (data.x,)
    options: dict[str, Any] = {"k": case.k} if case.k else {}
    if case.function == "svd":
        options["full_matrices"] = False
    if module == "scipy.linalg":
        options |= {"qr": {"mode": "economic"}, "eigh": {"driver": "evd"}}.get(case.function, {})
    if module == "scipy.sparse.linalg":
        options["tol"] = matching_tolerance(case) ** (2 if case.function == "eigsh" else 1)
    return partial(function, *arguments, **options)


def command(program: list[str], case: Case, data: Input) -> Call:
    """A whole process that reads a file and prints JSON."""
    file = data.folder / ("x.csv" if case.kind == "csv" else "x.npy")
    arguments = ["pca", str(file), "-k", str(case.k)]
    if not case.k:
        arguments = ["fit", str(file), "--target-file", str(data.folder / "y.npy")]

    def call() -> Any:
        line = [*program, *arguments, "--json"]
        report = json.loads(subprocess.run(line, stdout=subprocess.PIPE, check=True).stdout)
        keys = ("singular_values", "components") if case.k else ("coefficients", "intercept")
        return [report[key] for key in keys]

    return call


def in_rust(library: str, case: Case, data: Input) -> Call:
    line = [str(RUST_PROGRAM), str(data.folder), case.job.split()[0], str(max(case.k, 1)), library]
    process: Any = subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def call() -> SelfTimed:
        print(file=process.stdin, flush=True)
        seconds, parts = json.loads(process.stdout.readline() or sys.exit(process.wait()))
        answer = SelfTimed(np.array(part, float) for part in parts)  # JSON has null for NaN
        answer.seconds = seconds
        return answer

    return call


def rust_job(libraries: tuple[str, ...], *check: Any) -> Job:
    return Job([Contender(name, partial(in_rust, name), blas=False) for name in libraries], *check)


def ours(setup: Setup) -> Contender:
    return Contender("eckart", setup, blas=False)


def dense(case: Case) -> bool:
    return not case.sparse


def covariance_fits(case: Case) -> bool:
    return case.columns <= MOST_COVARIANCE_COLUMNS


def scikit_learn(solver: str, applies: Callable[[Case], bool]) -> Contender:
    setup = pca("sklearn.decomposition.PCA", svd_solver=solver, random_state=0)
    return Contender(f"scikit-learn {solver}", setup, applies)


def mapping_job(name: str, module: str) -> Job:
    contenders = [
        ours(partial(mapping, f"eckart.{name}")),
        Contender("scikit-learn", partial(mapping, f"sklearn.{module}.{name}")),
        Contender("oneDAL", partial(mapping, f"sklearnex.{module}.{name}"), blas=False),
    ]
    return Job(contenders, checks.mapping_error)


def in_scipy(case: Case) -> bool:
    large_factorization = case.function in ("svd", "qr", "eigh") and case.rows > 1_000
    return large_factorization or case.function in ("orth", "null_space")


COMPONENTS = checks.components_error, checks.singular_values
COEFFICIENTS = checks.coefficients_error, checks.coefficients
PCA = [
    ours(pca("eckart.PCA")),
    Contender("PROPACK", partial(scipy_svds, "propack")),
    scikit_learn("covariance_eigh", covariance_fits),
    Contender(
        "oneDAL",
        pca("sklearnex.decomposition.PCA"),
        lambda case: dense(case) and covariance_fits(case),
        blas=False,
    ),
    scikit_learn("arpack", lambda case: True),
    scikit_learn("randomized", dense),
    scikit_learn("full", dense),
]
SVDS = [
    ours(eckart_svds),
    Contender("PROPACK", partial(scipy_svds, "propack")),
    Contender("ARPACK", partial(scipy_svds, "arpack")),
    Contender("scikit-learn randomized", pca("sklearn.decomposition.TruncatedSVD", random_state=0)),
]
PARTIAL_FIT = [
    ours(partial(in_batches, "eckart.PCA")),
    Contender(
        "IncrementalPCA",
        partial(in_batches, "sklearn.decomposition.IncrementalPCA"),
        approximate=True,
    ),
]
DASK = [ours(partial(on_cluster, "eckart.PCA"))] + [
    Contender(
        f"dask-ml {solver}",
        partial(on_cluster, "dask_ml.decomposition.PCA", svd_solver=solver, random_state=0),
        blas=False,
    )
    for solver in ("full", "randomized")
]
REGRESSION = [
    ours(partial(regression, "eckart.LinearRegression")),
    Contender("normal equations", normal_equations),
    Contender("oneDAL", partial(regression, "sklearnex.linear_model.LinearRegression"), blas=False),
    Contender("gels", partial(on_centred, gels)),
    Contender("NumPy lstsq", partial(on_centred, lambda a, b: np.linalg.lstsq(a, b)[0])),
    Contender("scikit-learn", partial(regression, "sklearn.linear_model.LinearRegression")),
]
LINALG = [
    ours(partial(linalg, "eckart.linalg")),
    Contender("NumPy", partial(linalg, "numpy.linalg"), lambda c: hasattr(np.linalg, c.function)),
    Contender("SciPy", partial(linalg, "scipy.linalg"), in_scipy),
    Contender("ARPACK", partial(linalg, "scipy.sparse.linalg"), lambda case: case.k > 0),
]
COMMAND = [
    ours(partial(command, [os.environ.get("ECKART_BINARY", "eckart")])),
    Contender(
        "Polars and scikit-learn",
        partial(command, [sys.executable, "-m", "bench.script"]),
        blas=False,
    ),
]
RUST_MAPS = "eckart", "faer", "nalgebra"
RUST_FITS = "eckart", "faer Gram", "faer", "nalgebra", "linfa"
JOBS = {
    "pca": Job(PCA, *COMPONENTS),
    "svds": Job(SVDS, *COMPONENTS),
    "partial_fit": Job(PARTIAL_FIT, *COMPONENTS),
    "dask": Job(DASK, *COMPONENTS),
    "pca command": Job(COMMAND, *COMPONENTS),
    "regression": Job(REGRESSION, *COEFFICIENTS),
    "regression command": Job(COMMAND, *COEFFICIENTS),
    "nist": Job([entry._replace(blas=False) for entry in REGRESSION], checks.certified_error),
    "transform": mapping_job("PCA", "decomposition"),
    "inverse_transform": mapping_job("PCA", "decomposition"),
    "predict": mapping_job("LinearRegression", "linear_model"),
    "linalg": Job(LINALG, checks.linalg_error),
    "pca in Rust": rust_job(RUST_FITS, *COMPONENTS),
    "regression in Rust": rust_job(RUST_FITS, *COEFFICIENTS),
    "transform in Rust": rust_job(RUST_MAPS, checks.last_row_error),
    "inverse_transform in Rust": rust_job(RUST_MAPS, checks.last_row_error),
    "predict in Rust": rust_job(RUST_MAPS, checks.last_row_error),
}
