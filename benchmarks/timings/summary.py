"""CPU seconds to summarise 4 chains of 1,000 draws, against ArviZ."""

import importlib.util
import json
import tempfile
import time
from argparse import Namespace
from pathlib import Path

import numpy as np

from benchmarks.process import CHAINS
from benchmarks.timings.jobs import DRAWS, write
from benchmarks.timings.measure import figure, print_table, program, usage


def report(options: Namespace) -> None:
    scalars = options.rows // 10
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write(folder, "prior", scalars, {"data.json"})
        line = f"run model.bug --data data.json --draws {DRAWS} --seed 1 --out fit"
        program(folder, options.bin, *line.split())()
        ours = usage(folder, options.bin, "summary", "fit", "--json", tries=3)
        cells = {"Scalars": f"{scalars:,}", "kusari": figure(ours.cpu_s)}
        if importlib.util.find_spec("arviz"):
            program(folder, options.bin, "export", "fit", "draws.csv")()
            name, theirs = _arviz(folder / "draws.csv", ours.printed)
            cells |= {name: figure(theirs), "Gain": f"{figure(theirs / ours.cpu_s)}x"}
    print_table(list(cells), [list(cells.values())])


def _arviz(export: Path, our_summary: str) -> tuple[str, float]:
    """Its name and time, once it is seen to find the same effective sample sizes."""
    import arviz

    draws = np.loadtxt(export, delimiter=",", skiprows=1)[:, 2:].reshape(CHAINS, DRAWS, -1)
    began = time.process_time()
    summary = arviz.summary({"mu": draws}, round_to="none")
    cpu_s = time.process_time() - began
    ess = [scalar["ess_bulk"] for scalar in json.loads(our_summary)["variables"].values()]
    np.testing.assert_allclose(ess, summary["ess_bulk"], rtol=1e-6)
    return f"ArviZ {arviz.__version__}", cpu_s
