"""The one table of typed answers that both Python and the page must read alike."""

import json
import re
from pathlib import Path

from hypothesis import strategies as st

from mahaedu.practice import Part
from mahaedu.practice.checking.messages import MESSAGES

DATA = Path(__file__).parents[1] / "practice" / "data"
_TABLE = json.loads((DATA / "typed_answers.json").read_text(encoding="utf-8"))
FORMS = {name: Part(answer=None, **{"prompt": ""} | form) for name, form in _TABLE["forms"].items()}
CASES = _TABLE["cases"]

#: A key, and an answer that is wrong as it is read but right in its other meaning.
TWO_MEANINGS = [
    ("13", "16 - log(1000)"),
    ("1.25", "2·5/2"),
    ("0.25", "1/2sqrt(4)"),
    ("7/3", "7/3(2.33)"),
    ("5", "5%"),
    ("28800", "28.800"),
    ("sqrt(7/3)", "(7/3)^1/2"),
    ("sqrt(7/3)", "√7/3"),
    ("exp(-1.25)", "e^-2.5/2"),
    ("0.00025", "2.5 e-4"),
    ("0.00025", "2.5e^-4"),
    ("7/3", "D^2 = 7/3 = 2.3"),
    ("7/3", "D^2 = 2.33 so D = 1.53"),
    ("7/3", "D^2=7/3 => D=1.53"),
    ("5.55e-17", "0"),
]

PIECES = [*"0123456789.,,;;  \n+--*/^(())[]%=√²ρabe", "sqrt", "rho", "pi", "ln", "C1", "1e3", "000"]
PIECES += [*"·½<>$_", "log", "z1=", "z2=", "GB", "line"]
near_answers = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


def assert_as_tabled(case, status, message):
    if "read" in case:
        assert (status, message) == ("read", f"Read as {case['read']}."), case
    elif "blank" in case:
        assert status == "blank", case
    else:
        assert status == "unreadable", case
        pattern = ".+".join(map(re.escape, re.split(r"\{\w+\}", MESSAGES[case["unreadable"]])))
        assert re.search(pattern, message), (case, message)
