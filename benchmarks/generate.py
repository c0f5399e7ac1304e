"""Writes each benchmark's model, data, starting values and monitors to a folder of its own."""

import argparse
import shutil
from pathlib import Path

from benchmarks.formats import to_json
from benchmarks.problem import Problem
from benchmarks.simulate import NAMES, simulate

MODELS = Path(__file__).parent / "models"


def generate(name: str, folder: Path) -> Problem:
    """Writes model.bug, data.json, monitor.txt and, if the model has any, inits.json."""
    problem = simulate(name)
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(MODELS / name / "model.bug", folder / "model.bug")
    (folder / "monitor.txt").write_text(",".join(problem.monitor) + "\n")
    (folder / "data.json").write_text(to_json(problem.data))
    if problem.inits:
        (folder / "inits.json").write_text(to_json(problem.inits))
    return problem


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.generate", description=__doc__)
    parser.add_argument("folder", type=Path, help="gets one subfolder for each model")
    root = parser.parse_args().folder
    for name in NAMES:
        generate(name, root / name)


if __name__ == "__main__":
    main()
