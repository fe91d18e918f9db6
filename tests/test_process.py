"""Eckart inside a process: imports, threads, signals, forks, and the command that pip installs."""

import os
import signal
import subprocess
import sys
import textwrap
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import eckart

#: What stands for a hang. No timing is asserted.
PATIENCE = 120
COMMAND = [sys.executable, "-m", "eckart"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")


def run_python(source, **variables):
    environment = {k: v for k, v in os.environ.items() if not k.endswith("_NUM_THREADS")}
    command = [sys.executable, "-c", textwrap.dedent(source)]
    done = subprocess.run(
        command, env=environment | variables, capture_output=True, text=True, timeout=PATIENCE
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_heavy_packages_are_imported_only_when_needed():
    loaded = run_python("""
        import sys
        heavy = {"numpy", "scipy", "sklearn", "dask"}
        def show(): print(*sorted(heavy & set(sys.modules)), end=";")
        import eckart.__main__; show()
        eckart.linalg.svds([[1.0]], 1); show()
        eckart.PCA().fit([[1.0], [2.0]]); show()
    """)
    assert loaded == ";numpy;numpy scipy sklearn;"


@pytest.mark.parametrize("variable", ["RAYON_NUM_THREADS", "OMP_NUM_THREADS"])
def test_the_number_of_threads(variable):
    source = "import eckart as e; print(e.threads()); e.set_threads(5); print(e.threads())"
    assert run_python(source, **{variable: "3"}).split() == ["3", "5"]


@posix
def test_ctrl_c_stops_calls_that_would_run_for_hours():
    # The signal comes from a Python thread, which can run only if the call released the GIL.
    stopped = run_python("""
        import os, signal, threading
        import numpy as np
        from numpy.lib.stride_tricks import sliding_window_view
        import eckart

        signal.signal(signal.SIGINT, signal.default_int_handler)
        values = np.random.default_rng(0).normal(size=10**7)
        X = sliding_window_view(values, 3000)
        stack = np.broadcast_to(X[:200, :200], (10**7, 200, 200))
        pca, ridge = eckart.PCA(), eckart.Ridge()
        for call in [
            lambda: pca.fit(X),
            lambda: pca.partial_fit(X),
            lambda: ridge.fit(X, X[:, 0]),
            lambda: eckart.linalg.svds(X, 5, return_singular_vectors=False),
            lambda: eckart.linalg.det(stack),
        ]:
            threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
            try:
                call()
            except KeyboardInterrupt:
                print("stopped")
        assert not hasattr(pca, "n_features_in_")
        assert pca.fit(X[:50, :3]).n_samples_ == 50
    """)
    assert stopped.split() == ["stopped"] * 5


@posix
def test_a_forked_child_goes_on_computing():
    source = """
        import os
        import numpy as np
        import eckart

        X = np.random.default_rng(0).normal(size=(20_000, 100))
        def compute():
            return [eckart.PCA(3).fit(X).components_, eckart.linalg.svdvals(X[:400])]
        before = compute()
        if (child := os.fork()) == 0:
            os._exit(0 if all(map(np.array_equal, compute(), before)) else 1)
        print(os.waitpid(child, 0)[1])
    """
    assert run_python(source, RAYON_NUM_THREADS="2") == "0"


def test_python_threads_share_the_engine(rng):
    X = rng.normal(size=(20_000, 40))
    expected = eckart.PCA(3).fit_transform(X)
    with ThreadPoolExecutor(4) as pool:
        for scores in pool.map(lambda _: eckart.PCA(3).fit_transform(X), range(8)):
            assert_array_equal(scores, expected)


def test_pip_installs_the_command():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    assert project["scripts"] == {"eckart": "eckart.__main__:main"}


@pytest.mark.parametrize(
    ("arguments", "status"),
    [(["pca", "table.csv", "--json"], 0), (["--help"], 0), (["pca", "absent.csv"], 1), (["x"], 2)],
)
def test_the_command_matches_the_binary(arguments, status, run_eckart, tmp_path):
    (tmp_path / "table.csv").write_text("a,b\n1,2\n3,5\n4,4\n")
    binary = run_eckart(*arguments, status=status)
    ours = subprocess.run([*COMMAND, *arguments], cwd=tmp_path, capture_output=True, text=True)
    assert (ours.returncode, ours.stdout, ours.stderr) == (status, binary.stdout, binary.stderr)


@posix
def test_a_closed_pipe_is_no_error(tmp_path, rng):
    np.save(tmp_path / "X.npy", rng.normal(size=(20, 3)))
    reader, writer = os.pipe()
    os.close(reader)
    command = [*COMMAND, "pca", tmp_path / "X.npy", "--json"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, timeout=PATIENCE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


@posix
def test_ctrl_c_ends_the_command():
    with subprocess.Popen(
        [*COMMAND, "pca", "-"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdin.write(b"1,2\n3,5\n" * 100_000)  # more than a pipe holds: it has begun to read
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) in (-signal.SIGINT, 128 + signal.SIGINT)
        assert b"Traceback" not in process.stderr.read()
