"""The program that runs pages, each in a process of its own, several at a time.

It reads a list of jobs from its input. It writes each page's outputs to the job's file, and then
prints the job's position in the list.
"""

import gc
import importlib
import json
import multiprocessing
import os
import sys
import time
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from threading import Thread
from typing import Any, TypedDict

from . import inputs, shell
from .pictures import shrink

MAX_AT_ONCE = 6
PAGE_SECONDS = 600
# Importing these takes longer than most pages do. Where a process can safely be copied, they are
# imported once, and each page starts from a copy.
_CAN_COPY = sys.platform == "linux"
_COMMON = [
    "anywidget",
    "matplotlib.backends.backend_agg",
    "matplotlib.figure",
    "pandas",
    "scipy.stats",
    "sympy",
    "sympy.tensor.tensor",
]


class PageRun(TypedDict):
    """A page's cells, the folder to run them in, others that they may read, and a file to write."""

    cells: list[str]
    folder: str
    watched: list[str]
    result: str


def run_job(job: PageRun, started: float) -> None:
    """Run the cells up to the first that raises an exception."""
    with Path(os.devnull).open("w") as nowhere:
        for stream in (1, 2):  # a program that a page starts must not write to the runner's output
            os.dup2(nowhere.fileno(), stream)
    Thread(target=_end_with_runner, daemon=True).start()
    os.chdir(job["folder"])
    sys.path.insert(0, job["folder"])
    shell.start()
    used, cells = inputs.watch(map(Path, job["watched"])), []
    for code in job["cells"]:
        cells.append(shell.run_cell(code) if code else [])
        if any(output["output_type"] == "error" for output in cells[-1]):
            return _write(job, {"outputs": cells})
    for output in (output for cell in cells for output in cell):
        if "image/png" in output.get("data", {}):
            shrink(output["data"])
    return _write(job, {"outputs": cells, "inputs": inputs.record(used, started)})


def _end_with_runner() -> None:
    if runner := multiprocessing.parent_process():
        runner.join()
        os._exit(1)


def _write(job: PageRun, result: dict[str, Any]) -> None:
    draft = Path(f"{job['result']}.{os.getpid()}")  # builds may run side by side
    draft.write_text(json.dumps(result), encoding="utf-8")
    draft.replace(job["result"])


def main(jobs: list[PageRun], started: float) -> None:
    """Run every job. Ending this process ends those of the pages."""
    at_once = min(os.cpu_count() or 1, MAX_AT_ONCE)
    if _CAN_COPY and len(jobs) > at_once + 1:
        shell.start()
        for name in _COMMON:
            importlib.import_module(name)
        gc.freeze()  # the copies then share this memory, and never search it for garbage
    context: Any = multiprocessing.get_context("fork" if _CAN_COPY else "spawn")
    waiting = list(enumerate(jobs))
    running: dict[BaseProcess, tuple[int, float]] = {}
    while waiting or running:
        while waiting and len(running) < at_once:
            position, job = waiting.pop(0)
            process = context.Process(target=run_job, args=(job, started))
            process.start()
            running[process] = position, time.monotonic() + PAGE_SECONDS
        wait([process.sentinel for process in running], timeout=1)
        for process, (position, deadline) in list(running.items()):
            if time.monotonic() > deadline:
                process.kill()
                process.join()
            if not process.is_alive():
                del running[process]
                print(position, process.exitcode, flush=True)


if __name__ == "__main__":
    main(**json.load(sys.stdin))
