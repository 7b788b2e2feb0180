"""Questions that ask for a file: every way of handing one in, and whose it is taken to be."""

import json
import shutil

import pytest

from mahaedu import course as api
from mahaedu.course import files
from mahaedu.course.answers.submission import IN_OTHER_FILE
from mahaedu.course.lms import gradescope
from tests.support import exports
from tests.support.course import SAMPLES, Notebook, PageFile, add_mark, command, fates, open_rows
from tests.support.uploads import attach, encoded, notebook, png, set_project

pytestmark = pytest.mark.usefixtures("no_handouts", "no_audits")

A, B, C = b"My report", b"Another report", b"A third"
OWN = notebook("# Lab 1", ("1 + 1",))
TO_MARK = "This written answer needs a mark."


def grade(course, members):
    """Each student's result, by id, when the download holds just these files."""
    (course.parent / "in.zip").write_bytes(files.zipped(members))
    return {r.student.id: r for r in api.grade(course, course.parent / "in.zip").results}


def answer(result, number=1):
    return result.outcomes[number - 1].parts[0].answer


def names(result, number=1):
    """The files that wait for a mark as the answer to a question."""
    assert (result.status, result.score) == ("needs review", None)
    assert result.outcomes[number - 1].parts[0].held == TO_MARK
    return [file.path.rpartition("/")[2] for file in answer(result, number).enclosed]


@pytest.fixture
def course(tmp_path):
    return set_project(tmp_path)


def test_every_way_of_handing_in_ends_as_a_file_to_mark(tmp_path):
    course = set_project(tmp_path, roster="id\n" + "".join(f"s00{n}\n" for n in range(1, 9)))
    both = {"a.txt": A, "lab.ipynb": OWN}
    zipped = files.zipped({"__MACOSX/._a.txt": b"x", **both})
    results = grade(
        course,
        {
            "one.json": attach(PageFile(course, "s001"), 1, both).bytes(),
            "two.json": attach(PageFile(course, "s002"), 1, {"all.zip": zipped}).bytes(),
            "s003/answers.json": PageFile(course, "s003").bytes(),
            **{f"s003/{name}": content for name, content in both.items()},
            "work.zip": files.zipped(
                {"w.ipynb": Notebook.of(course, "s004").bytes(), "a.txt": A, "z/lab.ipynb": OWN}
            ),
            "s005.zip": zipped,
            "s006.txt": A,
            "lab 1 by s007.ipynb": OWN,
        },
    )
    assert [names(results[f"s00{n}"]) for n in range(1, 6)] == [list(both)] * 5
    assert names(results["s006"]) == ["s006.txt"]
    assert names(results["s007"]) == ["lab 1 by s007.ipynb"]
    assert (results["s008"].status, len(results)) == ("missing", 8)


@pytest.mark.parametrize(
    ("export", "prefix"),
    [
        (exports.CANVAS, "0{n}student_400{n}_77{n}_"),
        (exports.MOODLE, "Student 0{n}_5{n}_assignsubmission_file/"),
        (exports.BLACKBOARD, "Week 1_s{n}_attempt_2027-01-02-10-15-00_"),
        (exports.BRIGHTSPACE, "7100{n}-55001 - Student 0{n} - Jan 2, 2027 915 AM/"),
    ],
    ids=["canvas", "moodle", "blackboard", "brightspace"],
)
def test_a_class_with_no_answers_file_goes_by_the_course_systems_names(tmp_path, export, prefix):
    course = set_project(tmp_path, roster=export)
    sent = {1: ("review of s2.txt", A), 2: ("lab.ipynb", OWN), 3: ("data.json", b"{}")}
    results = grade(course, {prefix.format(n=n) + name: text for n, (name, text) in sent.items()})
    for n, (name, _) in sent.items():
        (found,) = names(results[f"s{n}"])
        assert found.endswith(name)


def test_a_mark_survives_renaming_and_resending_and_lapses_when_the_file_changes(course):
    grade(course, {"s001/a.txt": A})
    add_mark(course, "s001,1,7")
    attached = attach(PageFile(course, "s001"), 1, {"b.txt": A}).bytes()
    for same in (
        {"s001/a.txt": A},
        {"s001/renamed.md": A},
        {"s001/a.txt": A, "s001/copy.txt": A},
        {"s001/a.txt": A, "s001/w.ipynb": Notebook.of(course, "s001").bytes()},
        {"x.json": attached},
        {"x.json": attached, "s001.txt": A},
    ):
        assert grade(course, same)["s001"].score == 7
    for changed in ({"s001/a.txt": B}, {"s001/a.txt": A, "s001/more.txt": B}):
        assert grade(course, changed)["s001"].score is None


def test_the_latest_attempt_comes_first_and_an_earlier_one_is_kept(tmp_path):
    course = set_project(tmp_path, roster=exports.BRIGHTSPACE)
    folder = "71001-55001 - Student 01 - Jan {}, 2027 915 AM/"
    sent = {
        folder.format(2) + "w.json": attach(PageFile(course, "s1"), 1, {"a.txt": A}).bytes(),
        folder.format(3) + "lab.ipynb": OWN,
        folder.format(10) + "a.txt": B,
    }
    found = answer(grade(course, sent)["s1"]).enclosed
    assert [(file.path, file.is_earlier) for file in found] == [
        (folder.format(10) + "a.txt", False),
        (folder.format(3) + "lab.ipynb", True),
        ("a.txt", True),
    ]


def test_each_member_of_a_moodle_group_gets_its_file(tmp_path):
    course = set_project(tmp_path, roster=exports.WORKSHEET_GROUPS)
    results = grade(course, {"Team Blue_53_assignsubmission_file/a.txt": A})
    assert [names(results[f"s{n}@example.org"]) for n in (1, 2)] == [["a.txt"]] * 2
    assert results["s3@example.org"].status == "missing"
    assert "2 students, one mark" in (course / "marking.html").read_text("utf-8")


def test_two_questions_keep_their_own_files_and_share_those_sent_beside(tmp_path):
    course = set_project(tmp_path, "report", "code")
    apart = attach(attach(PageFile(course, "s001"), 1, {"a.txt": A}), 2, {"lab.ipynb": OWN})
    together = attach(PageFile(course, "s002"), 1, {"a.txt": A, "lab.ipynb": OWN})
    sent = {"x.json": apart.bytes(), "y.json": together.bytes(), "s003/a.txt": A, "s003/b.py": B}
    results = grade(course, sent)
    assert [names(results["s001"], n) for n in (1, 2)] == [["a.txt"], ["lab.ipynb"]]
    assert results["s002"].outcomes[1].parts[0].held == IN_OTHER_FILE
    assert [names(results["s003"], n) for n in (1, 2)] == [["a.txt", "b.py"]] * 2


def test_typed_blanks_are_held_beside_a_file_and_not_beside_an_attached_one(tmp_path):
    course = set_project(tmp_path, "report", "distance")
    attached = attach(PageFile(course, "s002"), 1, {"a.txt": A}).bytes()
    results = grade(course, {"s001.ipynb": OWN, "x.json": attached})
    assert [results[who].outcomes[1].points for who in ("s001", "s002")] == [None, 0]


def test_work_done_in_the_issued_notebook_is_shown_whole(course):
    work = Notebook.of(course, "s001").add("design = me.match(rows)", position=-2)
    results = grade(course, {"w.ipynb": work.bytes(), "x.json": PageFile(course, "s002").bytes()})
    assert names(results["s001"]) == ["w.ipynb"]
    assert results["s002"].score == 0


def test_empty_damaged_and_oversized_files_are_held_and_the_marker_is_told(course, monkeypatch):
    monkeypatch.setattr("mahaedu.course.grading.intake.inbox.MAX_FILE_BYTES", 1_000)
    broken = {"a.pdf": b"", "b.ipynb": OWN[:-9], "c.zip": b"PK\0", "d.pdf": b"%PDF-1.7 cut"}
    sent = {f"s001/{name}": content for name, content in broken.items()}
    results = grade(course, sent | {"s002.pdf": b"x" * 1_001, "s003.pdf": b"y" * 1_002})
    assert names(results["s001"]) == list(broken)
    assert answer(results["s002"]).work != answer(results["s003"]).work
    page = (course / "marking.html").read_text("utf-8")
    assert (page.count("is damaged"), page.count("it is empty"), page.count("larger")) == (3, 1, 2)


NAMESAKES = "id,name\n2,Ann Lee\n3,Mary Ann Lee\n4,Sam Wu\n5,Sam Wu\n20271234,Bo Ng\n"


@pytest.mark.parametrize(
    ("path", "owner"),
    [
        ("Ann Lee report.txt", "2"),
        ("Mary_Ann_Lee.txt", "3"),
        ("project 2 20271234.txt", "20271234"),
        ("4.txt", "4"),
        ("Sam Wu.txt", None),
        ("Ann Lee and Bo Ng.txt", None),
        ("report.txt", None),
    ],
)
def test_a_file_goes_only_to_the_one_student_whom_it_names(tmp_path, path, owner):
    course = set_project(tmp_path, roster=NAMESAKES)
    results = grade(course, {f"all/{path}": A, "all/5.txt": B})
    assert names(results.pop("5")) == ["5.txt"]
    if owner:
        assert names(results.pop(owner)) == [path]
    else:
        assert "nothing says who sent it" in fates(course)[f"all/{path}"]
    assert {result.status for result in results.values()} == {"missing"}


@pytest.mark.parametrize(
    "sent",
    [
        {"project 2.txt": A},
        {"2/Bo Ng.txt": A, "4.txt": B},
        {"late/2.txt": A, "late/report.txt": C, "4.txt": B},
    ],
    ids=["a short number", "two names", "a shared folder"],
)
def test_a_likely_sender_waits_for_the_instructors_word(tmp_path, sent):
    course = set_project(tmp_path, roster=NAMESAKES)
    held = grade(course, sent)["2"]
    assert (held.status, held.outcomes) == ("needs review", [])
    assert [row["question"] for row in open_rows(course) if row["id"] == "2"] == ["file"]
    add_mark(course, "2,file,1")
    assert names(grade(course, sent)["2"])


def test_a_file_of_nobodys_keeps_a_blank_from_getting_zero(course):
    results = grade(course, {"x.json": PageFile(course, "s001").bytes(), "report.txt": A})
    assert (results["s001"].status, results["s001"].score) == ("needs review", None)
    assert "report.txt" in results["s002"].notes[0]


def test_with_no_roster_files_go_by_signature_folder_or_name(tmp_path):
    course = set_project(tmp_path, "report", "distance", versions=2)
    signed = PageFile(course, "")
    signed.json["student"] = "u17"
    sent = {"w.json": signed.bytes(), "u17 report.txt": A, "u18/a.txt": B, "u18/lab.ipynb": OWN}
    results = grade(course, sent | {"u19.txt": C, "Bo Ng_57_assignsubmission_file/b.txt": B})
    assert {who: names(result) for who, result in results.items()} == {
        "u17": ["u17 report.txt"],
        "u18": ["a.txt", "lab.ipynb"],
        "u19": ["u19.txt"],
        "moodle-57": ["b.txt"],
    }
    assert "cannot tell which version" in results["u19"].outcomes[1].parts[0].shown


def test_last_weeks_notebook_alone_is_still_the_wrong_one(course, tmp_path):
    (tmp_path / "other").mkdir()
    other = Notebook.of(set_project(tmp_path / "other"), "s001").bytes()
    results = grade(course, {"s001.ipynb": other, "x.json": PageFile(course, "s002").bytes()})
    assert results["s001"].status == "wrong notebook"


def test_check_tells_what_a_file_question_still_needs(course, tmp_path):
    def said(content, name="a.json", code=0):
        (tmp_path / name).write_bytes(content)
        return " ".join(command("check", tmp_path / name, code=code).split())

    blank = PageFile(course, "s001").write("See my report.")
    blank.json["uploads"] = [1]
    assert "BLANK No file is attached" in said(blank.bytes(), code=1)
    assert "Files: a.txt." in said(attach(blank, 1, {"a.txt": A}).bytes())
    assert "a.txt: it is empty" in said(attach(blank, 1, {"a.txt": b""}).bytes(), code=1)
    issued = said(Notebook.of(course, "s001").bytes(), "a.ipynb")
    assert "SEPARATE It asks for a file" in issued
    assert "Every answer is there" not in issued
    for content, name in [(A, "a.pdf"), (OWN, "lab.ipynb")]:
        assert "hand it in as it is" in said(content, name, code=1)


def test_a_stored_answers_file_of_version_2_opens():
    found = api.check(SAMPLES / "answers-version-2.json").findings
    assert [(f.where, f.state, f.text) for f in found[1:]] == [
        ("Question 1", "ok", "Files: report.txt."),
        ("Question 2", "ok", "Words: 4."),
    ]


def on_gradescope(course, members, email="s001@example.org"):
    root = course.parent / "autograder"
    for name, content in members.items():
        files.write(root / "submission" / name, content)
    files.write(root / "submission_metadata.json", json.dumps({"users": [{"email": email}]}))
    shutil.copytree(course, root / "source")
    return gradescope.results(root)


def test_gradescopes_marker_reads_the_answer_and_is_told_where_its_files_are(tmp_path):
    course, text = set_project(tmp_path, "report", "written"), "<b>Since</b> a<b,\n*so* $S$."
    work = attach(PageFile(course, "s001"), 1, {"a.txt": A})
    work.write(text, f"data:image/png;base64,{encoded(png())}")
    _, report, written = tests = on_gradescope(course, {"w.json": work.bytes(), "b.py": B})["tests"]
    assert written["output"].startswith(f"{text}\n[Pictures: 1, inside w.json.]")
    assert "[File: a.txt, inside w.json.]" in report["output"]
    assert "[File: b.py, among the submission's files.]" in report["output"]
    assert all(test["output_format"] == "text" and "score" not in test for test in tests)


def test_gradescope_takes_a_report_alone(course):
    results = on_gradescope(course, {"report.pdf": b"%PDF-1.7"})
    assert "output" not in results
    assert "Files: report.pdf." in results["tests"][0]["output"]


def test_gradescopes_refusal_is_text_too(course):
    results = on_gradescope(course, {"a.txt": A}, email="<b>@example.org")
    assert (results["output_format"], "<b>@" in results["output"]) == ("text", True)


def test_one_wrong_notebook_does_not_stop_a_class_of_reports(course, tmp_path):
    (tmp_path / "other").mkdir()
    other = Notebook.of(set_project(tmp_path / "other"), "s001").bytes()
    grade(course, {"s001.ipynb": other, "s002/a.txt": A, "s002/b.txt": B})
    assert fates(course)["s002/b.txt"] == "Read, and held: needs review."
    with pytest.raises(ValueError, match="another assignment"):
        grade(course, {"s001.ipynb": other, "s001.png": png()})


ACCENTS = "id,name\ns1,Student Één\ns2,Learner Two\ns3,Pupil Three\n"


@pytest.mark.parametrize(
    "name", ["E\u0301e\u0301n_Student.txt", "StudentÉén.txt", "lab-één-student.txt"]
)
def test_a_name_is_known_in_the_ways_that_people_put_it_in_a_files_name(tmp_path, name):
    results = grade(set_project(tmp_path, roster=ACCENTS), {name: A, "s3.txt": B})
    assert len(names(results["s1"])) == 1


@pytest.mark.parametrize(("folder", "asked"), [("Two", "s3"), ("Learner Two", "s2")])
def test_a_title_that_names_a_classmate_does_not_give_them_the_file(tmp_path, folder, asked):
    sent = {f"{folder}/A reply to Pupil Three.txt": A, "s1.txt": B}
    results = grade(set_project(tmp_path, roster=ACCENTS), sent)
    assert [request.subject.question for request in results[asked].requests] == ["file"]


def test_sending_an_attached_file_again_does_not_make_it_late(tmp_path):
    course = set_project(tmp_path, roster=exports.CANVAS)
    attached = attach(PageFile(course, "s1"), 1, {"a.txt": A}).bytes()
    sent = {"01student_4001_1_work.json": attached, "01student_LATE_4001_2_a.txt": A}
    assert grade(course, sent)["s1"].lateness is None
    assert grade(course, sent | {"01student_LATE_4001_2_a.txt": B})["s1"].lateness
