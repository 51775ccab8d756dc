"""Runs a command and says what it cost. Needs GNU time, which sees a small process's own peak."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

Command = Sequence[str | Path]

# A scan's exit status tells what it found; anything higher is a failure.
SCAN_STATUSES = (0, 1, 2)


class Cost(NamedTuple):
    cpu: float
    wall: float


def cost(command: Command, runs: int = 1, statuses: Sequence[int] = SCAN_STATUSES) -> Cost:
    """The median CPU and wall seconds of `runs` runs, with the output thrown away."""
    costs = []
    for _ in range(runs):
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        costs.append(Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - start))
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in statuses:
            raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(statistics.median(c.cpu for c in costs), statistics.median(c.wall for c in costs))


def cost_and_peak(command: Command) -> tuple[Cost, float]:
    """One run's cost and its peak resident memory in MB."""
    with tempfile.NamedTemporaryFile("r") as report:
        spent = cost(["time", "--quiet", "--format=%M", f"--output={report.name}", *command])
        return spent, int(report.read()) * 1024 / 1e6


def table(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
