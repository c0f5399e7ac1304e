"""Times lessons 1 and 3 of the workbench against the same loops in NumPy and SciPy.

Run it from the project's root: python -m benchmarks.lessons [PATH_TO_KUSARI]
"""

import argparse
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from benchmarks.workbench import Form, Page, serve

Draws = NDArray[np.float64]

TARGET_RATIO = 200
GIBBS_CHAINS = 4
FARTHEST_START = 10_000
BETA = (1.2, 3)


def gibbs(form: Form, *, scipy: bool) -> Draws:
    """Lesson 1: the draws of a normal's mean, under a prior that is flat on the sd."""
    rng = np.random.default_rng(int(form["seed"]))
    y = rng.normal(form["mean"], form["sd"], int(form["size"]))
    n, mean = len(y), y.mean()
    draws = np.empty((GIBBS_CHAINS, int(form["iterations"]), 2))
    for chain in draws:
        sigma = rng.uniform(0, FARTHEST_START)
        for row in chain:
            sd = sigma / n**0.5
            mu = stats.norm.rvs(mean, sd, random_state=rng) if scipy else rng.normal(mean, sd)
            shape, scale = (n - 1) / 2, 2 / ((y - mu) ** 2).sum()
            tau = (
                stats.gamma.rvs(shape, scale=scale, random_state=rng)
                if scipy
                else rng.gamma(shape, scale)
            )
            sigma = tau**-0.5
            row[:] = mu, sigma
    return draws[:, :, 0]


def metropolis(form: Form, *, scipy: bool) -> Draws:
    """Lesson 3: a random walk on the beta distribution, from its mean."""
    a, b = BETA
    target = stats.beta(a, b)

    def density(x: float) -> float:
        if scipy:
            return float(target.pdf(x))
        return float(x ** (a - 1) * (1 - x) ** (b - 1)) if 0 < x < 1 else 0.0

    rng = np.random.default_rng(int(form["seed"]))
    draws = np.empty(int(form["steps"]))
    x = a / (a + b)
    here = density(x)
    for step in range(len(draws)):
        proposal = rng.normal(x, form["proposal_sd"])
        there = density(proposal)
        if rng.random() * here < there:
            x, here = proposal, there
        draws[step] = x
    return draws


def kusari_seconds(page: Page, lesson: str) -> float:
    """The time that the page shows at the defaults: planning and sampling, on one thread."""
    _, result = page.finish({lesson: {}})
    return float((result if lesson == "normal" else result["samplers"][0])["seconds"])


def python_seconds(loop: Callable[..., Draws], form: Form, *, scipy: bool) -> float:
    """The CPU time of a loop, without start-up or imports."""
    began = time.process_time()
    loop(form, scipy=scipy)
    return time.process_time() - began


def main() -> int:
    """Prints the best of several times, and fails if SciPy's loop is not far slower."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kusari", nargs="?", type=Path, default="target/release/kusari")
    ratios = []
    print("| Lesson | kusari | NumPy and SciPy | NumPy alone |\n|---|---|---|---|")
    with serve(parser.parse_args().kusari) as page:
        for lesson, loop in (("normal", gibbs), ("metropolis", metropolis)):
            form = json.loads(page.call("setup"))[lesson]
            # This is wall time, so on a busy machine it takes many tries to get one undisturbed.
            ours = min(kusari_seconds(page, lesson) for _ in range(100))
            theirs = [
                min(python_seconds(loop, form, scipy=scipy) for _ in range(3))
                for scipy in (True, False)
            ]
            cells = " | ".join(
                f"{1000 * seconds:.0f} ms ({seconds / ours:.0f}x)" for seconds in theirs
            )
            print(f"| {lesson} | {1000 * ours:.2f} ms | {cells} |")
            ratios.append(theirs[0] / ours)
    return int(min(ratios) < TARGET_RATIO)


if __name__ == "__main__":
    sys.exit(main())
