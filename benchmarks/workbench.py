"""Starts `kusari serve`, and calls it as its page does."""

import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

from benchmarks.process import RunError

Form = dict[str, Any]

_DIRECT = build_opener(ProxyHandler({}))


@dataclass(frozen=True)
class Page:
    """A client of the server at one address."""

    url: str

    def call(self, path: str, form: Form | None = None) -> bytes:
        body = None if form is None else json.dumps(form).encode()
        request = Request(f"{self.url}api/{path}", body, {"Content-Type": "application/json"})
        with _DIRECT.open(request) as answer:
            return answer.read()

    def check(self, inputs: Form) -> None:
        """Reads the data and plans the model, as the editor does."""
        answer = json.loads(self.call("check", inputs))
        if answer["plan"] is None:
            raise RunError(f"the workbench refused: {answer['refusal'] or answer['remarks']}")

    def finish(self, work: Form) -> tuple[str, Form]:
        """Starts a job and waits for it. Returns its name and its result."""
        name = json.loads(self.call("jobs", work))
        while "result" not in (status := json.loads(self.call(f"jobs/{name}"))):
            pass
        return name, status["result"]


@contextmanager
def serve(binary: Path, run: Path | None = None) -> Iterator[Page]:
    """A server of its own on a free port, perhaps opened on a saved run."""
    command = [binary, "serve", "--port", "0", "--no-open", *([run] if run else [])]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        try:
            yield Page(server.stdout.readline().strip())
        finally:
            server.terminate()
