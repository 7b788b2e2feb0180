"""Class lists, as people type them, systems export them and spreadsheets save them."""

import csv
import io

import openpyxl
import pytest

from mahaedu.course import lms
from mahaedu.course.lms import Student
from tests.support import exports
from tests.support.exports import export_of, saved

SYSTEMS = {
    "CANVAS": "canvas",
    "CANVAS_SPLIT_NAMES": "canvas",
    "MOODLE": "moodle",
    "MOODLE_GERMAN": "moodle",
    "WORKSHEET": "worksheet",
    "WORKSHEET_GERMAN": "worksheet",
    "BLACKBOARD": "blackboard",
    "BRIGHTSPACE": "brightspace",
}


def students(tmp_path, text):
    return list(lms.read_roster(saved(tmp_path, text)).students.values())


@pytest.mark.parametrize(
    "text",
    [
        "id,name,email\n007,Student 01,s1@example.org\n",
        "Class list;2026\n\nE-Mail;Student ID;Full Name\ns1@example.org; 007 ;Student  01\n;;\n",
        "Surname,First name,Student number,Contact\n01,Student,007,s1@example.org\n",
        "id,name,email\n007.0,Student 01,s1@example.org\n",
        "id,name,email\nid,name,email\n007,Student 01,s1@example.org\n",
    ],
)
def test_a_plain_roster_however_it_is_typed(tmp_path, text):
    assert students(tmp_path, text) == [Student("007", "Student 01", "s1@example.org")]


@pytest.mark.parametrize("name", SYSTEMS)
def test_an_export_is_recognised_and_its_students_found(tmp_path, name):
    roster = lms.read_roster(saved(tmp_path, getattr(exports, name)))
    assert roster.system == SYSTEMS[name]
    end = "@example.org" if roster.system == "worksheet" else ""
    assert [s.id for s in roster.students.values()] == [f"s{n}{end}" for n in (1, 2, 3)]
    assert {*roster.students[max(roster.students)].name.replace(",", "").split()} == {
        "Student",
        "03",
    }


def resaved(path, text, way):
    rows = list(csv.reader(io.StringIO(text)))
    if way == "xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append([int(c) if c.isdigit() and c[0] != "0" else c or None for c in row])
        book.save(path.with_suffix(".xlsx"))
        return path.with_suffix(".xlsx")
    encoding, separator = way
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)
    return path


@pytest.mark.parametrize(
    "way", [("cp1252", ","), ("cp1252", ";"), ("utf-16", "\t"), "xlsx"], ids=str
)
@pytest.mark.parametrize("name", SYSTEMS)
def test_each_way_that_excel_saves_gives_the_same_class_and_import(tmp_path, name, way):
    text = getattr(exports, name).replace("Student 0", "Étudiant 0").replace(",Student,", ",Élève,")

    def outcome(export):
        graded = [lms.Graded(student, 5) for student in export.students.values()]
        return export.system, graded, lms.to_upload(export, "Week 1", 8, graded).files

    clean, other = (
        export_of(tmp_path, text),
        lms.read_roster(resaved(tmp_path / "x.csv", text, way)),
    )
    assert outcome(other) == outcome(clean)
    (tmp_path / "kept.csv").write_bytes(other.to_csv())
    assert outcome(lms.read_export(tmp_path / "kept.csv")) == outcome(clean)


@pytest.mark.parametrize(
    "text",
    [
        "id,name,year,group,credits,room\nstudent1,A,2,x,7.5,r\nstudent2,B,2,y,7.5,r\n",
        "id,name,email,Quiz: one (10%)\ns1,A,s1@example.org,7\n",
        "id,name (in full),email\n2027000001,A,s1@example.org\n",
        "id,name,section\ns1,A,B\n",
    ],
)
def test_a_wide_plain_roster_is_not_taken_for_an_export(tmp_path, text):
    assert lms.read_roster(saved(tmp_path, text)).system == "plain"


def test_moodle_falls_back_on_the_email(tmp_path):
    found = students(tmp_path, exports.MOODLE.replace(",s2,", ",,"))
    assert [student.id for student in found] == ["s1", "s2@example.org", "s3"]


def test_a_bare_list_of_emails_keeps_its_first_student(tmp_path):
    found = students(tmp_path, "s1@example.org\ns2@example.org\n")
    assert [student.id for student in found] == ["s1@example.org", "s2@example.org"]


def test_gradescopes_roster_lists_staff_and_may_lack_an_id(tmp_path):
    text = (
        "First Name,Last Name,SID,Email,Role\nTeacher,01,,t1@example.org,Instructor\n"
        "Teacher,02,7,t2@example.org,TA\nStudent,01,90001,s1@example.org,Student\n"
        "Student,02,,s2@example.org,Student\n"
    )
    assert [student.id for student in students(tmp_path, text)] == ["90001", "s2@example.org"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,room\nStudent 01,4\n", "no column of ids"),
        ("id,name\n", "lists 0 students"),
        ("id,name\n1,A\n,B\n", "line 3, has no id"),
        ("id,name\nab1,A\nAB1,B\n", "line 3, repeats the id 'AB1' of line 2"),
        ("id,name\n1.23457E+11,A\n", "a spreadsheet has rounded"),
        (exports.CANVAS.replace("4001", "1.2E+14"), "a spreadsheet has rounded"),
        ("id,name\n1,A\nTotal,\n", "line 3, holds only 'Total'"),
        ("s1,Student 01,s1@example.org\ns2,Student 02,s2@example.org\n", "has no header"),
        (exports.WORKSHEET_ANONYMOUS, "is anonymous.*--export"),
    ],
)
def test_a_refusal_names_the_cause(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        students(tmp_path, text)


def test_a_plain_list_is_no_export(tmp_path):
    with pytest.raises(ValueError, match="not a gradebook"):
        export_of(tmp_path, "id,name\ns1,Student 01\n")


def test_a_plain_roster_is_aligned_by_whichever_id_it_uses(tmp_path):
    listed = [Student("90002", "Student 02"), Student("90001", "Student 01"), Student("90009")]
    aligned = lms.align(listed, export_of(tmp_path, exports.CANVAS))
    assert [student.lms_id for student in aligned] == ["4002", "4001", ""]


def test_ids_that_agree_by_chance_do_not_align(tmp_path):
    with pytest.raises(ValueError, match="shares no id or email"):
        lms.align([Student("4001", "Someone Else")], export_of(tmp_path, exports.CANVAS))
