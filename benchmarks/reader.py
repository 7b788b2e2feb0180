"""What a reader waits for: starting up, checking an answer, a widget's frame, and the build."""

import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter

from playwright.sync_api import sync_playwright

import mahaedu as me
from mahaedu.printing import find_browser

COMMAND = "from mahaedu.cli import app; app()"
#: Record how long the script and the layout of each frame take.
FRAMES = """() => {
  const times = [], request = window.requestAnimationFrame;
  window.requestAnimationFrame = (paint) => request((now) => {
    const start = performance.now();
    paint(now);
    document.body.getBoundingClientRect();
    times.push(performance.now() - start);
  });
  window.times = times;
}"""


def seconds(job: Callable[[], object], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        start = perf_counter()
        job()
        times.append(perf_counter() - start)
    return statistics.median(times)


def python(*words: str, **environment: str) -> Callable[[], object]:
    command = [sys.executable, "-c", *words]
    return partial(
        subprocess.run, command, check=True, capture_output=True, env=os.environ | environment
    )


def checks() -> dict[str, float]:
    """Seconds to check each exercise's right answer."""
    questions = {name: me.exercise(name, seed=1) for name in me.catalog().index}
    return {name: seconds(partial(q.check, q.answer), 3) for name, q in questions.items()}


def frames(folder: Path) -> dict[str, float]:
    """The median seconds that each widget takes over a frame while it is worked by keyboard."""
    found = {}
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=find_browser()) as browser,
    ):
        for name in me.widgets.__all__:
            path = folder / f"{name}.html"
            html = getattr(me.widgets, name)()._repr_mimebundle_()[0]["text/html"]
            path.write_text(f'<!doctype html><meta charset="utf-8">{html}', encoding="utf-8")
            page = browser.new_page()
            page.goto(path.as_uri())
            page.locator("[data-handle], input[type=range]").first.focus()
            page.evaluate(FRAMES)
            for key in ["ArrowRight", "ArrowLeft"] * 10:
                page.keyboard.press(key)
                page.wait_for_timeout(30)
            found[name] = statistics.median(page.evaluate("times")) / 1000
            page.close()
    return found


def spread(times: dict[str, float]) -> str:
    slowest = max(times, key=times.__getitem__)
    return (
        f"median {statistics.median(times.values()) * 1000:.2g} ms; "
        f"slowest {times[slowest] * 1000:.2g} ms (`{slowest}`)"
    )


def main() -> None:
    print("| Wait | Measured | Goal |\n|---|---|---|")
    baseline = f"{seconds(python('import numpy, pandas'), 7):.2f} s (importing NumPy and pandas)"
    print(f"| `import mahaedu` | {seconds(python('import mahaedu'), 7):.2f} s | {baseline} |")
    print(f"| `mahaedu --help` | {seconds(python(COMMAND, '--help'), 7):.2f} s | the same |")
    print(f"| Checking an answer | {spread(checks())} | 50 ms |")
    with tempfile.TemporaryDirectory() as folder:
        print(f"| A widget's frame | {spread(frames(Path(folder)))} | 16.7 ms |")
        build = python(COMMAND, "book", "--out", f"{folder}/site", MAHAEDU_CACHE=f"{folder}/cache")
        print(f"| The first build of the book | {seconds(build):.0f} s | 180 s |")
        print(f"| Building again, nothing changed | {seconds(build):.1f} s | |")


if __name__ == "__main__":
    main()
