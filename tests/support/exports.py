"""Small files in the layouts that course systems export. Each lists students s1, s2 and s3."""

from mahaedu.course import lms


def _lines(header, row, end=""):
    return header + "\n" + "".join(row.format(n=n) + "\n" for n in (1, 2, 3)) + end


CANVAS = _lines(
    "Student,ID,SIS User ID,SIS Login ID,Section,Homework 1.1 (501),Homework 11 (511),Week 1 (512),"
    "Current Score\n,,,,,Manual Posting,,,\n    Points Possible,,,,,5.00,10.00,20.00,(read only)",
    '"0{n}, Student",400{n},9000{n},s{n},A,4,,,80',
    '"Student, Test",4999,,9f3,A,,,,\n',
)
CANVAS_SPLIT_NAMES = _lines(
    "LastName,FirstName,ID,SIS User ID,SIS Login ID,Section,Week 1 (512)\n"
    "    Points Possible,,,,,,20.00",
    "0{n},Student,400{n},9000{n},s{n},A,",
)
MOODLE = _lines(
    '"First name","Last name","ID number",Institution,Department,"Email address",'
    '"Assignment: Week 1 (Real)","Course total (Real)","Last downloaded from this course"',
    "Student,0{n},s{n},,,s{n}@example.org,-,40.00,1798900000",
)
MOODLE_GERMAN = _lines(
    "Vorname,Nachname,ID-Nummer,Institution,Abteilung,E-Mail-Adresse,"
    '"Aufgabe: Week 1 (Punkte)","Kurs gesamt (Punkte)","Zuletzt aus diesem Kurs geladen"',
    "Student,0{n},s{n},,,s{n}@example.org,-,-,1798900000",
)
WORKSHEET = _lines(
    'Identifier,"Full name","Email address",Status,Grade,"Maximum grade","Grade can be changed",'
    '"Last modified (submission)","Last modified (grade)","Feedback comments"',
    '"Participant 5{n}","Student 0{n}",s{n}@example.org,Submitted,7.00,20.00,Yes,-,'
    '"Saturday, 2 January 2027, 10:15 AM","Well done"',
)
WORKSHEET_GERMAN = _lines(
    'ID,"Vollständiger Name",E-Mail-Adresse,Status,Bewertung,Bestwertung,"Bewertung änderbar",'
    '"Zuletzt geändert (Abgabe)","Zuletzt geändert (Bewertung)","Feedback als Kommentar"',
    'Teilnehmer/in5{n},"Student 0{n}",s{n}@example.org,Abgegeben,"7,0","20,0",Ja,'
    '"Samstag, 2. Januar 2027, 09:15",-,Gut',
)
WORKSHEET_ANONYMOUS = _lines(
    'Identifier,Status,Grade,"Maximum grade","Grade can be changed","Last modified (submission)",'
    '"Last modified (grade)"',
    '"Participant 5{n}",Submitted,,20.00,Yes,-,-',
)
WORKSHEET_GROUPS = (
    WORKSHEET.replace("Status,", "Status,Group,")
    .replace("Submitted,", "Submitted,Team Blue,", 2)
    .replace("Submitted,7", "Submitted,Team Red,7")
)
BLACKBOARD = _lines(
    '"Last Name","First Name","Username","Student ID","Last Access","Availability",'
    '"Total [Total Pts: up to 20 Score] |654320","Week 1 [Total Pts: 20 Score] |654321"',
    '"0{n}","Student","s{n}","","2027-01-02 10:15:00","Yes","",""',
)
BRIGHTSPACE = _lines(
    "OrgDefinedId,Username,Last Name,First Name,Email,"
    "Week 1 Points Grade <Numeric MaxPoints:20 Weight:5>,End-of-Line Indicator",
    "#9000{n},#s{n},0{n},Student,s{n}@example.org,,#",
)

CLASS = [lms.Student(f"s{n}", f"Student 0{n}", f"s{n}@example.org") for n in (1, 2, 3)]


def saved(folder, text, name="export.csv"):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def export_of(folder, text):
    return lms.read_export(saved(folder, text))
