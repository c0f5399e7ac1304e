"""Times kusari, beside JAGS and ArviZ where they are installed, and prints Markdown tables."""

import argparse
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

from benchmarks.process import RunError
from benchmarks.timings import features, scale, summary, threads
from benchmarks.timings.interfaces import INTERFACES
from benchmarks.timings.jobs import JOBS

ROOT = Path(__file__).parents[1]
PARTS = {"features": features, "scale": scale, "threads": threads, "summary": summary}
LEAST_ROWS = 1000


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add, all_of_them = parser.add_argument, "default: all"
    add("parts", nargs="*", default=["features"], help=f"{', '.join(PARTS)} (default: features)")
    add("--features", nargs="+", default=[""], metavar="WORD", help="those with WORD in their name")
    add("--interfaces", nargs="+", choices=INTERFACES, default=INTERFACES, help=all_of_them)
    add("--sizes", nargs="+", choices=features.SIZES, default=features.SIZES, help=all_of_them)
    add("--rows", type=int, default=100_000, help="sizes the other parts (default: %(default)s)")
    add("--bin", type=Path, help="the kusari program (default: build it with cargo)")
    options = parser.parse_args()
    if unknown := set(options.parts) - PARTS.keys():
        parser.error(f"no part is called {min(unknown)}; choose from {', '.join(PARTS)}")
    words = [word.lower() for word in options.features]
    if unknown := {word for word in words if not any(word in job.name.lower() for job in JOBS)}:
        parser.error(f"`{min(unknown)}` is in none of: {'; '.join(job.name for job in JOBS)}")
    if options.rows < LEAST_ROWS:
        parser.error(f"--rows must be at least {LEAST_ROWS}")
    if options.bin and not options.bin.is_file():
        parser.error(f"{options.bin} does not exist")
    options.jobs = [job for job in JOBS if any(word in job.name.lower() for word in words)]
    return options


def _build() -> Path:
    cargo = ["cargo", "build", "--release", "--bin", "kusari", "--example", "timings"]
    subprocess.run(cargo, cwd=ROOT, check=True)
    return ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "release" / "kusari"


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text() if info.exists() else "")
    return named[1] if named else platform.machine()


def main() -> int:
    options = _options()
    try:
        options.bin = (options.bin or _build()).resolve()
        print(f"{platform.system()}, {os.cpu_count()} cores of {_processor()}")
        for name in options.parts:
            print(f"\n## {name.title()}\n\n{PARTS[name].__doc__}\n")
            PARTS[name].report(options)
    except (RunError, OSError, subprocess.CalledProcessError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
