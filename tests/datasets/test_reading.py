import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mahaedu import datasets

CLEAN = pd.DataFrame(
    {"treat": [1, 0, 0], "pay": [1234.5, -0.25, 7.0], "town": ["Ayr", "Ayr", "Rye"]}
)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("csv") / "mine.csv"

    def read(content, **options):
        path.write_text(content, encoding="utf-8")
        return datasets.read_csv(path, **options)

    return read


@pytest.mark.parametrize(
    "content",
    [
        "treat,pay,town\n1,1234.5,Ayr\n0,-0.25,Ayr\n0,7,Rye\n",
        "My study\n\ntreat;pay;town\n1;1.234,5;Ayr\n;;\n0;-0,25;Ayr\n0;7;Rye\n",
        '\ufefftreat,pay,town,\nYes,"$1,234.50",Ayr,\nno,($0.25),Ayr,\nNO,$7.00, Rye ,\n',
        "treat\tpay\ttown\nTRUE\t1\u202f234,5 €\tAyr\nFALSE\t−0,25 €\tAyr\nFALSE\t7 €\tRye\n",
        "treat|pay|town\n-|-|-\n1.0|1.2345E+03|Ayr\n0.0|-2.5e-1|Ayr\n0.0|+7.|Rye\n",
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(read, content):
    pd.testing.assert_frame_equal(read(content), CLEAN)


@given(st.lists(st.floats(-1e12, 1e12), min_size=1, max_size=8), st.sampled_from(".,"))
def test_numbers_come_back_exactly(read, values, mark):
    rows = "".join(f"0.5;{value!r}\n" for value in values).replace(".", mark)
    assert read("a;b\n" + rows)["b"].tolist() == values


def test_missing_values(read):
    content = "x,word,ok\n1,NA,yes\nn/a,None,NA\n.,,no\n-99,b,no\n"
    table = read(content)
    assert table.isna().to_numpy().tolist() == [[0, 0, 0], [1, 0, 1], [1, 1, 0], [0, 0, 0]]
    assert table["x"].dtype == table["ok"].dtype == np.float64
    assert read(content, missing=["NA", "-99"]).isna().sum().tolist() == [3, 2, 1]


@pytest.mark.parametrize(
    "words", [["AA", "Aa", "aa"], ["+", "-", "-"], ["EU", "NA", "null"], ["-", "-", "-"]]
)
def test_words_stay_as_typed(read, words):
    assert read("w\n" + "\n".join(words))["w"].tolist() == words
    assert read("x,w\n" + "".join(f"1,{word}\n" for word in words))["w"].tolist() == words


def test_an_accent_is_one_letter_however_it_is_stored(read):
    assert read("x,town\n1,Qu\u00e9bec\n2,Que\u0301bec\n")["town"].tolist() == ["Québec"] * 2


def test_the_separator_or_the_option_settles_an_ambiguous_number(read):
    assert read("a;b\n1.234;5\n", decimal=",")["a"].tolist() == [1234]
    assert read("a,b\n1.234,5\n")["a"].tolist() == [1.234]
    assert read('a,b\n"45,000",0.5\n')["a"].tolist() == [45_000]


def test_identifiers_keep_their_digits(read):
    table = read("id,code\n12345678901234567891,007\n2,8\n3,A9\n", text=["code"])
    assert table.iloc[0].tolist() == ["12345678901234567891", "007"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("a;b\n5;1\n1.234;2\n", {}, r"line 3: '1.234' in column 'a' could be 1.234 or 1234"),
        ('a,b\n"1,234",2\n', {}, "could be 1234 or 1.234"),
        ("a,b\n1,2\n\n3,4\n5,ask Bo\n", {}, r"line 5: 'ask Bo' in column 'b'.*text=\['b'\]"),
        ('a,b\n"45,000","1,2"\n', {}, "could be 45000 or 45"),
        ("a;b\n45,000;1,2\n", {}, "could be 45000 or 45"),
        ("a,b\n1,Male\n2,male\n", {}, "line 3: 'male' in column 'b' differs from 'Male'"),
        ("a,b\nGood,1\nPoor,2\nAverage,9\n", {}, "line 4: the row 'Average' may be a summary"),
        ("a;b\n1,5;1\n2,5;1\n3.5;1\n", {}, "line 4.*'3.5' in column 'a' is not written like"),
        ("id,age,,,\na,30,1,2,3\nb,40,4,5,6\n", {}, "line 2, looks like data.*2 of its 5"),
        ("name,,\nann,30,1\nbob,40,4\n", {}, "line 2, looks like data"),
        ("t,x\na,1\nb,3\nClass average,2\n", {}, "line 4: the last row's numbers follow"),
        ("t,x,y\na,1,5\nb,3,6\n,4,11\n", {}, "line 4: the last row's numbers follow"),
        ("t,x\na,1\nb,3\nMean,2\nMax,7\n", {}, "line 5: the row 'Max' may be a summary"),
        ("t,x\na,12%\nb,0\nc,15\n", {}, "line 4: '15' in column 'x' is not in the unit of '12%'"),
        ("t,x\na,$12\nb,€15\n", {}, "'€15' in column 'x' is not in the unit"),
        ("t,x\nNew York,1\nNew\u00a0York,2\n", {}, "only in its capitals or spaces"),
        ("a,a\n1,2\n", {}, "two columns called 'a'"),
        ("a,b\n", {}, "no rows"),
        ("a,b\n1,2\n", {"text": ["c"]}, "no column 'c'"),
        ("a,b\n1,2\n", {"decimal": ";"}, "decimal must be"),
    ],
)
def test_a_doubtful_file_is_refused_with_the_cause(read, content, options, message):
    with pytest.raises(ValueError, match=message):
        read(content, **options)


def test_a_last_row_of_sums_is_left_out_but_a_category_is_not(read):
    assert read("id,pay\n1,5\n2,7\nTotal:,12\n").to_dict("list") == {"id": [1, 2], "pay": [5, 7]}
    assert len(read("loss,pay\ntotal,5\npartial,7\ntotal,12\n")) == 3
    assert len(read("id;pay\n1;5\n2;7\n3;8\nTotal;20\nAverage;6,67\n")) == 3
    assert len(read("a,b\nGood,1\nPoor,2\nAverage,9\n", text=["a"])) == 3


def test_a_column_keeps_one_unit(read):
    table = read("share,pay\n-25%,$5\n0,7\n5%,-\n")
    assert (table["share"].tolist(), table["pay"].tolist()[:2]) == ([-0.25, 0, 0.05], [5, 7])


def test_statistics_and_notes_under_a_summary_go_with_it(read):
    units = "t,x\na,1\nb,3\n"
    assert len(read(units + "Mean,2\nStd. Dev.,1.41\nMax,3\nSource: a survey,\n")) == 2
    assert len(read(units + "Max,3\n")) == len(read(units + "Total Oil,9\n")) == 3
    assert list(read("Doses\n\nid,0.5,1\na,3,4\nb,5,6\n")) == ["id", "0.5", "1"]


@pytest.mark.parametrize(("late", "value"), [("1.234,5", 1234.5), ("", np.nan), ("-2,5e1", -25)])
def test_a_cell_far_down_is_read_like_the_first(read, late, value):
    column = read("a;b\n" + "7;x\n" * 50 + f"{late};x\n")["a"]
    np.testing.assert_array_equal(column, [7] * 50 + [value])
