"""eckart.plot draws the model's own numbers, checked against NumPy's SVD."""

import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure
from scipy import sparse
from sklearn.exceptions import NotFittedError

import eckart
from eckart.plot import biplot, scree

NAMES = ["height", "$cost$ \\frac", "_weight", "age"]


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    return pd.DataFrame(rng.normal(size=(40, 4)) @ rng.normal(size=(4, 4)) + 5, columns=NAMES)


@pytest.fixture
def ax():
    """Axes that must still render once the test has drawn on them."""
    figure = Figure()
    yield figure.subplots()
    figure.savefig(io.BytesIO(), format="png")


def arrow_tips(ax):
    return {text.get_text(): np.array(text.xy) for text in ax.texts if text.get_text()}


def legend_names(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_scree_shows_the_shares_and_their_running_total(table, ax):
    squares = np.linalg.svd(table - table.mean(), compute_uv=False) ** 2
    shares = 100 * squares[:3] / squares.sum()
    assert scree(eckart.PCA(3).fit(table), ax=ax) is ax
    np.testing.assert_allclose([bar.get_height() for bar in ax.patches], shares)
    np.testing.assert_allclose(ax.lines[0].get_ydata(), np.cumsum(shares))


def test_biplot_shows_scores_and_named_loadings_with_matching_signs(table, ax):
    u, s, vt = np.linalg.svd(table - table.mean(), full_matrices=False)
    biplot(eckart.PCA().fit(table), table, components=(0, 2), ax=ax)
    points = np.asarray(ax.collections[0].get_offsets())
    signs = np.sign(points[0] * u[0, [0, 2]])
    np.testing.assert_allclose(points, (u * s)[:, [0, 2]] * signs)
    tips, loadings = np.array([arrow_tips(ax)[name] for name in NAMES]), vt[[0, 2]].T * signs
    np.testing.assert_allclose(tips / np.linalg.norm(tips), loadings / np.linalg.norm(loadings))
    assert ax.get_ylabel().startswith(f"PC3 ({100 * s[2] ** 2 / (s @ s):.1f} %")


def test_without_rows_the_largest_loadings_are_drawn_on_a_new_figure(table):
    model = eckart.PCA(2).fit(table.to_numpy())
    ax = biplot(model, max_arrows=1)
    pyplot.close(ax.figure)
    largest = np.argmax((model.components_**2).sum(axis=0))
    assert list(arrow_tips(ax)) == [f"x{largest}"]
    np.testing.assert_allclose(arrow_tips(ax)[f"x{largest}"], model.components_[:, largest])


def test_groups_and_labels_are_literal_text(table, ax):
    groups = pd.Series(["_a", "$\\bad$"] * 20, name="$\\kind$")
    labels = [f"$\\row{i}$" for i in range(40)]
    biplot(eckart.PCA(2).fit(table), table, color=groups, labels=labels, ax=ax)
    assert legend_names(ax) == ["$\\bad$", "_a"]
    assert set(labels) < set(arrow_tips(ax))


def test_every_row_is_drawn_when_groups_outnumber_colours(table, ax):
    biplot(eckart.PCA(2).fit(table), table, color=[f"g{i % 14}" for i in range(40)], ax=ax)
    assert len(legend_names(ax)) == 11
    assert sum(len(marks.get_offsets()) for marks in ax.collections) == 40


def test_a_measurement_gets_a_colour_bar_with_sparse_rows_too(table, ax):
    rows = sparse.csr_array(table.to_numpy())
    biplot(eckart.TruncatedSVD(2).fit(rows), rows, color=table["age"], ax=ax)
    assert ax.collections[0].colorbar.ax.get_ylabel() == "age"


def test_mistakes_are_named(table):
    with pytest.raises(NotFittedError):
        scree(eckart.PCA())
    with pytest.raises(ValueError, match="two of the model's 1 components"):
        biplot(eckart.PCA(1).fit(table), table)
    with pytest.raises(ValueError, match="color has 2 values for 40 rows"):
        biplot(eckart.PCA(2).fit(table), table, color=["a", "b"])


def test_matplotlib_is_needed_only_to_draw():
    script = (
        "import sys; sys.modules['matplotlib'] = None; import eckart;"
        "eckart.plot.scree(eckart.PCA().fit([[0, 1], [1, 0], [2, 2]]))"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert 'ImportError: eckart.plot needs Matplotlib: pip install "eckart[plot]"' in result.stderr
