"""Time and memory, and how they are printed."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.process import run

Work = Callable[[], object]

MOST_TRIES = 20

# A child's peak memory counts its parent's too, so the parent must be a small one.
_LAUNCHER = """
import os, sys
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(f"\\n{usage.ru_utime + usage.ru_stime} {peak}")
sys.exit(os.waitstatus_to_exitcode(status))
"""


def seconds(work: Work, patience: float = 0.25) -> float:
    """The least time by the clock, of as many tries as begin within `patience` seconds."""
    times: list[float] = []
    while not times or (sum(times) < patience and len(times) < MOST_TRIES):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def program(folder: Path, *words: object) -> Callable[[], str]:
    """The work of running a command in a folder, which gives what it printed."""
    return lambda: run([str(word) for word in words], folder)[0]


@dataclass(frozen=True, order=True)
class Usage:
    """What one run of a command took, and what it printed."""

    cpu_s: float
    megabytes: float
    """Peak resident memory."""
    printed: str


def usage(folder: Path, *words: object, tries: int = 1) -> Usage:
    """The run that took the least CPU time."""

    def once() -> Usage:
        output = program(folder, sys.executable, "-I", "-S", "-c", _LAUNCHER, *words)()
        printed, _, figures = output.rstrip().rpartition("\n")
        cpu_s, peak = map(float, figures.split())
        return Usage(cpu_s, peak / 1e6, printed)

    return min(once() for _ in range(tries))


def succeeds(*words: str) -> bool:
    """Whether a command is installed and ends well."""
    try:
        return subprocess.run(words, input="", capture_output=True, check=False).returncode == 0
    except FileNotFoundError:
        return False


def figure(value: float) -> str:
    """Two digits, or all those before the point."""
    return f"{value:,.0f}" if value >= 9.95 else f"{value:#.2g}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Prints Markdown, each row as soon as it is ready."""
    print(f"| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
