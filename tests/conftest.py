import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def reference_data():
    folder = os.environ.get("ECKART_REFERENCE_DATA")
    if not folder:
        pytest.skip("ECKART_REFERENCE_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture
def run_eckart(tmp_path):
    """Runs the command in a scratch folder, and checks its exit status."""
    program = shutil.which("eckart")
    assert program, "`eckart` is not on PATH; scripts/test builds it and puts it there"

    def run(*arguments, status=0):
        command = [program, *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
        assert done.returncode == status, done.stderr
        return done

    return run
