"""Runs the `jags` program through a script, and reads its CODA output back."""

from pathlib import Path

import numpy as np

from benchmarks.diagnostics import Chains, summarise
from benchmarks.formats import to_r_dump
from benchmarks.problem import Problem
from benchmarks.process import CHAINS, Fit, run

LEAST_ITERATIONS = 50
PILOT_SHARE = 0.02
WARMUP_SHARE = 0.2


def fit(folder: Path, problem: Problem, seconds: float, seed: int) -> Fit:
    """Samples for about this many CPU seconds, as judged from short pilot runs.

    Only warm-up and sampling are charged: a run that stops before them times the set-up.
    """
    set_up = _set_up(folder, problem, seed)
    set_up_s = _run(folder, set_up)

    def cost(iterations: int) -> float:
        return _run(folder, set_up + _sampling(problem, iterations)) - set_up_s

    pilot = LEAST_ITERATIONS
    while (pilot_s := cost(pilot)) < PILOT_SHARE * seconds:
        pilot *= 4
    cpu_s = cost(max(LEAST_ITERATIONS, round(pilot * seconds / pilot_s)))
    return Fit({name: summarise(chains) for name, chains in _read_coda(folder).items()}, cpu_s)


def _sampling(problem: Problem, iterations: int) -> list[str]:
    half_warmup = round(WARMUP_SHARE * iterations / 2)
    return [
        f"adapt {half_warmup}",
        f"update {half_warmup}",
        *(f"monitor {name}" for name in problem.monitor),
        f"update {iterations - 2 * half_warmup}",
        "coda *",
    ]


def _set_up(folder: Path, problem: Problem, seed: int) -> list[str]:
    """Writes the data and starts; returns the commands that load them."""
    (folder / "data.R").write_text(to_r_dump(problem.data))
    commands = ["load glm"] if problem.jags_glm else []
    commands += ['model in "model.bug"', 'data in "data.R"', f"compile, nchains({CHAINS})"]
    for chain in range(1, CHAINS + 1):
        inits = to_r_dump({**problem.inits, ".RNG.seed": seed * CHAINS + chain})
        (folder / f"inits{chain}.R").write_text(inits + '".RNG.name" <- "base::Mersenne-Twister"\n')
        commands.append(f'parameters in "inits{chain}.R", chain({chain})')
    return [*commands, "initialize"]


def _run(folder: Path, commands: list[str]) -> float:
    (folder / "script.jags").write_text("\n".join([*commands, "exit\n"]))
    return run(["jags", "script.jags"], folder)[1]


def _read_coda(folder: Path) -> dict[str, Chains]:
    files = (folder / f"CODAchain{chain}.txt" for chain in range(1, CHAINS + 1))
    values = np.array([np.loadtxt(file, usecols=1) for file in files])
    index = (line.split() for line in (folder / "CODAindex.txt").read_text().splitlines())
    return {name: values[:, int(first) - 1 : int(last)] for name, first, last in index}
