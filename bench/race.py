"""Runs the contenders of a case one after another, and keeps their results on disk."""

import json
import math
import os
import re
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from .cases import Case
from .contenders import JOBS, Contender
from .environments import CACHE, MKL, OPENBLAS, ROOT, is_ready, python
from .timing import reference_file

OURS = "eckart"
THREAD_LIMITS = ("OMP", "OPENBLAS", "MKL", "RAYON")
LONGEST_CALL = 120.0
# A peer whose first call takes this much longer than the best right one so far cannot win.
HOPELESS_FACTOR, WARM_UP_SECONDS = 2.0, 1.0


@dataclass
class Result:
    seconds: float | None = None
    error: float | None = None
    memory: int | None = None
    right: bool = False
    failure: str = ""
    record: float | None = None  # the lowest time so far, which chooses the rival


Results = dict[str, Result]
#: A name, who it stands for, and the environment to run in.
Entrant = tuple[str, Contender, Path]
#: The fewest timed calls, and the least time spent on them.
Effort = tuple[int, float]


def results_file(case: Case) -> Path:
    return CACHE / "results" / f"{case.key}.json"


def load(case: Case) -> Results:
    file = results_file(case)
    saved = json.loads(file.read_text()) if file.exists() else {}
    return {name: Result(**fields) for name, fields in saved.items()}


def save(case: Case, results: Results) -> None:
    results_file(case).parent.mkdir(parents=True, exist_ok=True)
    results_file(case).write_text(json.dumps({name: asdict(r) for name, r in results.items()}))


def fastest_right_peer(results: Results) -> tuple[str, float] | None:
    """The holder of the record, with its latest time."""
    peers = [(name, r.seconds) for name, r in results.items() if r.right and r.seconds]
    rivals = [peer for peer in peers if peer[0] != OURS]
    return min(rivals, key=lambda peer: results[peer[0]].record or peer[1], default=None)


def entrants(case: Case) -> Iterator[Entrant]:
    for contender in JOBS[case.job].contenders:
        names = {contender.name: OPENBLAS}
        if contender.blas and is_ready(MKL):
            names[f"{contender.name} (MKL)"] = MKL
        for name, environment in names.items():
            if contender.applies(case) and (name == OURS or re.search(case.peers, name)):
                yield name, contender, environment


def in_worker(
    environment: Path, function: str, case: Case, *arguments: Any
) -> subprocess.CompletedProcess[str]:
    variables = dict(os.environ, PATH=f"{environment / 'bin'}{os.pathsep}{os.environ['PATH']}")
    if case.threads:
        variables |= {f"{library}_NUM_THREADS": str(case.threads) for library in THREAD_LIMITS}
    request = json.dumps([function, asdict(case), *arguments])
    command = [python(environment), "-m", "bench.worker", request]
    # A worker that is stopped leaves its own workers behind, which would hold a pipe open.
    with TemporaryFile("w+") as out, TemporaryFile("w+") as errors:
        worker = subprocess.Popen(
            command, stdout=out, stderr=errors, env=variables, cwd=ROOT, start_new_session=True
        )
        try:
            status = worker.wait()
        finally:
            with suppress(ProcessLookupError):
                os.killpg(worker.pid, signal.SIGKILL)
        out.seek(0)
        errors.seek(0)
        return subprocess.CompletedProcess(command, status, out.read(), errors.read())


def prepare(case: Case) -> None:
    if not reference_file(case).exists():
        print(f"{case.name}: preparing the input and its reference", file=sys.stderr)
        process = in_worker(OPENBLAS, "prepare", case)
        if process.returncode:
            sys.exit(process.stderr)


def time_one(case: Case, entrant: Entrant, patience: float, effort: Effort) -> Result:
    name, contender, environment = entrant
    process = in_worker(environment, "measure", case, contender.name, patience, *effort)
    if process.returncode == -signal.SIGALRM:
        result = Result(failure=f"stopped after {patience:.1f} s")
    elif process.returncode:
        last_line = process.stderr.strip().rpartition("\n")[2]
        result = Result(failure=last_line or f"exit status {process.returncode}")
    else:
        measured = json.loads(process.stdout.splitlines()[-1])
        result = Result(
            **measured, right=contender.approximate or measured["error"] <= case.tolerance
        )
    outcome = result.failure or f"{result.seconds:.3g} s, error {result.error:.0e}"
    print(f"{case.name}: {name}: {outcome}", file=sys.stderr)
    return result


def heats(case: Case, fresh: bool, effort: Effort) -> None:
    """Times each peer that has no result yet, to find the fastest right one."""
    results = {} if fresh else load(case)
    for entrant in entrants(case):
        if entrant[0] not in (OURS, *results):
            best = fastest_right_peer(results)
            patience = HOPELESS_FACTOR * best[1] + WARM_UP_SECONDS if best else LONGEST_CALL
            results[entrant[0]] = time_one(case, entrant, patience, effort)
            save(case, results)


def final(case: Case, rounds: int, effort: Effort) -> None:
    """Times Eckart and the fastest right peer in turn, so that both meet the same machine."""
    results = load(case)
    rival, _ = fastest_right_peer(results) or (OURS, 0)
    pair = [entrant for entrant in entrants(case) if entrant[0] in (OURS, rival)]
    runs = [
        [time_one(case, entrant, LONGEST_CALL, effort) for entrant in pair] for _ in range(rounds)
    ]
    for (name, _, _), own in zip(pair, zip(*runs, strict=True), strict=True):
        # A busy host only ever adds time, so the best round is the truest.
        best, before = min(own, key=lambda run: run.seconds or math.inf), results.get(name)
        times = [best.seconds, before and (before.record or before.seconds)]
        results[name] = replace(best, record=min(filter(None, times), default=None))
    save(case, results)
