"""How soon the Python package answers: to Ctrl-C, and from a cold start beside nutpie."""

import argparse
import signal
import sys
import threading
import time
import warnings
from pathlib import Path

import kusari

from benchmarks.timings.jobs import MODELS, simulate
from benchmarks.timings.measure import program, seconds

SCHOOLS = "y, sigma = [28, 8, -3, 7, -1, 1, 18, 12], [15, 10, 16, 11, 9, 11, 10, 18]"

KUSARI_SCHOOLS = """
import kusari
model = '''model {
  for (j in 1:8) {
    y[j] ~ dnorm(theta[j], 1 / sigma[j]^2)
    theta[j] ~ dnorm(mu, 1 / tau^2)
  }
  mu ~ dnorm(0, 1 / 5^2)
  tau ~ dt(0, 1 / 5^2, 1) T(0, )
}'''
print(kusari.sample(model, {"y": y, "sigma": sigma}, chains=4, draws=1000, seed=1).summary())
"""

NUTPIE_SCHOOLS = """
import arviz, nutpie, pymc as pm
with pm.Model() as model:
    mu, tau = pm.Normal("mu", 0, 5), pm.HalfCauchy("tau", 5)
    theta = pm.Deterministic("theta", mu + tau * pm.Normal("z", shape=8))
    pm.Normal("y", theta, sigma, observed=y)
compiled = nutpie.compile_pymc_model(model)
trace = nutpie.sample(compiled, chains=4, draws=1000, seed=1, progress_bar=False)
print(arviz.summary(trace, var_names=["mu", "tau", "theta"]))
"""


def interrupt() -> None:
    """Times Ctrl-C, pressed three seconds into an endless run."""
    data = {name: simulate(50_000)[name] for name in ("N", "G", "X", "group", "y")}
    model, pressed = kusari.Model(MODELS / "logistic.bug", data), []

    def press() -> None:
        pressed.append(time.perf_counter())
        signal.raise_signal(signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    threading.Timer(3, press).start()
    with warnings.catch_warnings(action="ignore", category=kusari.InterruptedWarning):
        fit = model.sample(draws=10**6, warmup=0, monitor="mu", seed=1, progress=False)
    print(f"Ctrl-C: {1000 * (time.perf_counter() - pressed[0]):.0f} ms, {fit.draws} draws kept")


def cold_start(peer_python: str) -> None:
    """Times eight schools from the interpreter's start. The best try has warm compiler caches."""
    ours = seconds(program(Path(), sys.executable, "-c", SCHOOLS + KUSARI_SCHOOLS), patience=3)
    theirs = seconds(program(Path(), peer_python, "-c", SCHOOLS + NUTPIE_SCHOOLS), patience=90)
    print(f"Eight schools: kusari {ours:.2f} s, nutpie {theirs:.2f} s, {theirs / ours:.1f}x")


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.python_latency", description=__doc__
    )
    parser.add_argument("--peer-python", help="a Python with nutpie, PyMC and ArviZ")
    peer_python = parser.parse_args().peer_python
    interrupt()
    if peer_python:
        cold_start(peer_python)


if __name__ == "__main__":
    main()
