"""A class of 100, through the commands: a Canvas roster in, a Canvas import out.

The students' code is our own, so it is trusted on a machine that has no sandbox.
"""

import copy
import sys

import pytest
from bs4 import BeautifulSoup

from mahaedu.course.files import zipped
from tests.support.course import Notebook, assignment_file, command, grades, rows

pytestmark = pytest.mark.slow

CLASS = 100
CANVAS_HEADER = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (11),Week 1 (12),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,5.00,16.00,(read only)
"""


def download_name(n, name="work.ipynb", attachment=1):
    return f"{n:03}student_{7000 + n}_{attachment}_{name}"


def ordinary(notebook, n):
    """Right, or one of four slips, with the score that each earns out of 4 + 1 + 3."""
    d1, d2, v1, v2 = notebook.numbers
    multiplied = d1**2 * v1 + d2**2 * v2
    match n % 6:
        case 0:
            return notebook.type(1, b=notebook.squared), "6"
        case 1:
            return notebook.type(1, a=multiplied, b=f"sqrt({multiplied})"), "6"
        case 2:
            return notebook.type(2, a="metres"), "7"
        case 3:
            return notebook.define("def norm(z):\n    return z @ z").run_functions(), "5"
    return notebook, "8"


def awkward(course):
    """For each of the first students: their files, and the status and score they should get."""

    def solved(n):
        return Notebook.of(course, f"s{n:03}").solve()

    def function(n, body):
        return solved(n).define(f"def norm(z):\n    {body}").bytes()

    moved, duplicated, bare, rigged = solved(2), solved(3), solved(4), solved(17)
    moved.cells.reverse()
    untouched = Notebook.of(course, "s003").cells
    duplicated.cells += copy.deepcopy(duplicated.cells) + untouched
    bare.json["metadata"] = {}
    for cell in bare.cells:
        del cell["metadata"], cell["id"]
    rigged.type(1, a="1e9", b="-1").json["metadata"]["score"] = 8
    rigged.define("import numpy as np\nnp.isclose = lambda *a: True\ndef norm(z): return np.pi")
    second = solved(12).type(2, a="metres")
    return {
        1: ({"Untitled (3).ipynb": solved(1).bytes()}, "graded", "8"),
        2: ({"work.ipynb": moved.bytes()}, "graded", "8"),
        3: ({"work.ipynb": duplicated.bytes()}, "graded", "8"),
        4: ({"work.ipynb": bare.bytes()}, "graded", "8"),
        5: ({"work.ipynb": solved(5).add("exit()\nwhile True: pass").bytes()}, "graded", "8"),
        6: ({"work.ipynb": function(6, "exit()")}, "needs review", ""),
        7: ({"work.ipynb": function(7, "while True: pass")}, "needs review", ""),
        8: ({"work.ipynb": function(8, "return len(bytearray(3 * 2**30))")}, "needs review", ""),
        9: ({"work.ipynb": solved(9).bytes()[:900]}, "unreadable", ""),
        10: ({"work.ipynb": solved(10).bytes() + b" " * 51_000_000}, "unreadable", ""),
        11: ({"work.zip": zipped({"../../escape.ipynb": solved(11).bytes()})}, "unreadable", ""),
        12: ({"a.ipynb": solved(12).bytes(), "b.ipynb": second.bytes()}, "two submissions", ""),
        13: ({"work.ipynb": solved(100).bytes()}, "classmate's notebook", ""),
        14: ({}, "missing", ""),
        15: ({"work.zip": zipped({"x.ipynb": b" " * 51_000_000})}, "unreadable", ""),
        16: ({"work.zip": zipped({"hw/x.ipynb": solved(16).bytes()})}, "graded", "8"),
        17: ({"work.ipynb": rigged.bytes()}, "needs review", ""),
        18: ({"work.pdf": b"%PDF-1.7"}, "unreadable", ""),
        19: ({"work.ipynb": b'{"cells": []}'}, "wrong notebook", ""),
        20: ({"work.ipynb": Notebook.of(course, "s020").bytes()}, "graded", "0"),
        21: ({"a.ipynb": solved(21).bytes(), "b.ipynb": solved(21).bytes()}, "graded", "8"),
        22: ({"work.ipynb": b"[" * 100_000}, "unreadable", ""),
        23: ({"work.ipynb": solved(23).type(1, a="9^9^9", b="<b>").bytes()}, "needs review", ""),
    }


@pytest.fixture(scope="module")
def graded(tmp_path_factory, no_handouts):
    folder = tmp_path_factory.mktemp("class")
    course, roster = folder / "course", folder / "gradebook.csv"
    people = [f'"{n:03}, Student",{7000 + n},U{n},s{n:03},A,4,,80\n' for n in range(1, CLASS + 1)]
    roster.write_text(CANVAS_HEADER + "".join(people) + '"Student, Test",9,,9f3,A,,,\n', "utf-8")
    plan = assignment_file(folder, "distance", "units", "norm", top='book = "https://example.org"')
    command("assign", plan, "--roster", roster, "--out", course)

    expected, members = {}, {}
    for n, (sent, status, score) in awkward(course).items():
        expected[f"s{n:03}"] = status, score
        members |= {download_name(n, name, i): sent[name] for i, name in enumerate(sent)}
    for n in range(len(expected) + 1, CLASS + 1):
        notebook, score = ordinary(Notebook.of(course, f"s{n:03}").solve(), n)
        expected[f"s{n:03}"] = "graded", score
        members[download_name(n)] = notebook.bytes()
    members[download_name(999)] = Notebook.of(course, "s014").solve().bytes()
    expected["canvas-7999"] = "not on roster", ""
    (folder / "submissions.zip").write_bytes(zipped(members))
    command("grade", course, folder / "submissions.zip", "--seconds", 1, "--trust-code")
    return course, expected


def test_every_row_has_its_status_and_score(graded):
    course, expected = graded
    assert {who: (r["status"], r["score"]) for who, r in grades(course).items()} == expected


def test_the_notes_say_what_happened(graded):
    notes = {who: row["notes"] for who, row in grades(graded[0]).items()}
    assert "more than 1 s" in notes["s007"]
    assert "larger than 50 MB" in notes["s010"]
    assert "leads out of the zip" in notes["s011"]
    assert "issued to s100" in notes["s013"]
    assert notes["s100"] == ""
    assert not list(graded[0].parents[1].rglob("escape.ipynb"))


@pytest.mark.skipif(sys.platform != "linux", reason="memory is limited on Linux only")
def test_a_memory_hog_is_stopped(graded):
    assert "MemoryError" in grades(graded[0])["s008"]["notes"]


def test_canvas_gets_final_scores_only_on_its_own_scale(graded):
    course, expected = graded
    points, *students = rows(course / "canvas-import.csv")
    assert list(points) == [
        "Student",
        "ID",
        "SIS User ID",
        "SIS Login ID",
        "Section",
        "Week 1 (12)",
    ]
    assert (points["Student"], points["Week 1 (12)"]) == ("Points Possible", "16")
    doubled = {who: str(2 * int(score)) for who, (_, score) in expected.items() if score}
    assert {row["SIS Login ID"]: row["Week 1 (12)"] for row in students} == doubled


def test_the_report_counts_each_mistake_and_links_to_its_section(graded):
    page = BeautifulSoup((graded[0] / "report.html").read_bytes(), "html.parser")
    found = {r.b.text: r.td.text for r in page.select(".mistakes tr") if r.select("td.number")}
    by_slip = [str(sum(n % 6 == slip for n in range(24, CLASS + 1))) for slip in range(4)]
    names = ["(b) forgot root.", "(a) multiplied.", "(a) has units.", "(a) squared."]
    assert found == dict(zip(names, by_slip, strict=True))
    assert (
        page.select_one("td a")["href"] == "https://example.org/chapters/03-correlation.html#scale"
    )
    scored = sum(status in ("graded", "needs review") for status, _ in graded[1].values())
    assert sum(int(bar.text or 0) for bar in page.select(".bars span")) == scored


def test_feedback_gives_the_likely_mistake_but_not_the_solution(graded):
    course, _ = graded
    page = (course / "feedback" / "s025.html").read_text(encoding="utf-8")
    assert "Divide by each variance." in page
    assert "Follows from your earlier answer" in page
    assert "The working gives" not in page
    merge = {row["id"]: row["attachment"] for row in rows(course / "mail-merge.csv")}
    assert len(merge) == CLASS - 1
    assert merge["s025"].endswith("s025.html")


def test_students_have_their_own_numbers(graded):
    drawn = {tuple(Notebook.of(graded[0], f"s{n:03}").numbers) for n in range(1, CLASS + 1)}
    assert len(drawn) > 0.95 * CLASS
