"""Time ``mahaedu exam`` and ``mahaedu quiz``: ``python -m benchmarks.exams``.

A figure is the CPU time of the whole command, with its start-up and the browser that prints. The
peer for Canvas is text2qti, given a script that draws the same question with its answer and one
line of feedback. It runs on Linux.
"""

import importlib.util
import tempfile
from pathlib import Path

from .grading import cpu_seconds

ONE_QUESTION = 'title = "Quiz"\n[[question]]\nexercise = "rank-two-controls"\npoints = 1\n'
TEXT2QTI = r"""GROUP
pick: 1

``` {.python .run}
import numpy as np

rng = np.random.default_rng(0)
for _ in range(COUNT):
    (a, b), c = rng.integers(4, 10, 2), rng.integers(1, 4)
    x = rng.integers(1, 16, (3, 2))
    d = x[1:] - x[0]
    answer = max(np.sum(d @ np.linalg.inv([[a, c], [c, b]]) * d, axis=1))
    S = rf"\begin{{pmatrix}} {a} & {c} \\ {c} & {b} \end{{pmatrix}}"
    print(f"1.  A treated unit is at ${x[0]}$, and two controls at ${x[1]}$ and ${x[2]}$.")
    print(f"    With $S = {S}$, what is the larger $D^2$?")
    print(rf"... $D^2 = d^\top S^{{-1}} d = {answer:.4f}$.")
    print(f"=   {answer:.4f} +- 0.005\n")
```

END_GROUP
"""
# The usual number of versions or variants, and the command.
JOBS = {
    "The sample midterm, {n} papers and keys": (3, "exam midterm --versions {n} --out e"),
    "A question for Moodle, {n} variants": (
        30,
        "quiz q.toml --for moodle --variants {n} --out q.xml",
    ),
    "A question for Canvas, {n} variants": (
        30,
        "quiz q.toml --for canvas --variants {n} --out q.zip",
    ),
}


def main() -> None:
    has_peer = importlib.util.find_spec("text2qti") is not None
    print("| CPU s | mahaedu | text2qti | Ratio | Goal |\n|---|---|---|---|---|")
    for title, (usual, command) in JOBS.items():
        for n in (usual, 10 * usual):
            with tempfile.TemporaryDirectory() as name:
                folder, peer = Path(name), " | | "
                (folder / "q.toml").write_text(ONE_QUESTION, encoding="utf-8")
                ours = cpu_seconds("mahaedu", *command.format(n=n).split(), folder=folder)
                if has_peer and "canvas" in command:
                    (folder / "peer.txt").write_text(TEXT2QTI.replace("COUNT", str(n)), "utf-8")
                    theirs = cpu_seconds("text2qti", "--run-code-blocks", "peer.txt", folder=folder)
                    peer = f"{theirs:.2f} | {theirs / ours:.1f}× | 2×"
            print(f"| {title.format(n=n)} | {ours:.2f} | {peer} |", flush=True)


if __name__ == "__main__":
    main()
