"""Time one Python contender: ``python -m benchmarks.worker JOB CONTENDER``.

The last line printed is the answer, then the time of each run.
"""

import importlib.util
import sys
from time import perf_counter

from . import alarm_jobs, distance_jobs, group_jobs, matching_jobs

JOBS = distance_jobs.JOBS | alarm_jobs.JOBS | group_jobs.JOBS | matching_jobs.JOBS
#: A contender runs this many times, or until it has used this many seconds.
REPEATS, SECONDS = 41, 4
NOT_INSTALLED = 3


def main(job_name: str, contender_name: str) -> None:
    job, package = JOBS[job_name], contender_name.split()[0]
    if importlib.util.find_spec(package) is None:
        sys.exit(NOT_INSTALLED)
    importlib.import_module(package)
    contender = job.ours if package == "mahaedu" else job.peers[contender_name]
    data, times = job.data(), list[float]()
    while len(times) < REPEATS and sum(times) < SECONDS:
        start = perf_counter()
        answer = contender(data)
        times.append(perf_counter() - start)
    print("\n", float(answer), *times)


if __name__ == "__main__":
    main(*sys.argv[1:])
