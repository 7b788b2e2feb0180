import pytest

from mahaedu.course.lms import gradebook
from mahaedu.course.lms.roster import Student, read_roster

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (11),Week 1 (12)
,,,,,Manual Posting,
    Points Possible,,,,,5.00,20.00
"01, Student",71,U1,s1,A,4,
"02, Student",72,U2,s2,A,5,EX
"Student, Test",79,,9f3,A,,
"""
MOODLE = """\
"First name","Last name","ID number",Institution,Department,"Email address",\
"Assignment: Week 1 (Real)","Course total (Real)","Last downloaded from this course"
Student,01,s1,,,s1@example.org,-,4.00,1700000000
Student,02,,,,s2@example.org,-,-,1700000000
"""
WORKSHEET = """\
Identifier,"Full name","Email address",Status,Grade,"Maximum Grade","Grade can be changed",\
"Last modified (submission)","Last modified (grade)"
"Participant 51","Student 01",s1@example.org,Submitted,,100.00,Yes,-,-
"Participant 52","Student 02",s2@example.org,No submission,,100.00,Yes,-,-
"""
GERMAN = """\
ID,"Vollständiger Name",E-Mail-Adresse,Status,Bewertung,Bestwertung,"Bewertung änderbar",Geändert
Teilnehmer/in51,"Student 01",s1@example.org,Abgegeben,"7,00","100,00",Ja,-
Teilnehmer/in52,"Student 02",s2@example.org,Abgegeben,"7,00","100,00",Ja,-
"""


def roster(tmp_path, text):
    path = tmp_path / "roster.csv"
    path.write_text(text, encoding="utf-8")
    return read_roster(path)


def students(tmp_path, text):
    return list(roster(tmp_path, text).students.values())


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


def test_a_wide_plain_roster_is_not_taken_for_a_worksheet(tmp_path):
    text = "id,name,year,group,credits,room\nabc1,A,2,x,7.5,r\nabc2,B,2,y,7.5,r\n"
    assert roster(tmp_path, text).system == "plain"


def test_canvas_without_its_extra_rows(tmp_path):
    expected = [Student("s1", "01, Student", "", "71"), Student("s2", "02, Student", "", "72")]
    assert students(tmp_path, CANVAS) == expected


def test_moodle_falls_back_on_the_email(tmp_path):
    assert [s.id for s in students(tmp_path, MOODLE)] == ["s1", "s2@example.org"]


@pytest.mark.parametrize("text", [WORKSHEET, GERMAN], ids=["English", "German"])
def test_a_worksheet_in_any_language(tmp_path, text):
    first = students(tmp_path, text)[0]
    assert first == Student("s1@example.org", "Student 01", "s1@example.org", "51")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,room\nStudent 01,4\n", "no column of ids"),
        ("id,name\n", "lists 0 students"),
        ("id,name\n1,A\n,B\n", "line 3, has no id"),
        ("id,name\nab1,A\nAB1,B\n", "line 3, repeats the id 'AB1' of line 2"),
        ("id,name\n1.23457E+11,A\n", "a spreadsheet has rounded"),
        ("id,name\n1,A\nTotal,\n", "line 3, holds only 'Total'"),
    ],
)
def test_a_refusal_names_the_cause(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        roster(tmp_path, text)


def test_canvas_is_filled_on_its_scale_and_an_excused_student_stays_so(tmp_path):
    filled = gradebook.fill(roster(tmp_path, CANVAS), "week 1", 8, {2: 5, 3: 8}).rows
    assert filled == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Week 1 (12)"],
        ["    Points Possible", "", "", "", "", "20"],
        ["01, Student", "71", "U1", "s1", "A", "12.5"],
    ]


def test_a_new_title_makes_a_new_canvas_column(tmp_path):
    filled = gradebook.fill(roster(tmp_path, CANVAS), "Week 2", 8, {2: 5}).rows
    assert [row[-1] for row in filled] == ["Week 2", "8", "5"]


def test_moodle_gets_only_this_assignment(tmp_path):
    assert gradebook.fill(roster(tmp_path, MOODLE), "Week 1", 8, {0: 5}).rows == [
        ["First name", "Last name", "ID number", "Email address", "Assignment: Week 1 (Real)"],
        ["Student", "01", "s1", "s1@example.org", "5"],
    ]


@pytest.mark.parametrize(("text", "grade"), [(WORKSHEET, "62.5"), (GERMAN, "62,5")])
def test_a_worksheet_is_filled_on_its_scale(tmp_path, text, grade):
    table = roster(tmp_path, text)
    header, row = gradebook.fill(table, "Week 1", 8, {0: 5}).rows
    original = table.table.rows[0]
    assert (tuple(header), row) == (table.table.header, [*original[:4], grade, *original[5:]])


def test_a_plain_roster_is_aligned_by_whichever_id_it_uses(tmp_path):
    listed = [Student("u2", "Student 02"), Student("u1", "Student 01"), Student("u3")]
    aligned, rows = gradebook.align(listed, roster(tmp_path, CANVAS))
    assert rows == {"u2": 3, "u1": 2}
    assert [student.lms_id for student in aligned] == ["72", "71", ""]


def test_ids_that_agree_by_chance_do_not_align(tmp_path):
    with pytest.raises(ValueError, match="shares no id or email"):
        gradebook.align([Student("71", "Someone Else")], roster(tmp_path, CANVAS))
