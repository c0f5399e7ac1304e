"""Milliseconds by the clock at each size, and the growth from the usual size to ten times that."""

import tempfile
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timings.interfaces import INTERFACES, Interface, Task
from benchmarks.timings.jobs import DRAWS, Job, write
from benchmarks.timings.measure import figure, print_table, program, seconds

SIZES = {"small": 0.1, "usual": 1, "large": 10}
SLOW_SECONDS = 1


def report(options: Namespace) -> None:
    chosen = [INTERFACES[name] for name in options.interfaces]
    installed = [interface for interface in chosen if interface.is_installed(options.bin)]
    header = ["Feature", "Usual N", *(interface.title for interface in installed)]
    print_table(header, (_row(job, installed, options) for job in options.jobs))
    for interface in chosen:
        if interface not in installed:
            print(f"\nSkipped, since it is not installed: {interface.title}.")


def _row(job: Job, interfaces: list[Interface], options: Namespace) -> list[str]:
    cells: list[dict[str, float]] = [{} for _ in interfaces]
    for size, task in _tasks(job, options):
        for interface, times in zip(interfaces, cells, strict=True):
            if max(times.values(), default=0) < SLOW_SECONDS:
                with interface.prepare(task) as work:
                    times |= {size: seconds(work)} if work else {}
    return [job.name, f"{job.usual:,}", *map(_cell, cells)]


def _tasks(job: Job, options: Namespace) -> Iterator[tuple[str, Task]]:
    for size in (size for size in SIZES if size in options.sizes):
        with tempfile.TemporaryDirectory() as scratch:
            folder, rows = Path(scratch), round(SIZES[size] * job.usual)
            data = write(folder, job.model, rows, {"data.json", "data.R", job.file})
            if job.needs_run:
                run = f"run model.bug --data data.json --draws {DRAWS} --seed 1 --out fit"
                program(folder, options.bin, *run.split())()
            yield size, Task(job, folder, data, options.bin)


def _cell(times: dict[str, float]) -> str:
    text = " / ".join(figure(1000 * time) for time in times.values())
    if {"usual", "large"} <= times.keys():
        text += f" (**{figure(times['large'] / times['usual'])}x**)"
    return text
