"""NumPy's and SciPy's linear algebra for real matrices, under the same names and signatures.

A stack of matrices runs in parallel. float16 and float32 give float32, and every other real type
float64. Factorizations and solvers refuse NaN and infinity, and say where they are.
"""

from numpy.linalg import LinAlgError

from eckart.linalg._dense import (
    cholesky,
    det,
    eig,
    eigh,
    eigvals,
    eigvalsh,
    inv,
    lstsq,
    matrix_rank,
    null_space,
    orth,
    pinv,
    qr,
    slogdet,
    solve,
    svd,
    svdvals,
)
from eckart.linalg._norms import cond, norm
from eckart.linalg._top_k import eigsh, svds

__all__ = [
    "LinAlgError",
    "cholesky",
    "cond",
    "det",
    "eig",
    "eigh",
    "eigsh",
    "eigvals",
    "eigvalsh",
    "inv",
    "lstsq",
    "matrix_rank",
    "norm",
    "null_space",
    "orth",
    "pinv",
    "qr",
    "slogdet",
    "solve",
    "svd",
    "svds",
    "svdvals",
]
