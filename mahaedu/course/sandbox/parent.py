"""Run a student's functions in a child process that never holds the key.

Inputs go in and plain values come out; the caller compares them. Under bubblewrap the child sees
Python and its libraries, read-only, and nothing else: no network, no course folder, no other
submission. ``child.py`` is the other end.
"""

import contextlib
import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.util import cache_from_source
from pathlib import Path
from typing import IO, TypedDict

import mahaedu

DEFAULT_SECONDS = 10
MAX_MEMORY_BYTES = 2 * 2**30
MAX_OUTPUT_BYTES = 10_000_000
MAX_PROCESSES = 16

_PACKAGE = Path(mahaedu.__file__).resolve().parent
_CHILD = Path(__file__).with_name("child.py")
_LIBRARIES = [p for p in sys.path if Path(p).name in ("site-packages", "dist-packages")]
_THREADS = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
# Ids that no account has, one for each child, so that children share no limit and no rights.
_USERS = itertools.cycle(range(61_200, 65_200))

#: {"outputs": a result for each case} or {"stopped": why}.
Reply = dict[str, object]


class Job(TypedDict):
    """The statements that define the function ``name``, and the cases to call it on."""

    name: str
    statements: Sequence[str]
    cases: list[list[object]]


class SandboxError(RuntimeError):
    """The child could not be started. This is never the student's fault."""


@dataclass(frozen=True)
class Sandbox:
    """A way to start the child.

    Attributes
    ----------
    wrapper : tuple of str
        The bubblewrap command, or nothing.
    unprivileged : bool
        Whether the child, started by root, becomes a user who owns nothing.
    seconds : int
        CPU seconds for each function.
    """

    wrapper: tuple[str, ...] = ()
    unprivileged: bool = False
    seconds: int = DEFAULT_SECONDS

    def run(self, jobs: Sequence[Job]) -> list[Reply]:
        """A reply to each job.

        A job that brings the child down fails alone: the rest get a new child.
        """
        replies: list[Reply] = []
        while len(replies) < len(jobs):
            replies += self._start(jobs[len(replies) :])
        return replies

    def works(self) -> bool:
        """Whether a child starts here and can import what students will."""
        try:
            self._start([])
        except SandboxError:
            return False
        return True

    def _start(self, jobs: Sequence[Job]) -> list[Reply]:
        request = {
            "path": [str(_PACKAGE.parent), *_LIBRARIES],
            "user": next(_USERS) if self.unprivileged else None,
            "seconds": self.seconds,
            "memory": MAX_MEMORY_BYTES,
            "output": MAX_OUTPUT_BYTES,
            # Processes are counted by user, so the limit needs a user or namespace of its own.
            "processes": MAX_PROCESSES if self.wrapper or self.unprivileged else None,
            "jobs": jobs,
        }
        with (
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as empty,
            tempfile.TemporaryFile() as given,
            tempfile.TemporaryFile() as taken,
        ):
            given.write(json.dumps(request).encode())
            given.seek(0)
            with self._child(empty, given, taken) as child:
                try:
                    # The CPU limit comes first. This one is for code that sleeps or waits.
                    code = child.wait(timeout=10 + 3 * self.seconds)
                except subprocess.TimeoutExpired:
                    code = None
            taken.seek(0)
            output = taken.read(MAX_OUTPUT_BYTES)
        before, ready, after = output.partition(b"<ready>")
        if not ready:
            raise SandboxError(f"Python did not start: {before[-300:].decode(errors='replace')}")
        replies = list(itertools.islice(_replies(after.lstrip()), len(jobs)))
        if jobs and not replies:
            replies.append({"stopped": self._why(code, len(output))})
        return replies

    @contextlib.contextmanager
    def _child(
        self, folder: str, given: IO[bytes], taken: IO[bytes]
    ) -> Iterator[subprocess.Popen[bytes]]:
        python = str(Path(sys.executable).resolve())
        needed = {name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ}
        try:
            child = subprocess.Popen(
                [*self.wrapper, python, "-I", "-S", "-B", str(_CHILD)],
                stdin=given,
                stdout=taken,
                stderr=taken,
                cwd=folder,
                env=_THREADS | needed,
                start_new_session=True,
            )
        except OSError as error:
            raise SandboxError(f"Python did not start: {error}") from error
        try:
            yield child
        finally:
            if sys.platform != "win32":
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(child.pid, signal.SIGKILL)
            child.kill()
            child.wait()

    def _why(self, code: int | None, output_bytes: int) -> str:
        # bubblewrap reports death by a signal as a shell does.
        out_of_time = getattr(signal, "SIGXCPU", 0)
        if code is None or (out_of_time and code in (-out_of_time, 128 + out_of_time)):
            return f"It ran for more than {self.seconds} s. Look for an endless loop."
        if output_bytes >= MAX_OUTPUT_BYTES:
            return f"It returned more than {MAX_OUTPUT_BYTES // 10**6} MB."
        return "It stopped Python before it had returned."


def _replies(output: bytes) -> Iterator[Reply]:
    """The whole lines at the start of the output. The student's code could have written any."""
    for line in output.split(b"\n")[:-1]:
        try:
            reply = json.loads(line)
        except (ValueError, RecursionError):
            return
        if not isinstance(reply, dict) or set(reply) not in ({"outputs"}, {"stopped"}):
            return
        yield reply


def bubblewrap(*, seconds: int = DEFAULT_SECONDS) -> Sandbox | None:
    """A bubblewrap sandbox that works on this machine, if there is one."""
    program = shutil.which("bwrap")
    if program is None:
        return None
    candidates = [
        Sandbox((program, "--unshare-all", "--cap-drop", "ALL", *_view()), False, seconds)
    ]
    if os.geteuid() == 0:
        # The limit on processes does not bind root, so root's child keeps the right to change user.
        apart = ["--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts"]
        rights = ["--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
        candidates.insert(0, Sandbox((program, *apart, *rights, *_view()), True, seconds))
    return next((sandbox for sandbox in candidates if sandbox.works()), None)


def compile_libraries() -> None:
    """Import once what students' code is likely to, if that has never been done.

    Some installers leave compiling until the first import. A child cannot save what it compiles,
    so it would pay for that out of every student's time.
    """
    names = ["pandas", "scipy.stats", "sympy", "mahaedu.geometry.metric", "mahaedu.matching.study"]
    for name in names:
        for folder in (str(_PACKAGE.parent), *_LIBRARIES):
            stem = Path(folder, *name.split("."))
            sources = filter(Path.exists, (stem / "__init__.py", stem.with_suffix(".py")))
            if not all(Path(cache_from_source(str(source))).exists() for source in sources):
                subprocess.run([sys.executable, "-I", "-c", f"import {name}"], capture_output=True)


def _view() -> list[str]:
    """The options that give the child its small, read-only file system."""
    system = ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache", "/etc/alternatives"]
    python = [Path(sys.executable).resolve(), *Path(sys.base_prefix).glob("lib*")]
    options = ["--die-with-parent", "--new-session", "--dev", "/dev", "--proc", "/proc"]
    for path in map(str, [*system, *python, *_LIBRARIES, _PACKAGE]):
        options += ["--dir", str(Path(path).parent), "--ro-bind-try", path, path]
    # An installed package carries the bank and the chapters, and with them the solutions.
    for path in map(str, filter(Path.is_dir, (_PACKAGE / "_exercises", _PACKAGE / "_book"))):
        options += ["--tmpfs", path, "--remount-ro", path]
    return [*options, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/"]
