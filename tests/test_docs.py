"""Runs every `python` and `bash` block of the README and of docs/, one page's blocks in order.

A `text` block right after a `bash` block must be what that prints. Blocks in any other language,
such as `sh` for installation, are not run.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^( *)```(python|bash)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
BUILD_PRODUCTS = shutil.ignore_patterns(".*", "target", "dist", "__pycache__", "*.so")


def samples(page):
    """Each block's language, and its code with the line numbers that it has in the page."""
    text = page.read_text(encoding="utf-8")
    for block in BLOCK.finditer(text):
        code = re.sub(f"(?m)^{block[1]}", "", block[3])
        yield block[2], "\n" * text.count("\n", 0, block.start(3)) + code


def printed_outputs(page):
    """Each `bash` block that a `text` block follows, with that text."""
    return re.findall(
        r"```bash\n([^`]*)```\n\n```text\n([^`]*)```", page.read_text(encoding="utf-8")
    )


def as_statement(page, language, code):
    if language == "bash":
        command = ["bash", "-euo", "pipefail", "-c", code, page.name]
        return f"__import__('subprocess').run({command!r}, check=True)"
    return f"exec(compile({code!r}, {str(page)!r}, 'exec'))"


PAGES = [
    page for page in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]) if any(samples(page))
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_samples_run(page, tmp_path, monkeypatch):
    # A copy, so that what the samples write does not land in the checkout.
    folder = shutil.copytree(ROOT, tmp_path / "checkout", ignore=BUILD_PRODUCTS)
    monkeypatch.setenv("MPLBACKEND", "agg")
    program = "\n".join(as_statement(page, *sample) for sample in samples(page))
    done = subprocess.run(
        [sys.executable, "-"],
        input=program,
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("command", "shown"), [pair for page in PAGES for pair in printed_outputs(page)]
)
def test_shown_output_is_what_the_command_prints(command, shown, tmp_path):
    shutil.copytree(ROOT / "samples", tmp_path / "samples")
    done = subprocess.run(["bash", "-c", command], cwd=tmp_path, capture_output=True, text=True)
    assert shown.strip() in done.stdout
