"""Set-up, memory and a sweep of a large regression: against JAGS, and at ten times the size."""

import json
import shutil
import tempfile
from argparse import Namespace
from pathlib import Path

from benchmarks.timings.interfaces import jags_script
from benchmarks.timings.jobs import ROWS_A_GROUP, write
from benchmarks.timings.measure import figure, print_table, program, usage

FORMATS = {"JSON": "data.json", "R dump": "data.R", "CSV": "data.csv"}
SET_UP, SET_UP_MEMORY = "Set-up from {}, CPU ms", "Set-up from {}, MB"
RUN_MEMORY = "Run, MB"
TIMED_SWEEPS = 200
TRIES = 5


def report(options: Namespace) -> None:
    rows = options.rows
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        small, small_verdict = _kusari(options.bin, folder, rows)
        jags = _jags(folder) if shutil.which("jags") else {}
        large, large_verdict = _kusari(options.bin, folder, 10 * rows)

    def row(name: str) -> list[str]:
        ours, theirs = small[name], jags.get(name)
        against = [figure(theirs), f"{figure(theirs / ours)}x"] if theirs else ["", ""]
        return [name, figure(ours), figure(large[name]), f"{figure(large[name] / ours)}x", *against]

    header = ["", f"{rows:,} rows", f"{10 * rows:,} rows", "Growth"]
    header += [f"JAGS, {rows:,} rows", "JAGS over kusari"]
    print_table(header, [*map(row, small), ["Verdict", small_verdict, large_verdict, "", "", ""]])
    if not jags:
        print("\nSkipped, since it is not installed: JAGS.")


def _kusari(binary: Path, folder: Path, rows: int) -> tuple[dict[str, float], str]:
    write(folder, "logistic", rows, set(FORMATS.values()))
    figures = {}
    for name, file in FORMATS.items():
        explain = [binary, "explain", "model.bug", "--data", file]
        explain += ["--set", f"N={rows}", "--set", f"G={rows // ROWS_A_GROUP}"]
        set_up = usage(folder, *explain, tries=TRIES)
        figures[SET_UP.format(name)] = 1000 * set_up.cpu_s
        figures[SET_UP_MEMORY.format(name)] = set_up.megabytes

    run = [binary, "run", "model.bug", "--data", "data.json", "--seed", 1]
    whole = usage(folder, *run, "--json")
    figures |= {RUN_MEMORY: whole.megabytes, "Run, CPU s": whole.cpu_s}
    figures["A sweep, CPU ms"] = 1000 * _sweep_seconds(folder, run)
    summary = json.loads(whole.printed)
    verdict = "converged" if summary["converged"] else "**not converged**"
    return figures, f"{verdict} at {summary['draws']:,} draws"


def _sweep_seconds(folder: Path, run: list[object]) -> float:
    """Extends a chain that has warmed up, less the cost of resuming it with no new draw."""
    one_chain = f"--chains 1 --draws 1 --thin {TIMED_SWEEPS} --monitor mu --out fit --overwrite"
    program(folder, *run, *one_chain.split())()

    def extension(draws: int) -> float:
        return usage(folder, run[0], "resume", "fit", "--threads", 1, "--draws", draws).cpu_s

    return (min(map(extension, (2, 3, 4))) - min(map(extension, (4, 4, 4)))) / TIMED_SWEEPS


def _jags(folder: Path) -> dict[str, float]:
    """Setting up one chain, which needs less memory than any run does."""
    set_up = usage(folder, *jags_script(folder, 1, "initialize"))
    times = {SET_UP.format(name): 1000 * set_up.cpu_s for name in FORMATS}
    return times | {RUN_MEMORY: set_up.megabytes}
