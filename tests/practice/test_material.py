"""An exercise's own pictures, linked files and ``given`` data."""

import json
import re
import subprocess
import sys
from fractions import Fraction

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import mahaedu as me
from mahaedu.practice import ask, given, load, table, to_html
from mahaedu.practice.authoring.attaching import MAX_FILE_BYTES, attached
from mahaedu.practice.authoring.source import as_source
from mahaedu.practice.material import File, files_in
from mahaedu.practice.page.exercise import variants_in
from tests.support.course import command
from tests.support.material import KEPT_BACK, LAKES, held_in, write_material

IN_THE_QUESTION = {"map.png", "lakes.csv", "pictures/shore line.jpg", "round.svg", "small.svg"}


@pytest.fixture
def own(tmp_path, monkeypatch):
    """The instructor's folder, which is not the working folder."""
    monkeypatch.chdir(tmp_path)
    return write_material(tmp_path / "own").parent


def question(prompt="", **values):
    return ask.question(prompt, ask.number("What?", 1), hints=[], solution="", given=values)


def test_each_text_holds_its_own_files_and_no_others(own):
    drawn = me.exercise("lakes", file="own/lakes.py")
    assert held_in(drawn._repr_markdown_(), own) == IN_THE_QUESTION
    assert held_in(json.dumps(to_html(drawn.public().markdown())), own) == IN_THE_QUESTION
    assert held_in(drawn.hint()._repr_markdown_(), own) == {"hint.png"}
    assert held_in(drawn.solution()._repr_markdown_(), own) == {"solution.png"}
    wrong = drawn.check(f"-{drawn.answer['a']}")
    assert held_in(wrong._repr_markdown_(), own) == {"message.png"}
    kept = set(drawn.public().to_record()["files"])
    assert not kept & {File.of("", (own / name).read_bytes()).key for name in KEPT_BACK}
    assert "round.svg" not in drawn.markdown()
    assert plt.get_fignums() == []


def test_a_page_holds_once_what_the_variants_share(own):
    html = me.exercise("lakes", file=own / "lakes.py")._repr_html_()
    assert html.count(File.of("", (own / "map.png").read_bytes()).encoded) == 1
    variants = variants_in(html)["lakes"]
    assert len({re.search(r'src="([^"]*)" alt="Your lakes"', v["html"])[1] for v in variants}) == 6
    assert held_in(variants[0]["html"], own) == IN_THE_QUESTION | {*KEPT_BACK}
    assert not any(held_in(variant["html"], own) for variant in variants[1:])


def test_a_terminal_names_the_files_and_shows_the_data(own):
    shown = command("exercises", "own/lakes.py", "--show", "lakes")
    assert f"![A map](a picture of {(own / 'map.png').stat().st_size:,} bytes)" in shown
    assert "[the survey](lakes.csv)" in shown
    assert "Download [lakes-given.csv]" in shown
    assert "| Lake 1 | 9.5 | 4 |" in shown
    assert len(shown) < 2000


def test_a_stored_question_has_its_files_in_another_python(own):
    record = json.dumps(me.exercise("lakes", file=own / "lakes.py").to_record())
    code = (
        "import json, sys; from mahaedu.practice import Question, to_html;"
        "q = Question.from_record(json.load(sys.stdin)); print(q.given, to_html(q.working))"
    )
    ran = subprocess.run([sys.executable, "-c", code], input=record, capture_output=True, text=True)
    assert held_in(ran.stdout, own) == {"solution.png"}
    assert "'Lake 39'" in ran.stdout


def test_changed_data_is_read_again(own):
    assert "Lake 39" in me.exercise("lakes", file=own / "lakes.py").given
    (own / "lakes.csv").write_text(LAKES.replace("Lake", "Loch"), encoding="utf-8")
    assert "Lake " not in me.exercise("lakes", file=own / "lakes.py").given


@pytest.mark.parametrize(
    "text",
    [
        "![a](map.png)",
        '![a]( ./map.png "Its title")',
        "![a](pictures/../map.png)",
        "![a [b] c](<map.png>)",
        "![a][it]\n\n[it]: map.png",
        "| a |\n| - |\n| ![a](map.png) |",
        "> - It costs $5. ![a](map.png) Or $6.",
        "A stray ` here.\n\n![a](map.png)\n\nAnd `code`.",
        "[![a](map.png)](https://example.org/map.png)",
    ],
)
def test_every_way_to_write_a_picture(own, text):
    assert held_in(to_html(attached(text, own)), own) == {"map.png"}


@pytest.mark.parametrize(
    "text",
    [
        "`![a](unused.png)` and $[a](b)$ and `x[0](1)`",
        "```python\nf[0](unused.png)\n```",
        "[a](https://example.org/a.csv) [b](#top) [c](mailto:a@example.org) [d](../a.html#b)",
        r"\[a\](unused.png)",
    ],
)
def test_what_names_no_file_is_left_alone(own, text):
    assert attached(text, own) == text


def test_a_page_of_the_instructors_own_goes_with_the_text(own):
    (own / "notes.html").write_text("<p>Notes.</p>", encoding="utf-8")
    assert held_in(to_html(attached("[Notes](notes.html)", own)), own) == {"notes.html"}


def test_a_series_keeps_labels_that_are_whole_numbers():
    values = {"people": pd.Series([15, 25], index=[2001, 2005]), "plain": pd.Series([15, 25])}
    drawn = ask.question("", ask.number("In 2005?", 25), hints=[], solution="", given=values)
    names = {}
    exec(drawn.given, names)
    assert (names["people"][2005], names["plain"][1]) == (25, 25)
    assert given.unshown(drawn)[0].rows == (("2001", "15"), ("2005", "25"))


def test_a_linked_file_keeps_its_name_and_is_never_opened(own):
    (own / "my lakes (é).svg").write_text("<svg><script>alert(1)</script></svg>", encoding="utf-8")
    html = to_html(attached("[a](<my lakes (é).svg>)", own))
    assert 'href="data:application/octet-stream;base64,' in html
    assert 'download="my lakes (é).svg"' in html


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("![a](gone.png)", "There is no file gone.png"),
        ("[a](pictures)", "There is no file pictures"),
        ("![a](lakes.csv)", "lakes.csv is not a PNG, JPEG, GIF or SVG"),
        ("[a](large.csv)", "large.csv has 2,000,001 bytes"),
        ('<img src="map.png">', 'HTML such as <img src="map.png">'),
        ("![a](pictures/shore line.jpg)", r"write it as \(<pictures/shore line.jpg>\)"),
    ],
)
def test_what_would_be_lost_is_refused_by_name(own, text, said):
    (own / "large.csv").write_bytes(bytes(MAX_FILE_BYTES + 1))
    with pytest.raises(ValueError, match=said):
        attached(text, own)


def test_text_that_only_looks_like_an_address_names_no_file():
    assert files_in(f"mahaedu-file/{'0' * 32}/a.csv") == []


FRAMES = [
    pd.DataFrame({"x": [1.5, np.nan, -np.inf], "it's": ['a "b"', "c\nd = 1", "é | $5"]}),
    pd.DataFrame({"day": pd.to_datetime(["2027-01-05 00:00", None, "2027-02-01 09:30"])}),
    pd.DataFrame({"ok": [True, False]}, index=pd.Index(["a", "b"], name="site")),
    pd.DataFrame(
        {"x": [1, 2]}, index=pd.MultiIndex.from_tuples([("a", 1), ("b", 2)], names=["u", "v"])
    ),
    pd.DataFrame({"size": pd.Categorical(["low", "high"], ["low", "high"], ordered=True)}),
    pd.DataFrame(np.eye(2) / 3, columns=[0, 1], index=[7, 3]),
]


@pytest.mark.parametrize("frame", FRAMES)
def test_a_table_reaches_the_student_unchanged(frame):
    names = {}
    exec(as_source({"t": frame}), names)
    pd.testing.assert_frame_equal(names["t"], frame)
    (shown,) = given.unshown(question(t=frame))
    assert len(shown.rows) == len(frame)
    assert to_html(shown.markdown()).count("<tr>") == len(frame) + 1


def test_arrays_and_labelled_columns_reach_the_student_unchanged():
    values = {"a": np.array([[1, np.nan]]), "s": pd.Series({"u": 1.5}), "r": [[1], [2, 3]]}
    names = {}
    exec(as_source(values | {"half": Fraction(1, 2)}), names)
    np.testing.assert_array_equal(names["a"], values["a"])
    pd.testing.assert_series_equal(names["s"], values["s"])
    assert (names["r"], names["half"]) == ([[1], [2, 3]], 0.5)


@pytest.mark.parametrize(
    ("values", "said"),
    [
        ({"my lakes": 1}, "not 'my lakes'"),
        ({"t": pd.DataFrame([[1, 2]], columns=["a", "a"])}, "t, which has two columns"),
        ({"f": [object()]}, "f, which has a object"),
        ({"big": np.zeros(10**7)}, "With big, given has more than 1,000,000"),
    ],
)
def test_data_that_cannot_be_given_is_refused(values, said):
    with pytest.raises(ValueError, match=said):
        as_source(values)


@pytest.mark.parametrize(
    ("prompt", "values", "names"),
    [
        (r"$S = \begin{pmatrix} 4 & -2 \\ -2 & 3 \end{pmatrix}$", {"S": [[4, -2], [-2, 3]]}, []),
        (
            table({"a": ["x", "y"], "b": [1.0, 2.5]}),
            {"t": pd.DataFrame({"a": ["x", "y"], "b": [1.0, 2.5]})},
            [],
        ),
        ("$d = (1, 2)$", {"d": [1, -2], "e": [2, 1]}, ["d", "e"]),
        ("Find $D^2$ for 2 lakes.", {"k": 2}, ["k"]),
        ("Lakes 1, 2", {"t": pd.DataFrame({"a": [1, 2], "b": ["x", "y"]})}, ["t"]),
    ],
)
def test_data_that_the_prompt_shows_is_not_repeated(prompt, values, names):
    assert [each.name for each in given.unshown(question(prompt, **values))] == names


def test_the_books_prompts_show_their_data():
    """`unshown` takes this for granted. A prompt may say "1/2", or imply a variance of 1."""
    for drawn in (exercise.draw() for exercise in load().values()):
        text = re.sub(r"(?<=\d)(,|\{,\})(?=\d{3})", "", drawn.markdown())
        shown = {float(n) for n in re.findall(r"\d+(?:\.\d+)?", text)} | {0, 0.5, 1}
        cells = [cell for each in given.tables(drawn.given) for row in each.rows for cell in row]
        numbers = {abs(float(cell)) for cell in cells if re.fullmatch(r"-?\d[\d.e-]*", cell)}
        assert numbers <= shown, drawn.id


def test_a_large_table_shows_its_start_and_downloads_whole(own):
    lakes = pd.read_csv(own / "lakes.csv")
    data = question(lakes=lakes).data
    assert "Lake 7 " in data
    assert "Lake 8 " not in data
    assert "all 40 rows and 3 columns" in data
    assert [file.content.decode() for file in files_in(data)] == [LAKES]


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ('a,b\r\n"x, y",2\r\n'.encode("utf-8-sig"), (("x, y", "2"),)),
        ("a;b\né;2,5\n".encode("cp1252"), (("é", "2,5"),)),
        ("a\tb\né\t2\n".encode("utf-16"), (("é", "2"),)),
    ],
)
def test_a_linked_table_is_read_as_spreadsheets_save_it(content, rows):
    assert given.file_as_table(File.of("t.csv", content)) == given.Table("t.csv", ("a", "b"), rows)
