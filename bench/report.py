"""Results as Markdown tables and a chart."""

import math
import statistics
from collections.abc import Iterable, Sequence
from pathlib import Path

from .cases import Case
from .race import OURS, Result, Results, fastest_right_peer

Rows = list[tuple[Case, Results]]
CERTIFIED_DIGITS = 15


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(cells) + " |" for cells in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def duration(seconds: float) -> str:
    unit, size = (
        ("s", 1) if seconds >= 0.9995 else ("ms", 1e-3) if seconds >= 9.995e-4 else ("µs", 1e-6)
    )
    return f"{seconds / size:.3g} {unit}"


def figures(result: Result | None) -> list[str]:
    """Time, error and added memory."""
    if result is None or result.seconds is None:
        return [result.failure if result else "", "", ""]
    error = f"{result.error:.0e}" + ("" if result.right else " (wrong)")
    memory = "" if result.memory is None else f"{result.memory / 1e6:,.0f} MB"
    return [duration(result.seconds), error, memory]


def ratio(results: Results) -> float | None:
    """How many times faster than the fastest right peer; a wrong answer has no ratio."""
    ours, peer = results.get(OURS), fastest_right_peer(results)
    return peer[1] / ours.seconds if peer and ours and ours.right and ours.seconds else None


def summary(rows: Rows) -> str:
    lines = []
    for case, results in rows:
        peer, times = fastest_right_peer(results), ratio(results)
        verdict = f"{times:.2f}×" + (" (short)" if times < case.target else "") if times else ""
        theirs = [peer[0], *figures(results[peer[0]])] if peer else ["none", "", "", ""]
        ours = figures(results.get(OURS))
        lines.append([case.name, case.title, *ours, *theirs, verdict, f"{case.target:g}×"])
    header = ["Row", "Workload", "Eckart", "Error", "Memory", "Fastest right peer", "Time"]
    table = markdown([*header, "Error", "Memory", "Ratio", "Target"], lines)
    ratios = [(times, case.target) for case, results in rows if (times := ratio(results))]
    if not ratios:
        return table
    mean = statistics.geometric_mean(times for times, _ in ratios)
    met = sum(times >= target for times, target in ratios)
    scope = f"Of {len(rows)} rows, {len(ratios)} have a ratio and {met} meet their target."
    return f"{table}\n\nGeometric mean: **{mean:.2f}×**. {scope}"


def every_contender(rows: Rows) -> str:
    lines = [
        [case.name, name, *figures(result)]
        for case, results in rows
        for name, result in sorted(results.items(), key=lambda entry: entry[1].seconds or math.inf)
    ]
    return markdown(["Row", "Contender", "Time", "Error", "Memory"], lines)


def correct_digits(rows: Rows) -> str:
    """The correct digits in each contender's worst coefficient."""

    def digits(result: Result | None) -> str:
        if result is None or result.error is None:
            return "fails" if result else ""
        return f"{max(0, -math.log10(max(result.error, 10**-CERTIFIED_DIGITS))):.1f}"

    names = sorted({name for _, results in rows for name in results} - {OURS}, key=str.lower)
    lines = [[case.name, *(digits(r.get(name)) for name in (OURS, *names))] for case, r in rows]
    return markdown(["Data set", "Eckart", *names], lines)


def chart(rows: Rows, file: Path) -> None:
    """A bar for each ratio, from 1× on a logarithmic axis, with a tick at its target."""
    import matplotlib
    from matplotlib.figure import Figure

    cases, ratios = zip(*[(case, times) for case, r in rows if (times := ratio(r))], strict=True)
    titles, targets = [case.title for case in cases], [case.target for case in cases]
    figure = Figure(figsize=(8.5, 0.3 * len(cases) + 1.1), layout="constrained")
    axes = figure.subplots()
    axes.barh(titles, [times - 1 for times in ratios], left=1, height=0.62, color="#7fb2d9")
    axes.plot(targets, titles, "|", color="#222222", markersize=12)
    for title, times, target in zip(titles, ratios, targets, strict=True):
        axes.text(1.05 * max(times, target), title, f"{times:.1f}×", va="center")
    axes.set_xscale("log", base=2)
    axes.set_xlim(0.9 * min(1, *ratios), 1.5 * max(*ratios, *targets))
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.set_xlabel("Eckart's speed over the fastest right peer (ticks mark targets)")
    axes.set_ylim(len(cases) - 0.4, -0.6)
    axes.spines[["top", "right"]].set_visible(False)
    with matplotlib.rc_context({"svg.hashsalt": "eckart"}):  # The same results give the same file.
        figure.savefig(file, metadata={"Date": None})
