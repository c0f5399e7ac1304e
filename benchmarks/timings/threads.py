"""Seconds by the clock for a whole `kusari run`, on one thread and on two."""

import tempfile
from argparse import Namespace
from pathlib import Path

from benchmarks.timings.jobs import DRAWS, write
from benchmarks.timings.measure import print_table, program, seconds

TRIES = 3


def report(options: Namespace) -> None:
    runs = [
        ("logistic", options.rows // 10, 4),
        ("linear", options.rows, 4),
        ("prior", options.rows // 20, 4),
        ("logistic", options.rows, 1),
    ]
    header = ["Model", "N", "Chains", "One thread", "Two threads", "Gain"]
    print_table(header, (_row(options.bin, *run) for run in runs))


def _row(binary: Path, model: str, rows: int, chains: int) -> list[str]:
    run = f"run model.bug --data data.json --chains {chains} --draws {DRAWS} --seed 1"
    with tempfile.TemporaryDirectory() as scratch:
        write(Path(scratch), model, rows, {"data.json"})

        def timed(threads: int, attempt: int) -> float:
            line = f"{run} --threads {threads} --out fit{threads}-{attempt}"
            return seconds(program(Path(scratch), binary, *line.split()), patience=0)

        # The two take turns, so that other load hits both alike.
        times = [(timed(1, attempt), timed(2, attempt)) for attempt in range(TRIES)]
    one, two = map(min, zip(*times, strict=True))
    return [model, f"{rows:,}", str(chains), f"{one:.2f}", f"{two:.2f}", f"{one / two:.2f}x"]
