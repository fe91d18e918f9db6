"""The scree plot and the biplot of a fitted `PCA` or `TruncatedSVD`.

Drawing needs Matplotlib: ``pip install "eckart[plot]"``. Each function draws on the axes that it
is given, or on a new figure, and returns the axes.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

if TYPE_CHECKING:
    from collections.abc import Sequence

    from matplotlib.axes import Axes
    from numpy.typing import ArrayLike, NDArray

__all__ = ["biplot", "scree"]

# As many groups as Matplotlib has default colours.
_MAX_GROUPS = 10
_OTHER_COLOR = "0.7"
_ARROW_COLOR = "0.15"
# The longest arrow ends at this share of the farthest score, which leaves room for its name.
_ARROW_REACH = 0.8
# About the width and height of a name, as shares of the longest arrow.
_NAME_SIZE = (0.45, 0.12)
# Above this many points, a vector file is slow to open and the marks hide one another.
_CROWDED = 5_000


def scree(model: Any, *, cumulative: bool = True, ax: Axes | None = None) -> Axes:
    """Draw each component's share of the variance as a bar, and their running total as a line."""
    shares = 100 * _variance_shares(model)
    ax = _axes(ax)
    numbers = np.arange(1, len(shares) + 1)
    ax.bar(numbers, shares, color="C0", label="Each component")
    if cumulative:
        ax.plot(numbers, np.cumsum(shares), "o-", markersize=4, color="C1", label="Running total")
        ax.legend(loc="center right")
    ax.locator_params(axis="x", integer=True, min_n_ticks=1)
    ax.set(xlabel="Component", ylabel="Share of the variance (%)", xlim=(0.4, len(shares) + 0.6))
    return ax


def biplot(
    model: Any,
    X: Any = None,
    *,
    components: tuple[int, int] = (0, 1),
    color: ArrayLike | None = None,
    labels: Sequence[object] | None = None,
    feature_names: Sequence[object] | None = None,
    max_arrows: int = 12,
    ax: Axes | None = None,
) -> Axes:
    """Draw the scores of the rows of `X` as points, and the loadings as arrows.

    Parameters
    ----------
    model : a fitted `PCA` or `TruncatedSVD`
    X : the rows to show, as `model.transform` takes them. Without it, only the arrows are drawn.
    components : the two components to show, counted from 0.
    color : one value for each row. Text and up to ten distinct numbers get a legend, other
        numbers a colour bar.
    labels : one name for each row, written beside its point.
    feature_names : the arrows' names. By default, the column names that the model was fitted on.
    max_arrows : how many of the columns with the largest loadings get an arrow.
    ax : the axes to draw on. The arrows are stretched to the size of the scores, and their own
        scale stands on the top and right edges.
    """
    shares = _variance_shares(model)
    pair = list(components)
    if len(pair) != 2 or not all(0 <= k < len(shares) for k in pair):
        raise ValueError(
            f"a biplot needs two of the model's {len(shares)} components, counted from 0; "
            f"got components={components}"
        )
    if max_arrows < 0:
        raise ValueError(f"max_arrows must not be negative; got {max_arrows}")
    loadings = np.asarray(model.components_)[pair].T
    if feature_names is None:
        feature_names = getattr(model, "feature_names_in_", [f"x{j}" for j in range(len(loadings))])
    scores = np.empty((0, 2)) if X is None else np.asarray(model.transform(X))[:, pair]
    _check_length("feature_names", feature_names, len(loadings), "columns")
    _check_length("color", color, len(scores), "rows in X")
    _check_length("labels", labels, len(scores), "rows in X")

    ax = _axes(ax)
    stretch = 1.0
    if X is not None:
        _draw_scores(ax, scores, color)
        stretch = _add_loading_scale(ax, scores, loadings)
    for label, (x, y) in zip([] if labels is None else labels, scores, strict=False):
        _write(ax, label, (x, y), 0, fontsize="x-small", color="0.35")
    _draw_arrows(ax, stretch * loadings, list(feature_names), max_arrows)
    xlabel, ylabel = (f"PC{k + 1} ({100 * shares[k]:.1f} % of the variance)" for k in pair)
    ax.set(xlabel=xlabel, ylabel=ylabel)
    ax.margins(0.16)
    # Equal units keep the angles between arrows true.
    ax.set_aspect("equal", adjustable="datalim")
    return ax


def _variance_shares(model: Any) -> NDArray[np.float64]:
    check_is_fitted(model)
    if not hasattr(model, "explained_variance_ratio_"):
        raise ValueError(f"expected a fitted PCA or TruncatedSVD, got {type(model).__name__}")
    return np.asarray(model.explained_variance_ratio_, dtype=np.float64)


def _check_length(name: str, values: Any, expected: int, things: str) -> None:
    if values is not None and len(values) != expected:
        raise ValueError(f"{name} has {len(values)} values for {expected} {things}")


def _axes(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError('eckart.plot needs Matplotlib: pip install "eckart[plot]"') from error
    return pyplot.subplots(layout="constrained")[1]


def _draw_scores(ax: Axes, scores: NDArray[Any], color: ArrayLike | None) -> None:
    crowded = len(scores) > _CROWDED
    size = 4 if crowded else 18
    style: dict[str, Any] = {"s": size, "alpha": 0.75, "linewidths": 0, "rasterized": crowded}
    x, y = scores.T
    if color is None:
        ax.scatter(x, y, **style)
        return
    values, title = np.asarray(color), str(getattr(color, "name", None) or "")
    numeric = values.dtype.kind in "iuf"
    names, groups = np.unique(values if numeric else values.astype(str), return_inverse=True)
    if numeric and len(names) > _MAX_GROUPS:
        points = ax.scatter(x, y, c=values, plotnonfinite=True, **style)
        points.set_cmap(points.get_cmap().with_extremes(bad=_OTHER_COLOR))
        ax.figure.colorbar(points, ax=ax).set_label(title, parse_math=False)
        return

    largest = np.sort(np.argsort(-np.bincount(groups), kind="stable")[:_MAX_GROUPS])
    layers = [(str(names[g]), groups == g, f"C{i}") for i, g in enumerate(largest)]
    if len(names) > _MAX_GROUPS:
        layers.insert(0, ("other", ~np.isin(groups, largest), _OTHER_COLOR))
    marks = [ax.scatter(x[rows], y[rows], color=c, **style) for _, rows, c in layers]
    # Named afterwards, since a legend would skip "_a" and typeset "$a$".
    legend = ax.legend(marks, [""] * len(marks), loc="upper right" if crowded else "best")
    legend.set_title(title)
    legend.get_title().set_parse_math(False)
    for text, (name, _, _) in zip(legend.get_texts(), layers, strict=True):
        text.set(text=name, parse_math=False)


def _add_loading_scale(ax: Axes, scores: NDArray[Any], loadings: NDArray[Any]) -> float:
    """Return the length in the scores' units of a loading of 1, and mark that scale."""
    farthest, longest = np.hypot(*scores.T).max(initial=0), np.hypot(*loadings.T).max()
    stretch = float(_ARROW_REACH * farthest / longest) if farthest > 0 and longest > 0 else 1.0
    functions: Any = (lambda score: score / stretch, lambda loading: loading * stretch)
    ax.secondary_xaxis("top", functions=functions).set_xlabel("Loading")
    ax.secondary_yaxis("right", functions=functions)
    return stretch


def _draw_arrows(ax: Axes, tips: NDArray[Any], names: list[object], count: int) -> None:
    longest = np.argsort(-np.hypot(*tips.T), kind="stable")[:count]
    arrow = {"arrowstyle": "->", "color": _ARROW_COLOR, "shrinkA": 0, "shrinkB": 0}
    backing = {"facecolor": "white", "edgecolor": "none", "alpha": 0.7, "pad": 0.5}
    lines = _name_lines(tips[longest])
    for column, line in zip(longest, lines, strict=True):
        x, y = tips[column]
        ax.annotate("", (x, y), (0, 0), arrowprops=arrow)
        _write(ax, names[column], (x, y), line, fontsize="small", bbox=backing)
    ax.update_datalim([(0, 0), *tips[longest]])


def _name_lines(tips: NDArray[Any]) -> NDArray[np.intp]:
    """Say on which line each name stands: 0 just above its tip, -1 just below, and so on.

    Names whose tips nearly meet spread over several lines, in the order of their heights.
    """
    reach = np.abs(tips).max(initial=0)
    near = (np.abs(tips[:, None] - tips) <= reach * np.array(_NAME_SIZE)).all(axis=2)
    order = np.argsort(np.argsort(tips[:, 1]))
    lower, crowd = (near & (order < order[:, None])).sum(axis=1), near.sum(axis=1)
    return np.where(crowd > 1, lower - crowd // 2, np.where(tips[:, 1] < 0, -1, 0))


def _write(ax: Axes, text: object, at: tuple[float, float], line: int, **style: Any) -> None:
    """Write `text` literally, centred on a line above or below a point."""
    ax.annotate(
        str(text),
        at,
        (0, 1.2 * line + (0.8 if line >= 0 else 0.3)),
        textcoords="offset fontsize",
        horizontalalignment="center",
        verticalalignment="center",
        parse_math=False,
        **style,
    )
