"""The sandbox's child: it is given code and inputs, and prints one line of JSON for each function.

It is run as a script, by ``parent.py``, and is given nothing that a student may not see.
"""

import json
import math
import os
import sys
import time
from typing import TypedDict


class _Limits(TypedDict):
    """The user to become, if any, and the most that it may use."""

    user: int | None
    seconds: int
    memory: int
    output: int
    processes: int | None


def main() -> None:
    request = json.load(sys.stdin)
    sys.path += request["path"]
    if sys.platform != "win32":
        _confine(request, len(request["jobs"]))
    from mahaedu.practice.checking.running import run

    replies = os.fdopen(os.dup(1), "w", encoding="utf-8")
    print("<ready>", file=replies, flush=True)
    for stream in (0, 1, 2):  # What the student prints goes nowhere.
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    for job in request["jobs"]:
        if sys.platform != "win32":
            _allow_seconds(request["seconds"])
        function, faults = _define(job["name"], job["statements"])
        outputs = run(function, job["cases"]) if callable(function) else []
        reply: dict[str, object] = {"outputs": outputs}
        if not outputs or (faults and all("error" in output for output in outputs)):
            reply = {"stopped": faults[0] if faults else "It is not a function."}
        print(json.dumps(reply), file=replies, flush=True)
    os._exit(0)  # Wait for no thread that the student's code has left running.


def _define(name: str, statements: list[str]) -> tuple[object, list[str]]:
    """Run each statement, as a notebook does: one that fails does not stop the next."""
    names: dict[str, object] = {"__name__": "__main__", "exit": sys.exit, "quit": sys.exit}
    names["display"] = print
    faults = []
    for statement in statements:
        try:
            exec(statement, names)
        except (Exception, SystemExit) as error:
            faults.append(f"The code that it needs raised {type(error).__name__}: {error}"[:300])
    return names.get(name), faults


def _confine(request: _Limits, jobs: int) -> None:
    import resource

    if request["user"] is not None:
        os.setgroups([])
        os.setgid(request["user"])
        os.setuid(request["user"])
    limits = {
        resource.RLIMIT_CPU: (request["seconds"] + 2) * jobs + 30,
        resource.RLIMIT_FSIZE: request["output"],
        resource.RLIMIT_CORE: 0,
    }
    if sys.platform == "linux":  # Other systems refuse the first, and count the second otherwise.
        limits[resource.RLIMIT_AS] = request["memory"]
        if request["processes"]:
            limits[resource.RLIMIT_NPROC] = request["processes"]
    for kind, limit in limits.items():
        hard = resource.getrlimit(kind)[1]
        limit = limit if hard == resource.RLIM_INFINITY else min(limit, hard)
        resource.setrlimit(kind, (limit, limit))


def _allow_seconds(seconds: int) -> None:
    import resource

    hard = resource.getrlimit(resource.RLIMIT_CPU)[1]
    soft = min(math.ceil(time.process_time()) + seconds, hard)
    resource.setrlimit(resource.RLIMIT_CPU, (soft, hard))


if __name__ == "__main__":
    main()
