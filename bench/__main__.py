"""Sets up the peers, races Eckart against them, and prints Markdown tables.

Eckart is built from this checkout, unless PYTHONPATH leads to a built package; ECKART_BINARY names
its command line. Environments, inputs and results are kept in ECKART_BENCH_CACHE (target/bench).
Each peer is timed once; every run then times Eckart and the fastest right peer in turn.
"""

import argparse
import os
import re
import sys
from pathlib import Path

from . import environments
from .cases import Case, suites


def parse_arguments() -> argparse.Namespace:
    names = [*suites(0, 0), "all"]
    parser = argparse.ArgumentParser("python3 -m bench", description=__doc__)
    add = parser.add_argument
    add("--suite", nargs="+", choices=names, default=["headline"], help="default: headline")
    add("--rows", default="", metavar="REGEX", help="only rows whose name matches")
    add("--peers", action="store_true", help="do not build or time Eckart")
    add("--fresh", action="store_true", help="time peers again although they have results")
    add("--show", action="store_true", help="print the results kept; time nothing")
    add("--details", action="store_true", help="list every contender, not only the fastest")
    add("--chart", type=Path, metavar="FILE.svg", help="draw the first suite's ratios")
    add("--rounds", type=int, default=3, help="turns of Eckart and its rival (default: 3)")
    add("--repeats", type=int, default=3, help="the fewest timed calls (default: 3)")
    add("--seconds", type=float, default=1.0, help="the least time spent on them (default: 1)")
    add("--cells", type=int, default=48, help="shapes in the sweep (default: 48)")
    add("--seed", type=int, default=0, help="of the sweep's shapes")
    return parser.parse_args()


def chosen_suites(options: argparse.Namespace) -> dict[str, list[Case]]:
    every = suites(options.cells, options.seed)
    names = list(every) if "all" in options.suite else options.suite
    if "nist" in names and "ECKART_REFERENCE_DATA" not in os.environ:
        print("Skipping nist: ECKART_REFERENCE_DATA is not set.", file=sys.stderr)
        names.remove("nist")
    return {name: [c for c in every[name] if re.search(options.rows, c.name)] for name in names}


def measure(cases: list[Case], options: argparse.Namespace) -> None:
    from . import race

    if any(case.job.endswith("in Rust") for case in cases):
        environments.build_rust_program()
    elif not options.peers:
        environments.install_eckart()
    effort = options.repeats, options.seconds
    for case in cases:
        race.prepare(case)
        race.heats(case, options.fresh, effort)
        if not options.peers:
            race.final(case, options.rounds, effort)


def main() -> None:
    options = parse_arguments()
    if Path(sys.prefix).resolve() != environments.OPENBLAS.resolve():
        environments.set_up()
        python = environments.python(environments.OPENBLAS)
        os.execv(python, [python, "-m", "bench", *sys.argv[1:]])
    from . import race, report  # These need NumPy, which only that environment is sure to have.

    for index, (name, cases) in enumerate(chosen_suites(options).items()):
        if not options.show:
            measure(cases, options)
        if not cases:
            continue
        rows = [(case, race.load(case)) for case in cases]
        table = report.correct_digits if name == "nist" else report.summary
        print(f"### {name}\n\n{table(rows)}\n", flush=True)
        if options.details:
            print(report.every_contender(rows), end="\n\n")
        if options.chart and index == 0:
            report.chart(rows, options.chart)


if __name__ == "__main__":
    main()
