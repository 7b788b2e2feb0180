"""A small course for tests, and students who fill in its notebooks."""

import json
import re
from pathlib import Path
from types import SimpleNamespace

from typer.testing import CliRunner

from mahaedu._input.csvfile import read_csv
from mahaedu.cli import app
from mahaedu.course import files
from mahaedu.course.answers.notebook import layout
from mahaedu.course.answers.notebook.layout import WRITE_HERE
from mahaedu.course.answers.page_file import blank_file
from mahaedu.course.answers.results import fingerprint, saved_source
from mahaedu.course.record import Record

SAMPLES = Path(__file__).parents[1] / "course" / "samples"
RIGHT_FUNCTION = "def norm(z):\n    return sum(x * x for x in z) ** 0.5"

_QUESTIONS = {
    "distance": 'exercise = "own-distance"\npoints = 4',
    "units": 'exercise = "own-units"\npoints = 1',
    "norm": 'exercise = "own-norm"\npoints = 3',
    "written": 'written = "Why whiten?"\npoints = 2',
    "pool": 'one_of = ["own-distance", "own-units"]\npoints = 2',
    "rubric": """written = "Report on it."
[[question.rubric]]
criterion = "Method"
levels = [[4, "Whitens with $S$."], [2, "Standardises."], [0, "Does neither."]]
[[question.rubric]]
criterion = "Limits"
levels = [[0, "Names none."], [2, "Names <b>one</b>."]]""",
}


def command(*arguments, code=0):
    """What ``mahaedu`` prints, having checked its exit code."""
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


def assignment_file(folder, *questions, top=""):
    path = folder / "week1.toml"
    own = json.dumps(str(SAMPLES / "own_exercises.py"))
    tables = (f"[[question]]\n{_QUESTIONS[name]}\n" for name in questions or ["distance", "units"])
    text = f'title = "Week 1"\nexercises = {own}\n{top}\n' + "\n".join(tables)
    path.write_text(text, encoding="utf-8")
    return path


def roster_file(folder, count):
    path = folder / "roster.csv"
    rows = (f"s{n:03},Student {n:03},s{n:03}@example.org\n" for n in range(1, count + 1))
    path.write_text("id,name,email\n" + "".join(rows), encoding="utf-8")
    return path


def set_course(folder, count, *questions, top=""):
    """Assign to students s001, s002 and so on, and return the course folder."""
    plan = assignment_file(folder, *questions, top=top)
    command("assign", plan, "--roster", roster_file(folder, count), "--out", folder / "course")
    return folder / "course"


def post(course, site, address, code=0):
    """Run `assign` again with a site. Return what it prints, and the link in that."""
    plan, roster = course.parent / "week1.toml", course.parent / "roster.csv"
    options = ["--roster", roster, "--out", course, "--site", site, "--book", address]
    said = command("assign", plan, *options, code=code)
    return said, "".join(re.findall(r"^http\S+$", said, re.MULTILINE))


def rows(path):
    table = read_csv(path)
    return [dict(zip(table.header, row, strict=True)) for row in table.rows]


def grades(course):
    return {row["id"]: row for row in rows(course / "grades.csv")}


class Notebook:
    """A notebook as a student edits it. Answers are worked out from the prompt, not the key."""

    def __init__(self, path):
        self.json = json.loads(path.read_text(encoding="utf-8"))
        self.cells = self.json["cells"]
        for cell in self.cells:
            cell["source"] = "".join(cell["source"])

    @classmethod
    def of(cls, course, student):
        return cls(course / "release" / f"week-1-{student}.ipynb")

    def cell(self, text):
        return next(cell for cell in self.cells if text in cell["source"])

    def answer_cell(self, number):
        return self.cell(f"sheet.answer(\n    {number},")

    @property
    def numbers(self):
        return [int(n) for n in re.findall(r"\d+", self.cell("Here $d")["source"].split("\n")[2])]

    @property
    def squared(self):
        d1, d2, v1, v2 = self.numbers
        return d1**2 / v1 + d2**2 / v2

    def put(self, number, **sources):
        """Put Python after ``a=``; text to be typed needs its quotes."""
        cell = self.answer_cell(number)
        for letter, source in sources.items():
            line = re.search(rf"    {letter}=.*", cell["source"])[0]
            cell["source"] = cell["source"].replace(line, f"    {letter}={source},")
        return self

    def type(self, number, **answers):
        return self.put(number, **{key: json.dumps(str(text)) for key, text in answers.items()})

    def define(self, source, name="norm"):
        """Write a function, but do not run the answer cell: the grader has to run it."""
        self.cell(f"def {name}(")["source"] = source
        return self

    def run_functions(self):
        """Leave what the answer cells would print for the functions, without starting IPython."""
        sheet = SimpleNamespace(Sheet=lambda code, **stated: layout.read_stated_forms(**stated))
        setup = self.cell("Sheet(")["source"].partition("sheet = ")[2]
        for number, parts in eval(setup, {"me": SimpleNamespace(course=sheet)}).items():
            runs = {}
            for letter, part in parts.items():
                if part.cases:
                    source = self.cell(f"def {part.name}(")["source"]
                    saved = saved_source(f"import mahaedu as me\n{source}", part.name, part.cases)
                    runs[letter] = layout.FunctionRun(saved["results"], [fingerprint(source)])
            if runs:
                cell = self.answer_cell(number)
                line = layout.Recorded(runs, layout.stamp(cell["source"])).line(number)
                cell["outputs"] = [{"output_type": "stream", "name": "stdout", "text": line}]
        return self

    def write(self, text):
        cell = self.cell(WRITE_HERE)
        cell["source"] = cell["source"].replace(WRITE_HERE, text)
        return self

    def add(self, source, position=2, kind="code"):
        cell = {"cell_type": kind, "id": f"added-{len(self.cells)}", "metadata": {}}
        ran = {"outputs": [], "execution_count": 1} if kind == "code" else {}
        self.cells.insert(position, cell | {"source": source} | ran)
        return self

    def solve(self):
        d1, d2, v1, v2 = self.numbers
        self.type(1, a=f"{d1}^2/{v1} + {d2}^2/{v2}", b=f"{self.squared**0.5:.4f}").type(2, a="none")
        if any("def norm(" in cell["source"] for cell in self.cells):
            self.define(RIGHT_FUNCTION).run_functions()
        return self

    def bytes(self):
        return json.dumps(self.json).encode()

    def save(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.bytes())
        return path


class PageFile:
    """What the class page downloads for the questions distance, units, norm and written."""

    def __init__(self, course, student):
        record = Record.load(course)
        question_set = next(
            question_set for question_set in record.question_sets if question_set.student == student
        )
        self.notebook, self.questions = (
            Notebook(course / "release" / question_set.file),
            question_set.questions(),
        )
        self.json = blank_file(record.title, question_set.code, student, self.questions)

    def put(self, number, letter, **answer):
        self.json["answers"].setdefault(str(number), {})[letter] = answer
        return self

    def type(self, number, **answers):
        for letter, text in answers.items():
            self.put(number, letter, text=str(text))
        return self

    def define(self, source):
        return self.put(3, "a", **saved_source(source, "norm", self.questions[2].parts["a"].cases))

    def write(self, text, *pictures):
        return self.put(len(self.questions), "written", text=text, pictures=pictures)

    def solve(self):
        squared = self.notebook.squared
        self.type(1, a=f"{squared:.4f}", b=f"{squared**0.5:.4f}").type(2, a="none")
        return self.define(RIGHT_FUNCTION) if self.questions[2:] and self.questions[2] else self

    def bytes(self):
        return json.dumps(self.json).encode()

    save = Notebook.save


def hand_in(course, student, notebook=None, name=None):
    notebook = notebook or Notebook.of(course, student).solve()
    return notebook.save(course.parent / "in" / (name or f"{student}.ipynb"))


def graded(course, *options):
    command("grade", course, course.parent / "in", *options)
    return {who: (row["status"], row["score"]) for who, row in grades(course).items()}


def fill_marks(course, separator=",", *, row=0, **changes):
    """Edit one row as a spreadsheet would, by saving the whole file again."""
    table = rows(course / "marks.csv")
    table[row] |= changes
    cells = [list(table[0]), *(list(row.values()) for row in table)]
    (course / "marks.csv").write_bytes(files.csv_file(cells, separator=separator))


def add_mark(course, line):
    with (course / "marks.csv").open("a", encoding="utf-8") as marks:
        marks.write(f"{line}\n")


def feedback(course, student):
    return (course / "feedback" / f"{student}.html").read_text(encoding="utf-8")


def assign_again(course, old="", new=""):
    """Run `assign` again, after a change to the assignment file."""
    plan = course.parent / "week1.toml"
    plan.write_text(plan.read_text("utf-8").replace(old, new), "utf-8")
    return command("assign", plan, "--roster", course.parent / "roster.csv", "--out", course)


def open_rows(course):
    """The rows of marks.csv that wait for points."""
    return [row for row in rows(course / "marks.csv") if not row["points"]]


def fates(course):
    """What became of each file."""
    return {row["file"]: row["outcome"] for row in rows(course / "files.csv")}
