"""A whole term, played with the instructor guide's own commands and rows.

Every score is also counted here, from what each student is made to answer, with exact fractions.
"""

import io
import json
import random
import re
import shlex
from fractions import Fraction
from pathlib import Path

import pytest
from PIL import Image, ImageDraw

from mahaedu.course import files
from mahaedu.course.answers.page_file import blank_file
from mahaedu.course.answers.results import saved_source
from mahaedu.course.record import Record
from mahaedu.practice.page.functions import starting_code
from tests.support.course import add_mark, command, grades, rows
from tests.support.manual import blocks, page
from tests.support.marking import save
from tests.support.paper import fill_sheet

CLASS = [f"s{n:03}" for n in range(1, 13)]
TITLES = {
    "week1": ("Chapter 1", 20),
    "week2": ("Chapter 2", 20),
    "week3": ("Chapter 3", 20),
    "midterm": ("Midterm", 50),
    "project": ("Project", 100),
}
GUIDE = "".join(blocks("instructor-guide", "bash")).splitlines()


def run(start, week=1):
    """Run the guide's one command that starts so, for this week in place of the first."""
    (line,) = [line for line in GUIDE if line.startswith(f"mahaedu {start}")]
    return command(*shlex.split(re.sub("(week|chapter)1", rf"\g<1>{week}", line))[1:])


def add_row(folder, row):
    assert f"`{row}`" in page("instructor-guide")
    add_mark(Path(folder), row)


def canvas_export():
    titles, points = zip(*TITLES.values(), strict=True)
    identity = ["Student", "ID", "SIS Login ID", "Section"]
    table = [
        [*identity, *(f"{title} ({500 + n})" for n, title in enumerate(titles))],
        ["    Points Possible", "", "", "", *map(str, points)],
        *([f"{s[2:]}, Student", f"4{s[1:]}", s, "A", *[""] * len(titles)] for s in CLASS),
    ]
    return files.csv_file(table)


def in_download(student, name, late=False):
    return f"{student[2:]}student_{'LATE_' * late}4{student[1:]}_9{student[1:]}_{name}"


def attempt(question, points, chance):
    """What a student gives for each part, and the points that this deserves."""
    given, earned = {}, Fraction(0)
    weights = sum(Fraction(part.weight) for part in question.parts.values())
    for letter, part in question.parts.items():
        if chance.random() < 0.7:
            given[letter] = part.source or part.answer
            earned += Fraction(points) * Fraction(part.weight) / weights
        elif part.mistakes and not (part.follow or part.source):  # So it cannot follow from a slip.
            given[letter] = part.mistakes[0].answer
    return given, earned


def homework(folder, chance, late=(), absent=()):
    """Write the week's download, and return each student's points for each question."""
    record, download, counted = Record.load(Path(folder)), {}, {}
    for each in (each for each in record.question_sets if each.student not in absent):
        work = blank_file(record.title, each.code, each.student, each.questions())
        counted[each.student] = []
        for number, question in enumerate(each.questions(), start=1):
            given, earned = attempt(question, record.items[number - 1].points, chance)
            counted[each.student].append(earned)
            for letter, text in given.items():
                part, answer = question.parts[letter], {"text": text}
                if part.source:
                    source = starting_code(part).replace(part.starter, text)
                    answer = saved_source(source, part.name, part.cases)
                work["answers"].setdefault(str(number), {})[letter] = answer
        name = in_download(each.student, "work.json", each.student in late)
        download[name] = json.dumps(work).encode()
    Path("submissions.zip").write_bytes(files.zipped(download))
    return counted


def totals(counted):
    return {student: sum(points) for student, points in counted.items()}


def week_with_late_work(chance):
    """Three are late. One of them had an extension, and another then wins an appeal."""
    run("assign chapter1")
    counted = homework("week1", chance, late={"s002", "s003", "s005"}, absent={"s004"})
    run("grade week1")
    held = [who for who, row in grades(Path("week1")).items() if row["status"] == "needs review"]
    assert held == ["s002", "s003", "s005"]
    for row in ("*,late,-10%", "s002,late,0", "s004,total,EX"):
        add_row("week1", row)
    run("grade week1")
    before = Fraction(grades(Path("week1"))["s003"]["score"])
    assert before == round(sum(counted["s003"]) * Fraction(9, 10), 2)
    assert counted["s003"][0] < 3
    add_row("week1", "s003,1,3")
    counted["s003"][0] = 3
    run("grade week1")
    scores = totals(counted)
    return scores | {s: scores[s] * Fraction(9, 10) for s in ("s003", "s005")} | {"s004": "excused"}


def ordinary_week(week, chance):
    run("assign chapter1", week)
    counted = homework(f"week{week}", chance, absent={"s012"})
    run("grade week1", week)
    return totals(counted) | {"s012": "missing"}


def midterm(chance):
    """The marker types answers, except for points in the first question and under the rubric."""
    run("exam")
    assert len(list(Path("midterm/papers").iterdir())) == 3
    record, typed, scores = Record.load(Path("midterm")), {}, {"s012": "missing"}
    for place, student in enumerate(CLASS[:-1]):
        cells, score = {"version": place % 3 + 1}, 0
        asked = zip(record.items, record.question_sets[place % 3].questions(), strict=True)
        for number, (item, question) in enumerate(asked, start=1):
            for letter, criterion in zip("abcdef", item.rubric, strict=False):
                cells[f"{number}{letter} points"] = points = chance.choice(criterion.levels).points
                score += points
            given, earned = attempt(question, item.points, chance) if question else ({}, 0)
            for letter in question.parts if question else ():
                label = f"{number}{letter * (len(question.parts) > 1)}"
                if number == 1:
                    cells[f"{label} points"] = 0.5
                    score += Fraction(1, 2)
                else:
                    cells[f"{label} answer"] = given.get(letter, "-")
            score += earned * (number > 1)
        typed[student], scores[student] = cells, score
    fill_sheet(Path("midterm/answers.xlsx"), typed)
    run("grade midterm")
    assert "Version 3" in Path("midterm/report.html").read_text("utf-8")
    return scores


def report_of(student):
    sheet, content = Image.new("RGB", (400, 300), "white"), io.BytesIO()
    ImageDraw.Draw(sheet).text((20, 20), f"The report of {student}", fill="black")
    sheet.save(content, "PDF")
    return content.getvalue()


def project(chance, open_page):
    """Everyone but s012 hands in a PDF alone, and two markers each take half."""
    run("assign project")
    download = {in_download(student, "report.pdf"): report_of(student) for student in CLASS[:-1]}
    Path("reports.zip").write_bytes(files.zipped(download))
    run("grade project")
    (item,), scores, shares = Record.load(Path("project")).items, {"s012": "missing"}, []
    for part in (1, 2):
        marking = open_page(Path("project/marking.html").resolve().as_uri())
        marking.get_by_label("Your name").fill(f"Marker {part}")
        marking.get_by_label("Parts in all").fill("2")
        marking.get_by_label("My share").fill(str(part))
        marking.get_by_role("button", name="Question 1").click()
        shares.append(marking.locator("article").count())
        for _ in range(shares[-1]):
            who = marking.locator("article:focus-within .who").text_content()
            student = re.search(r"s\d{3}", who)[0]
            levels = [chance.randrange(len(criterion.levels)) for criterion in item.rubric]
            marking.keyboard.type("".join("abc"[level] for level in levels) + "Well done.\n")
            chosen = zip(item.rubric, levels, strict=True)
            scores[student] = sum(Fraction(c.levels[level].points) for c, level in chosen)
        save(marking, Path("project"))
    assert shares == [6, 5]
    run("grade project")
    return scores


def as_number(cell):
    return float(cell) if re.fullmatch(r"[\d.]+", cell) else cell


@pytest.mark.slow
def test_every_score_of_a_term_equals_an_independent_count(tmp_path, monkeypatch, open_page):
    monkeypatch.chdir(tmp_path)
    Path("course.toml").write_text(blocks("instructor-guide", "toml")[0], encoding="utf-8")
    Path("roster.csv").write_bytes(canvas_export())
    Path("site/_static").mkdir(parents=True)  # test_guide.py builds a real site.

    chance = random.Random(5)
    counted = {
        "week1": week_with_late_work(chance),
        "week2": ordinary_week(2, chance),
        "week3": ordinary_week(3, chance),
        "midterm": midterm(chance),
        "project": project(chance, open_page),
    }
    (line,) = [line for line in GUIDE if line.startswith("mahaedu term")]
    command(*shlex.split(line.replace("week1", "week1 week2 week3"))[1:])

    table = {row["id"]: row for row in rows(Path("term/scores.csv"))}
    for folder, (title, _) in TITLES.items():
        expected = {
            student: score if isinstance(score, str) else pytest.approx(float(score), abs=0.005001)
            for student, score in counted[folder].items()
        }
        assert sorted(expected) == CLASS
        own = grades(Path(folder))
        assert {s: as_number(own[s]["score"] or own[s]["status"]) for s in CLASS} == expected
        (heading,) = [heading for heading in table["s001"] if heading.startswith(title)]
        assert {student: as_number(table[student][heading]) for student in CLASS} == expected
        imported = rows(Path(folder) / "canvas-import.csv")[1:]
        assert {row["SIS Login ID"]: as_number([*row.values()][-1]) for row in imported} == {
            s: "EX" if score == "excused" else score
            for s, score in expected.items()
            if score != "missing"
        }

    assert "Well done." in Path("project/feedback/s001.html").read_text("utf-8")
    pages = {path.stem: path.read_text("utf-8") for path in Path("term").glob("*/*.html")}
    assert sorted(pages) == CLASS
    for student, text in pages.items():
        assert set(re.findall(r"\bs0\d\d\b", text)) == {student}
    assert "https://example.edu/stat301/chapters/" in pages["s001"]
    report = Path("term/report.html").read_text("utf-8")
    assert "s012" in report.lower().partition("stopped handing in")[2]
