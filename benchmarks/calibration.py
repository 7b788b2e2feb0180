"""Do the default intervals and alarms keep their word? Rewrites book/manual/calibration.md."""

import argparse
import importlib
from pathlib import Path

PAGE = Path(__file__).parents[1] / "book" / "manual" / "calibration.md"
HALVES = ("effects", "alarms")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks calibration", description=__doc__)
    parser.add_argument("--only", choices=HALVES, help="by default both")
    parser.add_argument("--repeats", type=float, default=1, help="a multiple of the usual number")
    parser.add_argument("--print", action="store_true", help="leave the page as it is")
    options = parser.parse_args(arguments)
    if not options.repeats > 0:
        parser.error("--repeats must be above 0")
    for half in [options.only] if options.only else HALVES:
        text = importlib.import_module(f"benchmarks.calibration_{half}").section(options.repeats)
        print(text, flush=True)
        if not options.print:
            start, end = f"<!-- {half} -->", f"<!-- /{half} -->"
            before, rest = PAGE.read_text(encoding="utf-8").split(start)
            page = f"{before}{start}\n\n{text.strip()}\n\n{end}{rest.split(end)[1]}"
            PAGE.write_text(page, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
