"""What the papers and the keys show, and how they are laid out."""

import io
import re
import shutil
import unicodedata
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from PIL import Image
from pypdf import PdfReader

from mahaedu import course, practice
from mahaedu._input.tomlfile import read_toml
from mahaedu._tools.progress import silent
from mahaedu.course.assigning.plan import Assignment, Item, read_assignment
from mahaedu.course.assigning.rubrics import Criterion, Level
from mahaedu.course.exams import booklets, drawing, formula_sheet, key
from mahaedu.practice import ask
from mahaedu.practice.authoring.writing import table, tex
from mahaedu.practice.material import File
from tests.support.course import SAMPLES, assignment_file

NUMBERS = list(range(10001, 10025))


@pytest.mark.parametrize(
    ("part", "text"),
    [
        (ask.number("", "7/3"), r"$\frac{7}{3} \approx 2.33$"),
        (ask.number("", -45 / 14), r"$-\frac{45}{14} \approx -3.21$"),
        (ask.number("", (7 / 3) ** 0.5), r"$\sqrt{\frac{7}{3}} \approx 1.53$"),
        (ask.number("", "exp(-3.5)"), r"$0.030197 \approx 0.0302$"),
        (ask.number("", 3.00423456), r"$3.0042 \approx 3.00$"),
        (ask.number("", -1924.5), "$-1924.5$"),
        (ask.number("", 0), "$0$"),
        (ask.number("", 2.5e-9), r"$2.5 \times 10^{-9}$"),
        (ask.number("", 1234567, tolerance=0), "$1234567$ exactly"),
        (ask.number("", "1/3", tolerance=0), r"$\frac{1}{3}$ exactly"),
        (ask.number("", 12.3456789, tolerance=1e-4), "$12.34568$ to within 0.0001"),
        (ask.array("", [1, 2 / 3]), r"$(1, \frac{2}{3}) \approx (1, 0.667)$"),
    ],
)
def test_an_answer_as_a_marker_reads_it(part, text):
    assert key.right_answer(part) == text


@pytest.mark.parametrize(
    ("follow", "latex"),
    [
        ("sqrt(a)", r"\sqrt{a}"),
        ("(1 - a)^5", r"\left(1 - a\right)^{5}"),
        ("(a/2)^2", r"\left(\frac{a}{2}\right)^{2}"),
        ("a - (b11 - 3)", r"a - \left(b_{11} - 3\right)"),
        ("a - -2", r"a - \left(-2\right)"),
        ("2 * 3 * (a/7)", r"2 \times 3 \times \frac{a}{7}"),
        ("[1, 2; 3, 4] / a", r"\frac{1}{a} \begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}"),
    ],
)
def test_follow_through_is_typeset(follow, latex):
    parts = {"a": ask.number("", 2), "b": ask.array("", [[1, 2], [3, 4]])}
    assert key.follow_through(ask.number("", 1, follow=follow), parts) == f"${latex}$"


def question(prompt, *parts, solution="", **more):
    parts = parts or [ask.number("How many?", 2)]
    return ask.question(prompt, *parts, hints=[], solution=solution, **more)


def plan_of(questions, **more):
    return Assignment("Exam", tuple(Item(2, q.id) for q in questions), "", **more)


def page_of(plan, *versions):
    return BeautifulSoup(booklets.exam_page(plan, list(versions), "seed", "a4"), "html.parser")


def pages(pdf):
    reader = PdfReader(pdf if isinstance(pdf, Path) else io.BytesIO(pdf))
    return [" ".join(unicodedata.normalize("NFKC", p.extract_text()).split()) for p in reader.pages]


def picture(width, height):
    content = io.BytesIO()
    Image.new("L", (width, height), 128).save(content, format="png")
    return f"![A picture]({File.picture('.png', content.getvalue()).address})"


def test_the_instructors_text_stays_text():
    plan = Assignment("</style><script>", (Item(1, written="<img src=x> $a<b$"),), "", "<script>")
    page = page_of(plan, [None])
    assert page.body.select("script, img") == []
    assert len(page.select("script")) == 1
    assert page.select_one("h1 a").text == "</style><script>"


def test_boxes_and_answers_are_labelled_as_the_markers_columns_are():
    questions = [question("", ask.number("", 1), ask.array("", [1, 2, 3])), question("")]
    page = page_of(plan_of(questions), questions)
    for where in (".paper .answer", ".answers"):
        assert [label.text for label in page.select(f"{where} .label")] == ["1a", "1b", "2"]
    assert [len(boxes.select("div")) for boxes in page.select(".boxes")] == [1, 3, 1]


def test_a_rubric_is_in_the_key_alone():
    rubric = tuple(Criterion(n, (Level(2, "Secret"), Level(0, "No"))) for n in ("Scale", "Shape"))
    page = page_of(Assignment("Exam", (Item(4, written="Why?", rubric=rubric),), ""), [None])
    assert not re.search("Secret|Scale|Shape", str(page.select_one(".paper")))
    assert re.search(
        r"(?s)\(a\) Scale\s+2 points: Secret.*\(b\) Shape", page.select_one(".key").text
    )


def test_a_question_that_asks_for_a_file_is_refused():
    items = (Item(1, written="Why?"), Item(1, written="Your report", upload=True))
    with pytest.raises(ValueError, match="Question 2 asks for a file"):
        page_of(Assignment("Exam", items, ""), [None, None])


def test_a_key_names_the_answers_that_a_neighbour_shares():
    questions = [question("")]
    first, _ = page_of(plan_of(questions), questions, questions).select(".answers")
    assert "Version 2, a neighbour of this one, has the same answer to 1." in first.text


def test_the_formula_sheet_covers_the_whole_pool(tmp_path, monkeypatch):
    entries = {"Fourth": [4], "Second": [2], "Both": [3, 4], "Third": [9, 3]}
    text = "".join(f"[[formula]]\nchapters = {c}\ntext = '{t}'\n" for t, c in entries.items())
    (tmp_path / "formulas.toml").write_text(text, encoding="utf-8")
    monkeypatch.setattr(formula_sheet, "FORMULAS", tmp_path / "formulas.toml")
    items = (Item(1, one_of=("own-distance", "own-norm")),)
    plan = Assignment("Exam", items, "", exercises=str(SAMPLES / "own_exercises.py"))
    (version,) = drawing.exam_versions(plan, "x", [], 1, silent)

    def sheet(formulas):
        page = page_of(replace(plan, formulas=formulas), version)
        return [line.text for line in page.select(".formulas :is(li, p)")]

    assert sheet(True) == ["Fourth", "Both", "Third"]
    assert sheet("My *own*") == ["My own"]
    assert sheet(False) == []


def test_data_is_printed_as_tables():
    linked = File.of("depths.csv", b"depth\n" + b"<b>\n" * 20).address
    lakes = pd.DataFrame({"lake": ["A", "B"], "area": [3.5, 41]})
    questions = [question(f"See [the data]({linked}).", given={"lakes": lakes, "x": [8, 9]})]
    paper = page_of(plan_of(questions), questions).select_one(".paper .question")
    assert [cell.text for cell in paper.select("td")] == ["A", "3.5", "B", "41.0", *["<b>"] * 20]
    assert "x: 8, 9" in paper.text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("lakes.xlsx", b"PK", "Question 2: the link to lakes.xlsx would be lost"),
        ("long.csv", b"x,y\n" + b"1,2\n" * 501, "Question 2: the data long.csv has 1,002 values"),
    ],
    ids=["spreadsheet", "long"],
)
def test_data_that_cannot_be_printed_is_refused(name, content, message):
    questions = [question(""), question(f"[Data]({File.of(name, content).address})")]
    with pytest.raises(ValueError, match=message):
        page_of(plan_of(questions), questions)


def hard_cases():
    """Questions that are each too wide for a page as they stand. Each shows all of NUMBERS."""
    row, total = tex(NUMBERS), " + ".join(map(str, NUMBERS))
    wide = tex([NUMBERS[:12], NUMBERS[12:]])
    columns = table({f"c{n}": [n, n + 12] for n in NUMBERS[:12]})
    options = ask.choice(
        "Which?", f"${row}$", mistakes=[practice.Mistake("no", "None of it", "No.")]
    )
    return [
        question(f"The values are ${row}$."),
        question(f"$$x = {total}$$", solution=f"$$x = {total}$$"),
        question(rf"$$\left({total}\right)^2$$"),
        question(f"$${wide}$$", solution=f"$${wide}$$"),
        question(columns, solution=columns),
        question("", given={"x": pd.DataFrame([NUMBERS[:12], NUMBERS[12:]]).add_prefix("depth_")}),
        question(table({"Name": ["x"], "Values": [f"${row}$"]})),
        question(f"```\n{'_'.join(map(str, NUMBERS))}\n```"),
        question("", replace(options, labels=["A", "B"], answer="A", mistakes=[])),
        question(f"${row}$", ask.array("Copy them.", NUMBERS)),
        question(f"${row}$", ask.array("Copy them.", [NUMBERS[:12], NUMBERS[12:]])),
        question(f"${row}$ {picture(4000, 3000)} {picture(900, 3000)}"),
    ]


# Finds what passes the edge of its column or page, by other means than exam.js uses.
STICKING_OUT = """() => [...document.querySelectorAll("article *")].filter((element) => {
  const column = element.parentElement.closest(".in-columns li, .question, body");
  const [inner, outer] = [element, column].map((each) => each.getBoundingClientRect());
  return inner.width && (inner.right > outer.right + 2 || inner.left < outer.left - 2);
}).map((element) => element.closest("[data-place]").dataset.place)"""


@pytest.fixture
def measure(browser):
    def faults(plan, questions):
        with browser.new_page() as page:
            page.set_content(booklets.exam_page(plan, [questions], "seed", "a4"))
            assert page.title() == "[]"
            return set(page.evaluate(STICKING_OUT))

    return faults


@pytest.mark.slow
def test_every_exercise_and_formula_of_the_book_fits(measure):
    questions = [exercise.draw(1) for exercise in practice.load().values()]
    page = page_of(plan_of(questions), questions)
    assert [code.text for code in page.select("code") if "\\" in code.text[:1]] == []
    assert page.select(".answers code") == []
    assert not re.search(r"typed like|separated by commas", page.select_one(".paper").text)
    assert len(page.select(".answers .cell")) == sum(len(q.parts) for q in questions)
    assert len(page.select(".formulas li")) == len(read_toml(formula_sheet.FORMULAS)["formula"])
    assert measure(plan_of(questions), questions) == set()


@pytest.mark.slow
def test_what_is_too_wide_is_printed_whole(measure):
    questions = hard_cases()
    assert measure(plan_of(questions), questions) == set()
    paper, _ = booklets.print_booklets(plan_of(questions), [questions], "seed", "a4")
    printed = re.split(r"Question\d+2points", "".join(pages(paper)).replace(" ", ""))[1:]
    assert len(printed) == len(questions)
    for text in printed:
        assert [number for number in NUMBERS if str(number) not in text] == []
    assert sum(len(page.images) for page in PdfReader(io.BytesIO(paper)).pages) == 2


@pytest.mark.slow
def test_a_long_first_question_starts_on_the_first_page(browser_path):
    text = question("\n\n".join(f"Paragraph {n}." for n in range(40)))
    essay = Assignment("Exam", (Item(25, written="Discuss."),), "")
    for plan, questions in [(plan_of([text]), [text]), (essay, [None])]:
        paper, _ = booklets.print_booklets(plan, [questions], "seed", "a4")
        assert f"Question 1 {plan.items[0].points} points" in pages(paper)[0]


@pytest.mark.slow
def test_a_table_of_data_stays_with_its_name_and_headings(browser_path):
    given = {"lakes": pd.DataFrame({"depth": range(9001, 9016)})}
    # One of these texts ends just far enough down the page for the table to start there.
    texts = ("\n\n".join(["A paragraph."] * count) for count in range(22, 40))
    versions = [[question(text, given=given)] for text in texts]
    printed = booklets.print_booklets(plan_of(versions[0]), versions, "seed", "a4")
    for paper in printed[: len(versions)]:
        (page,) = (page for page in pages(paper) if "9015" in page)
        assert "lakes (15 rows) depth 9001" in page


@pytest.mark.slow
def test_what_cannot_fit_is_refused_by_name(browser_path):
    damaged = File.picture(".png", b"\x89PNG and no more").address
    cases = {
        "Question 1: a formula": question(f"$${tex([NUMBERS, NUMBERS])}$$"),
        "Question 2: a formula": question(f"$${tex([[n, n] for n in range(90)])}$$"),
        "Question 3: a table": question(table({str(n): [n] for n in NUMBERS})),
        "Question 4: a picture would be": question(picture(6000, 200)),
        "Question 5: a picture is damaged": question(f"![A map]({damaged})"),
        "Question 6: its text or its answer boxes": question("", ask.array("", [[1] * 18] * 2)),
        "The solution to question 7: a formula": question("", solution=f"${tex([NUMBERS] * 2)}$"),
    }
    questions = list(cases.values())
    plan = plan_of(questions, formulas="$x = 1$\n\n" * 100)
    with pytest.raises(ValueError, match="The formula sheet: it is longer than one page") as error:
        booklets.print_booklets(plan, [questions, questions], "seed", "letter")
    assert {words: str(error.value).count(words) for words in cases} == dict.fromkeys(cases, 1)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "most"), [("midterm", 6), ("final", 9)])
def test_a_ready_exam_is_short_and_its_key_opens_with_every_answer(browser_path, name, most):
    plan = read_assignment(Path(name))
    (version,) = drawing.exam_versions(plan, "x", [], 1, silent)
    paper, answers = map(pages, booklets.print_booklets(plan, [version], "x", "letter"))
    assert len(paper) <= most
    assert "Formula sheet" in paper[-1]
    labels = [label.text for label in page_of(plan, version).select(".paper .label")]
    assert set(labels) <= set(re.findall(r"(\d+[a-z]?) ?\[", answers[0]))
    assert "Common mistakes and working" in answers[1]


@pytest.fixture(scope="module")
def printed(tmp_path_factory, browser_path):
    folder = tmp_path_factory.mktemp("exam")
    plan = assignment_file(folder, "distance", "units", "norm", "written", "written")
    return course.exam(plan, folder / "e", versions=2, paper="letter", seed="x")


def numbers_asked(path):
    return [int(n) for n in re.findall(r"\d+", re.search(r"Here(.*?)\(a\)", pages(path)[0])[1])]


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.slow
def test_a_paper_names_its_version_on_each_page_and_holds_no_answer(printed, version):
    path = printed.papers[version - 1]
    texts = pages(path)
    assert len(texts) > 1
    for number, text in enumerate(texts, start=1):
        assert f"Version {version}, page {number}" in text
    assert all(words in texts[0] for words in ("Name", "Student id", "Points 4 1 3 2 2 12"))
    assert f"End of version {version}" in texts[-1]
    assert not re.search("follow|The working|Pythagoras|np.sqrt|seed", " ".join(texts))
    assert PdfReader(path).pages[0].mediabox[2:] == [612, 792]


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.slow
def test_a_key_fits_its_paper(printed, version):
    d1, d2, v1, v2 = numbers_asked(printed.papers[version - 1])
    first, *others = pages(printed.keys[version - 1])
    squared, rest = d1**2 / v1 + d2**2 / v2, " ".join(others)
    shown = re.search(r"([\d.]+) ?1b.*?([\d.]+) ?or ?√? ?a", first).groups()
    assert list(map(float, shown)) == pytest.approx([squared, squared**0.5], rel=0.005)
    assert re.search(rf"{d1**2 * v1 + d2**2 * v2} ?: Divide by each variance", rest)
    assert "The working gives" in rest
    assert "np.sqrt(z @ z)" in rest


@pytest.mark.slow
def test_a_stored_exam_is_printed_as_it_was_drawn_and_gains_a_version(tmp_path, browser_path):
    folder = shutil.copytree(SAMPLES / "exam-version-1", tmp_path / "e")
    done = course.exam(assignment_file(tmp_path), folder, versions=2)
    assert numbers_asked(done.papers[0]) == [20, 30, 4, 9]
    assert re.search(r"1a ?\[2\] ?200", pages(done.keys[0])[0])
    assert (len(done.papers), done.seed) == (2, "sample")
    assert [round(size) for size in PdfReader(done.papers[1]).pages[0].mediabox[2:]] == [595, 842]
