"""The features that are timed, and the files that each works on."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks import formats
from benchmarks.problem import Values
from benchmarks.simulate.common import ilogit, predictors

MODELS = Path(__file__).parent / "models"
DRAWS = 1000
ROWS_A_GROUP = 100
WRITERS = {
    "data.csv": formats.to_csv,
    "data.json": formats.to_json,
    "data.R": formats.to_r_dump,
    "data.txt": formats.to_winbugs,
    "data.xlsx": formats.to_xlsx,
}


@dataclass(frozen=True)
class Job:
    """One row of the table. Each interface has its own way to carry out an action, or none."""

    name: str
    action: str
    model: str
    usual: int
    """The model's N at the usual size."""
    file: str = "data.json"
    """The file that is read or written."""
    sampler: str = "auto"
    chains: int = 1

    @property
    def needs_run(self) -> bool:
        """Whether it works on a saved run, which is then in the folder `fit`."""
        return self.action not in ("read", "build", "plan", "start", "sample", "store")


JOBS = [
    Job("read CSV", "read", "logistic", 10_000, "data.csv"),
    Job("read JSON", "read", "logistic", 10_000, "data.json"),
    Job("read R dump", "read", "logistic", 10_000, "data.R"),
    Job("read WinBUGS", "read", "logistic", 10_000, "data.txt"),
    Job("read xlsx", "read", "logistic", 10_000, "data.xlsx"),
    Job("build", "build", "logistic", 10_000),
    Job("build, plan", "plan", "logistic", 10_000),
    Job("build, plan, start", "start", "logistic", 10_000),
    Job("update forward", "sample", "forward", 1000),
    Job("update conjugate", "sample", "rate", 1000),
    Job("update Gaussian block", "sample", "linear", 1000),
    Job("update smooth block", "sample", "logistic", 1000),
    Job("update single site", "sample", "threshold", 1000),
    Job("update, censoring integrated", "sample", "censored", 1000),
    Job("update, effects integrated", "sample", "overdispersed", 1000),
    Job("update, states summed", "sample", "mixture", 1000),
    Job("update, counts summed", "sample", "abundance", 1000),
    *(
        Job(f"update by {sampler}", "sample", "logistic", 1000, sampler=sampler)
        for sampler in ("gibbs", "metropolis", "slice", "hmc", "nuts")
    ),
    Job("store in memory", "sample", "prior", 100, chains=4),
    Job("store in a folder", "store", "prior", 100, chains=4),
    Job("diagnostics", "summary", "prior", 100),
    Job("export CSV", "export", "prior", 100, "draws.csv"),
    Job("export Parquet", "export", "prior", 100, "draws.parquet"),
    Job("export CODA", "coda", "prior", 100, chains=4),
    Job("report", "report", "prior", 100),
    Job("predict", "predict", "normal", 500),
    Job("log likelihood", "likelihood", "normal", 500),
    Job("compare", "compare", "normal", 500),
]


def simulate(rows: int) -> Values:
    """Data for all the models, to the four decimals that a measurement might have."""
    rng, groups = np.random.default_rng(1), max(rows // ROWS_A_GROUP, 2)
    x, group = predictors(rng, rows, 5).round(4), rng.integers(groups, size=rows)
    linear = x @ [0.5, -0.4, 0.3, -0.2, 0.1] + rng.normal(-0.5, 0.7, groups)[group]
    hours = rng.uniform(0.5, 2, rows).round(4)
    return {
        "N": rows,
        "G": groups,
        "X": x,
        "group": group + 1,
        "hours": hours,
        "y": rng.binomial(1, ilogit(linear)),
        "amount": rng.normal(linear).round(4),
        "bimodal": rng.normal(4 * rng.binomial(1, 0.4, rows)).round(4),
        "count": rng.poisson(rng.gamma(3, 1, rows) * hours),
        "seen": rng.binomial(rng.poisson(3 * hours)[:, None], 0.6, (rows, 2)),
    }


def write(folder: Path, model: str, rows: int, files: set[str]) -> Values:
    """Writes model.bug and these data files, and returns the data: those that the model names."""
    text = (MODELS / f"{model}.bug").read_text()
    words = set(re.findall(r"[\w.]+", re.sub("#.*", "", text)))
    data = {name: value for name, value in simulate(rows).items() if name in words}
    (folder / "model.bug").write_text(text)
    for file in files & WRITERS.keys():
        contents = WRITERS[file](data)
        (folder / file).write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return data
