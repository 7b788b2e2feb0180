"""Time MCD and the stream with each value in `mahaedu.covariance.thresholds` moved down and up."""

import time
from collections.abc import Callable
from functools import partial
from unittest.mock import patch

import numpy as np

import mahaedu as me
from mahaedu.covariance import thresholds

from .job import correlated


def mcd(rows: np.ndarray) -> None:
    me.covariance.mcd(rows)


def stream(rows: np.ndarray, pieces: int = 1) -> None:
    detector = me.StreamDetector(window=200, cutoff="calibrated")
    for piece in np.array_split(rows, pieces):
        detector.run(piece)


#: For each threshold, the jobs that it affects, each with its rows and columns.
CASES: dict[str, list[tuple[Callable[[np.ndarray], None], int, int]]] = {
    "PLAIN_MCD_CELLS": [(mcd, 200, 2), (mcd, 200, 5)],
    "ENUMERATED_CELLS": [(mcd, 16, 2), (mcd, 18, 2)],
    "MCD_TABLE_CELLS": [(mcd, 30_000, 10)],
    "PLAIN_STREAM_ROWS": [(partial(stream, pieces=n), 2000, 5) for n in (200, 50)],
    "BATCH_COLUMNS": [(stream, 3000, 16), (stream, 3000, 40)],
    "BATCH_CELLS": [(stream, 20_000, 10)],
}


def milliseconds(job: Callable[[], None]) -> float:
    """The least CPU time of three runs."""
    times = []
    for _ in range(3):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return 1000 * min(times)


def main() -> None:
    print("| Threshold | Rows × columns | A quarter, ms | As set, ms | Four times, ms |")
    print("|---" * 5 + "|")
    for name, cases in CASES.items():
        value = getattr(thresholds, name)
        for job, n, p in cases:
            cells, rows = [], correlated(n, p).to_numpy()
            for tried in (value // 4, value, 4 * value):
                with patch.object(thresholds, name, tried):
                    cells.append(f"{milliseconds(partial(job, rows)):.1f}")
            print(f"| `{name}` = {value:,} | {n:,} × {p} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
