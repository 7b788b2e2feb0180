"""Time ``mahaedu term`` from a cold start: ``python -m benchmarks.term``.

The term is 14 of the book's ready assignments, set by `assign` and graded by `grade`, for simulated
students. Building it takes minutes, so ``--keep DIR`` saves it for the next run. It runs on Linux.
With ``--rules`` it counts instead how often the report's rules are right about those students.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from unittest import mock

from mahaedu import course
from mahaedu.course.assigning import class_page
from mahaedu.course.record import Record
from tests.support.term import Learner, hand_in, learners, rule_errors

READY = [f"chapter{n}" for n in (1, 2, 3, 4, 5, 6, 7, 8, 10, 14, 15, 18)] + ["part1", "part2"]


def build(root: Path, students: list[Learner]) -> list[Path]:
    """The graded folders. The class page is not read by `term`, so it is left empty."""
    rows = "".join(f"{s.id},Student {s.id[1:]},{s.id}@example.org\n" for s in students)
    root.mkdir(parents=True, exist_ok=True)
    (root / "roster.csv").write_text(f"id,name,email\n{rows}", encoding="utf-8")
    (root / "course.toml").write_text('book = "https://example.edu/course"', encoding="utf-8")
    folders = [root / f"week{week}" for week in range(1, len(READY) + 1)]
    for week, (name, folder) in enumerate(zip(READY, folders, strict=True)):
        if (folder / "report.html").exists():
            continue
        with mock.patch.object(class_page, "page", return_value=class_page.ClassPage("")):
            course.assign(name, folder, roster=root / "roster.csv")
        with tempfile.TemporaryDirectory() as inbox:
            hand_in(Record.load(folder), students, week, Path(inbox), random.Random(week))
            course.grade(folder, inbox, rerun=False)
        for bulky in ("release", "feedback"):
            shutil.rmtree(folder / bulky)
        print(f"Graded {folder.name}", file=sys.stderr)
    return folders


def measure(folders: list[Path], out: Path) -> dict[str, float]:
    """The whole command, in a new process."""
    command = [str(Path(sys.executable).with_name("mahaedu")), "term", *folders, "--out", out]
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise SystemExit("mahaedu term failed.")
    return {
        "seconds": round(time.perf_counter() - start, 2),
        "CPU seconds": round(usage.ru_utime + usage.ru_stime, 2),
        "peak MB": round(usage.ru_maxrss / 1024),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=1000)
    parser.add_argument("--keep", type=Path, metavar="DIR")
    parser.add_argument("--rules", action="store_true")
    options = parser.parse_args()
    students = learners(options.students, len(READY), random.Random(0))
    with tempfile.TemporaryDirectory() as scratch:
        root = (options.keep or Path(scratch)) / f"class-of-{options.students}"
        # A child starts with its parent's peak memory, so another process builds the term.
        with ProcessPoolExecutor(1) as builder:
            folders = builder.submit(build, root, students).result()
        if options.rules:
            for name, (count, total) in rule_errors(folders, students).items():
                print(f"{name}: {count} of {total} ({count / max(total, 1):.1%})")
        else:
            for run in range(3):
                print(json.dumps(measure(folders, Path(scratch) / f"term{run}")))


if __name__ == "__main__":
    main()
