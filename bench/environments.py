"""The Python environments in which the contenders run. Needs only the standard library."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("ECKART_BENCH_CACHE", ROOT / "target" / "bench")).resolve()
OPENBLAS, MKL = CACHE / "openblas", CACHE / "mkl"
RUST_PROGRAM = CACHE / "rust" / "release" / "eckart-bench"
SHARED_PACKAGES = ["numpy", "scipy", "scikit-learn"]
PIP_PACKAGES = ["dask-ml", "dask[distributed]", "polars", "matplotlib"]
PIP_PACKAGES += ["scikit-learn-intelex; platform_machine == 'x86_64' and sys_platform == 'linux'"]


def python(environment: Path) -> str:
    return str(environment / "bin" / "python")


def is_ready(environment: Path) -> bool:
    return (environment / "ready").exists()


def run(*command: str | Path) -> None:
    print("+", *command, file=sys.stderr)
    subprocess.run(command, check=True, stdout=sys.stderr)


def pip_install(*arguments: str | Path) -> None:
    run(python(OPENBLAS), "-m", "pip", "install", "--quiet", *arguments)


def set_up() -> None:
    """Makes what is missing: wheels on OpenBLAS and, given micromamba, conda-forge on MKL."""
    if not is_ready(OPENBLAS):
        run(sys.executable, "-m", "venv", OPENBLAS)
        pip_install(*SHARED_PACKAGES, *PIP_PACKAGES)
        (OPENBLAS / "ready").touch()
    if not is_ready(MKL) and shutil.which("micromamba"):
        create = ["micromamba", "create", "--quiet", "--yes", "--override-channels"]
        run(*create, "-c", "conda-forge", "-p", MKL, *SHARED_PACKAGES, "libblas=*=*mkl")
        (MKL / "ready").touch()
    if not is_ready(MKL):
        print("micromamba is not on PATH, so the peers run without MKL.", file=sys.stderr)


def build_rust_program() -> None:
    manifest = ROOT / "bench" / "rust" / "Cargo.toml"
    run("cargo", "build", "--release", "--manifest-path", manifest, "--target-dir", CACHE / "rust")


def install_eckart() -> None:
    """Builds this checkout, unless PYTHONPATH already leads to a built package."""
    folders = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    if not any(Path(folder, "eckart").is_dir() for folder in folders):
        pip_install("--force-reinstall", "--no-deps", ROOT)
