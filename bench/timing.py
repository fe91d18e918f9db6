"""Times one contender on one case, in the process that `race` starts for it."""

import os
import resource
import signal
import statistics
import sys
import time
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from . import inputs
from .cases import Case
from .contenders import JOBS, Call, SelfTimed
from .environments import CACHE

SETTLING_SECONDS = 0.25  # Longer than BLAS threads spin after the set-up's last product.


def reference_file(case: Case) -> Path:
    return CACHE / "references" / f"{case.answer_key}.npy"


def prepare(case: Case) -> None:
    """Writes the case's input and its reference answer."""
    inputs.generate(case)
    reference = JOBS[case.job].reference
    reference_file(case).parent.mkdir(parents=True, exist_ok=True)
    np.save(reference_file(case), reference(case, inputs.load(case)) if reference else [])


def peak_bytes(case: Case) -> int:
    who = resource.RUSAGE_CHILDREN if "command" in case.job else resource.RUSAGE_SELF
    return resource.getrusage(who).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


@cache
def set_up(case: Case, name: str) -> tuple[inputs.Input, Call]:
    data = inputs.load(case)
    contender = next(entry for entry in JOBS[case.job].contenders if entry.name == name)
    return data, contender.setup(case, data)


def call_once(case: Case, name: str) -> Any:
    return set_up(case, name)[1]()


def in_joblib_workers(case: Case, name: str) -> Call:
    """Two fits for each core, on one worker process for each core."""
    from joblib import Parallel, delayed

    tasks = [delayed(call_once)(case, name)] * (2 * (os.cpu_count() or 1))
    for _ in range(2):  # Every worker starts, and loads the input.
        Parallel(n_jobs=-1)(tasks)
    return lambda: Parallel(n_jobs=-1)(tasks)[0]


def seconds_of(call: Call, case: Case) -> float:
    if case.setting == "after-numpy":
        square = np.ones((500, 500))
        square @ square
    start = time.perf_counter()
    answer = call()
    return answer.seconds if isinstance(answer, SelfTimed) else time.perf_counter() - start


def measure(case: Case, name: str, patience: float, repeats: int, budget: float) -> dict[str, Any]:
    """The first call warms up, and gives the answer and the memory; SIGALRM ends a slow one."""
    data, call = set_up(case, name)
    if case.setting == "joblib":
        call = in_joblib_workers(case, name)
    time.sleep(SETTLING_SECONDS)

    before = 0 if "command" in case.job else peak_bytes(case)
    signal.setitimer(signal.ITIMER_REAL, patience)
    answer = call()
    signal.setitimer(signal.ITIMER_REAL, 0)
    memory = None if case.elsewhere else peak_bytes(case) - before

    times: list[float] = []
    deadline = time.perf_counter() + budget
    while len(times) < repeats or time.perf_counter() < deadline:
        times.append(seconds_of(call, case))
    error = JOBS[case.job].error(case, data, answer, np.load(reference_file(case)))
    return {"seconds": statistics.median(times), "error": error, "memory": memory}
