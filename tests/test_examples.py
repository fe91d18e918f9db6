"""The six example programs print their numbers and save their figures."""

import shutil
import subprocess
from pathlib import Path

import pytest

# For each program: something that it prints, and its figures.
EXAMPLES = {
    "worked_example": ("(128841, 64420)", {"principal-axes"}),
    "linear_maps": ("(2.5583, 0.9772)", {"grid", "letter", "svd"}),
    "subspaces_and_projection": ("(2.5100, 1.9208, 0.5892)", {"projection", "subspaces"}),
    "numerical_stability": ("(39, 238, 2257)", {"stability", "convergence"}),
    "common_mistakes": ("542.5455", set()),
    "compare_with_libraries": ("svd_via_eigen: left vectors", {"scree"}),
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_example(name, tmp_path):
    # scripts/test builds the examples beside the command.
    program = Path(shutil.which("eckart")).parent / "examples" / name
    done = subprocess.run([program, tmp_path], capture_output=True, encoding="utf-8", timeout=120)
    assert done.returncode == 0, done.stderr

    printed, figures = EXAMPLES[name]
    assert printed in done.stdout
    assert {path.stem for path in tmp_path.glob("*.png")} == figures
