"""How each interface carries out a job. Whatever comes before a `yield` is not timed."""

import base64
import importlib.util
import shutil
import subprocess
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.problem import Values
from benchmarks.process import RunError
from benchmarks.timings.jobs import DRAWS, Job
from benchmarks.timings.measure import Work, program, succeeds
from benchmarks.workbench import serve

EMPTY_MODEL = "model { mu ~ dnorm(0, 1) }"
R_WORKER = Path(__file__).parents[1] / "r_overhead.R"


@dataclass(frozen=True)
class Task:
    """A job at one size, with its files in place."""

    job: Job
    folder: Path
    data: Values
    binary: Path


@contextmanager
def command_line(task: Task) -> Iterator[Work | None]:
    job, model = task.job, "model.bug --data data.json"
    (task.folder / "empty.bug").write_text(EMPTY_MODEL)
    run = f"run {model} --sampler {job.sampler} --chains {job.chains} --draws {DRAWS} --monitor mu"
    line = {
        "read": f"check empty.bug --data {job.file}",
        "plan": f"explain {model}",
        "start": f"check {model}",
        "sample": f"{run} --seed 1",
        "store": f"{run} --seed 1 --out stored --overwrite",
        "summary": "summary fit",
        "export": f"export fit {job.file}",
        "coda": "export fit CODA --coda",
        "report": "report fit",
        "predict": "predict fit",
        "compare": "compare fit",
    }.get(job.action)
    yield program(task.folder, task.binary, *line.split()) if line else None


@contextmanager
def python(task: Task) -> Iterator[Work | None]:
    import kusari
    import pandas  # noqa: F401  A first summary would otherwise be charged for loading it.

    job, folder = task.job, task.folder
    run = {"sampler": job.sampler, "chains": job.chains, "draws": DRAWS, "monitor": "mu", "seed": 1}

    def model() -> kusari.Model:
        return kusari.Model(folder / "model.bug", task.data)

    def fit() -> kusari.Fit:
        return kusari.load(folder / "fit")

    with warnings.catch_warnings(action="ignore", category=kusari.KusariWarning):
        yield {
            "read": lambda: kusari.Model(EMPTY_MODEL, folder / job.file),
            "build": model,
            "plan": lambda: model().explain(),
            "start": lambda: model().check(),
            "sample": lambda: model().sample(**run, progress=False)["mu"],
            "store": lambda: model().sample(
                **run, progress=False, out=folder / "stored", overwrite=True
            ),
            "summary": lambda: fit().summary(),
            "export": lambda: fit().export(folder / job.file),
            "report": lambda: fit().report(folder / "report.html"),
            "predict": lambda: dict(fit().predict()),
            "likelihood": lambda: dict(fit().log_likelihood()),
            "compare": lambda: kusari.compare({"fit": fit()}),
        }.get(job.action)


@contextmanager
def web(task: Task) -> Iterator[Work | None]:
    job = task.job

    def inputs(model: str) -> dict[str, object]:
        contents = base64.b64encode((task.folder / job.file).read_bytes()).decode()
        return {"model": model, "files": [{"name": job.file, "base64": contents}]}

    with serve(task.binary, task.folder / "fit" if job.needs_run else None) as page:
        model = (task.folder / "model.bug").read_text()
        if job.action in ("read", "plan"):
            form = inputs(EMPTY_MODEL if job.action == "read" else model)
            yield lambda: page.check(form)
        elif job.action == "sample":
            form = inputs(model) | {"sampler": job.sampler, "chains": job.chains}
            form |= {"draws": DRAWS, "monitors": "mu", "seed": 1}
            yield lambda: page.finish({"model": form})
        elif job.action == "summary":
            yield lambda: page.finish({"saved": {}})
        elif job.action == "report" or job.file == "draws.csv":
            name, _ = page.finish({"saved": {}})
            file = "report.html" if job.action == "report" else job.file
            yield lambda: page.call(f"jobs/{name}/{file}")
        else:
            yield None


def jags_script(folder: Path, chains: int, *commands: str) -> list[str]:
    """A command that reads, compiles and starts the folder's model in JAGS, and then goes on."""
    start = ['model in "model.bug"', 'data in "data.R"', f"compile, nchains({chains})"]
    (folder / "script.jags").write_text("\n".join([*start, *commands, "exit\n"]))
    return ["jags", "script.jags"]


@contextmanager
def jags(task: Task) -> Iterator[Work | None]:
    job, folder = task.job, task.folder
    sample = ["initialize", "adapt 0", "monitor mu", f"update {DRAWS}"]
    commands = {
        "build": [],
        "start": ["initialize"],
        "sample": sample,
        "coda": [*sample, "coda *"],
    }.get(job.action)
    if job.file == "data.R":
        (folder / "script.jags").write_text('data in "data.R"\nexit\n')
        yield program(folder, "jags", "script.jags")
    elif commands is not None and job.sampler == "auto":
        yield program(folder, *jags_script(folder, job.chains, *commands))
    else:
        yield None


@contextmanager
def _worker(task: Task, *command: object) -> Iterator[Work | None]:
    """A program that prints `ready` if it offers the action, and does it for each line sent."""
    job, pipe = task.job, subprocess.PIPE
    words = [str(word) for word in (*command, job.action, job.file, job.sampler, job.chains, DRAWS)]
    with subprocess.Popen(words, cwd=task.folder, stdin=pipe, stdout=pipe, bufsize=0) as worker:

        def work() -> None:
            worker.stdin.write(b"\n")
            if not worker.stdout.read(1):
                raise RunError(f"{words[0]} failed to {job.name}")

        yield work if worker.stdout.readline() == b"ready\n" else None
    if worker.returncode:
        raise RunError(f"{words[0]} ended with status {worker.returncode}")


def _rust_worker(binary: Path) -> Path:
    return binary.parent / "examples" / "timings"


@dataclass(frozen=True)
class Interface:
    """A column of the table."""

    title: str
    prepare: Callable[[Task], AbstractContextManager[Work | None]]
    is_installed: Callable[[Path], object] = lambda _: True


INTERFACES = {
    "cli": Interface("Command line", command_line),
    "rust": Interface(
        "Rust",
        lambda task: _worker(task, _rust_worker(task.binary)),
        lambda binary: _rust_worker(binary).is_file(),
    ),
    "python": Interface("Python", python, lambda _: importlib.util.find_spec("kusari")),
    "r": Interface(
        "R",
        lambda task: _worker(task, "Rscript", R_WORKER),
        lambda _: succeeds("Rscript", "-e", "library(kusari)"),
    ),
    "web": Interface("Web app", web),
    "jags": Interface("JAGS", jags, lambda _: shutil.which("jags")),
}
