"""Functions are graded from saved results. The sandbox is for the audit, and for what has none."""

import json

import pytest

from mahaedu.course import check
from mahaedu.course.grading import whole_class
from mahaedu.course.record import Record
from mahaedu.course.sandbox.parent import Sandbox, bubblewrap
from tests.support.course import (
    RIGHT_FUNCTION,
    Notebook,
    PageFile,
    command,
    feedback,
    fill_marks,
    graded,
    grades,
    hand_in,
    open_rows,
    roster_file,
    set_course,
)

pytestmark = pytest.mark.usefixtures("no_handouts")

HELD = ("needs review", "")
SQUARED = "def norm(z):\n    return z @ z"


@pytest.fixture
def no_sandbox(monkeypatch):
    monkeypatch.setattr(whole_class, "bubblewrap", lambda seconds: None)


def course_of(tmp_path, count):
    return set_course(tmp_path, count, "distance", "units", "norm")


def solved(course, n):
    return Notebook.of(course, f"s{n:03}").solve()


def scores(course, *options):
    return [score for _, score in graded(course, *options).values()]


def test_notebooks_and_page_files_are_graded_alike_with_nothing_run(
    tmp_path, monkeypatch, no_sandbox
):
    monkeypatch.setattr(Sandbox, "_start", None)
    course = course_of(tmp_path, 8)
    sources = [RIGHT_FUNCTION, *(SQUARED.replace("z @ z", x) for x in ("z @ z", "z[9]", "sqrt(z)"))]
    for n, source in enumerate(sources, start=1):
        hand_in(course, f"s00{n}", solved(course, n).define(source).run_functions())
        hand_in(course, "", PageFile(course, f"s00{n + 4}").solve().define(source), f"{n}.txt")
    # An IndexError is the function's own. A NameError may come of a cell that was not run.
    assert scores(course) == ["8", "5", "5", ""] * 2
    (row,) = open_rows(course)
    assert (row["id"], row["answer"].splitlines()[0][:12]) == ("s004 and 1 more", "def norm(z):")
    assert "That is the squared length." in feedback(course, "s006")


def test_results_older_than_the_function_are_not_believed(tmp_path, no_sandbox):
    course = course_of(tmp_path, 4)
    page = PageFile(course, "s003").solve()
    page.json["answers"]["3"]["a"]["source"] = SQUARED
    sent = [
        solved(course, 1).define(SQUARED),
        solved(course, 2).add(SQUARED, -2),
        page,
        solved(course, 4).define(SQUARED).run_functions().define(RIGHT_FUNCTION),
    ]
    for n, work in enumerate(sent):
        assert check(hand_in(course, "", work, f"{n}.ipynb")).findings[-1].state == "unsaved"
    assert scores(course) == [""] * 4
    assert all("edited after" in row["notes"] for row in grades(course).values())
    assert scores(course, "--trust-code") == ["5", "", "5", "8"]


def made_up(course, student, source=SQUARED):
    """A page file with any source, and the right numbers typed into its results."""
    honest, edited = (PageFile(course, student).solve() for _ in range(2))
    results = honest.json["answers"]["3"]["a"]["results"]
    edited.define(source).json["answers"]["3"]["a"]["results"] = results
    return hand_in(course, student, edited, f"{student}.json")


def test_functions_are_audited_by_default_and_once(tmp_path, monkeypatch):
    if not bubblewrap():
        pytest.skip("There is no sandbox here.")
    course = course_of(tmp_path, 3)
    hand_in(course, "s001")
    made_up(course, "s002")
    hand_in(course, "s003", PageFile(course, "s003").solve(), "s003.json")
    said = command("grade", course, tmp_path / "in")
    assert (
        "Held: s002. The grader ran the function, and it does not give its saved results." in said
    )
    assert "not run again" not in said
    made_up(course, "s002", f"{SQUARED}  # again")
    assert scores(course) == ["8", "", "8"]
    fill_marks(course, points="0")
    assert scores(course) == ["8", "5", "8"]
    hand_in(course, "s002", PageFile(course, "s002").solve(), "s002.json")
    assert scores(course) == ["8", "8", "8"]
    monkeypatch.setattr(Sandbox, "_start", None)  # What has passed is not run again.
    assert scores(course) == ["8", "8", "8"]


def test_without_a_sandbox_grade_says_so_and_a_failed_audit_is_not_forgotten(tmp_path, no_sandbox):
    course = course_of(tmp_path, 2)
    hand_in(course, "s001")
    made_up(course, "s002")
    said = command("grade", course, tmp_path / "in")
    assert "The functions of s001, s002 were marked from the results saved" in said
    assert scores(course, "--rerun", "--trust-code") == scores(course) == ["8", ""]
    made_up(course, "s002", f"{SQUARED}  # again")
    assert "Held: s002. An earlier version of the" in command("grade", course, tmp_path / "in")
    assert scores(course) == ["8", ""]


def test_the_audit_is_refused_without_a_sandbox(tmp_path, no_sandbox):
    course = course_of(tmp_path, 1)
    assert "needs a sandbox" in command("grade", course, hand_in(course, "s001"), "--rerun", code=1)


def test_a_function_with_no_saved_results_is_right_or_held_but_never_wrongly_zero(tmp_path):
    scaled = "def norm(z): return np.sqrt(z @ S @ z)"
    weighted = "def norm(z): return ws[0] * np.sqrt(z @ z)"
    cases = [
        (f"S = np.zeros((3, 3))\nnp.fill_diagonal(S, 1)\n{scaled}", "8"),
        (f"ws = [0, 1]\nws.reverse()\n{weighted}", "8"),
        (f"np.linalg.norm?\n{RIGHT_FUNCTION}", "8"),
        (f"ws = [0, 1]\nfirst = ws.pop(0)\n{weighted}", ""),
        (f"{RIGHT_FUNCTION}\ntype later[T] = new syntax", ""),
        ("def norm(z): return np.a_function_of_a_later_numpy(z)", ""),
        ("k = 2\ndef norm(z): return k * z[0]", "5"),
    ]
    course = course_of(tmp_path, len(cases))
    for n, (source, _) in enumerate(cases, start=1):
        notebook = solved(course, n).define(source)
        notebook.answer_cell(3)["outputs"] = []
        hand_in(course, f"s00{n}", notebook)
    assert scores(course, "--trust-code") == [score for _, score in cases]


def test_a_key_from_another_library_does_not_zero_code_that_calls_the_library(tmp_path):
    course = course_of(tmp_path, 2)
    calls = "def norm(z):\n    return me.Metric(4 * np.eye(3)).distance(z, [0, 0, 0])"
    hand_in(course, "s001", solved(course, 1).define(calls).run_functions())
    hand_in(course, "s002", solved(course, 2).define(SQUARED).run_functions())
    assert scores(course) == ["5", "5"]
    record = json.loads(Record.load(course).to_json())
    for question_set in record["question_sets"]:
        del question_set["library"]
    record["copies"] = record.pop("question_sets")
    (course / "record.json").write_text(json.dumps(record | {"version": 1}), "utf-8")
    assert scores(course) == ["", "5"]
    assert "defaults may differ" in grades(course)["s001"]["notes"]


def test_infinity_and_nan_survive_in_inputs_and_results(tmp_path):
    (tmp_path / "own.py").write_text(
        "import numpy as np\nfrom mahaedu.practice import ask, define\n"
        "@define('least', 'Least')\ndef least(draw):\n"
        "    def least(d):\n        return np.argmin(d), d.max()\n"
        "    part = ask.function('', least, cases=[([10, np.inf, 9],), ([1, np.nan],)])\n"
        "    assert part.answer[0][0] == 2\n"
        "    return ask.question('Find it.', part, hints=[], solution='So.')\n",
        encoding="utf-8",
    )
    plan, course = tmp_path / "plan.toml", tmp_path / "course"
    question = '[[question]]\nexercise = "least"\npoints = 1'
    plan.write_text(f'title = "Week 1"\nexercises = "own.py"\n{question}', encoding="utf-8")
    command("assign", plan, "--roster", roster_file(tmp_path, 2), "--out", course)
    for student, largest in [("s001", "d.max()"), ("s002", "np.nanmax(d)")]:
        source = f"def least(d): return [d.argmin(), {largest}]"
        hand_in(
            course, student, Notebook.of(course, student).define(source, "least").run_functions()
        )
    assert scores(course) == scores(course, "--rerun", "--trust-code") == ["1", "0"]


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"version": 3}, "a newer version of mahaedu"),
        ({"answers": {"9": {"a": {"text": "1"}}}}, "damaged"),
        ({"answers": {"1": {"z": {"text": "1"}}}}, "damaged"),
        ({"answers": {"1": {"a": {"text": 1}}}}, "damaged"),
        ({"answers": {"1": {"a": "7/3"}}}, "damaged"),
        ({"answers": []}, "damaged"),
    ],
)
def test_a_faulty_page_file_is_unreadable_and_never_blank(tmp_path, change, problem):
    course = course_of(tmp_path, 1)
    work = PageFile(course, "s001").solve()
    assert check(work.save(tmp_path / "sound.json")).ready
    work.json |= change
    assert problem in command("check", hand_in(course, "s001", work, "work.json"), code=1)
    assert graded(course) == {"s001": ("unreadable", "")}
