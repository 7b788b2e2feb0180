"""A question's ``given`` data as tables, for a reader who has no Python."""

import ast
import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import zip_longest
from typing import Any

from .bank import book_ids
from .markup import escape
from .material import File, files_in
from .question import Question

#: A screen shows a table in full if it has no more rows or columns than this.
MOST_SHOWN = 30
_FIRST_SHOWN = 8
_WORD = re.compile(r"(?<![\w^.])-?\d+(?:\.\d+)?(?:e[-+]\d+)?|(?<![\w\\])[^\W\d]\w*")


@dataclass(frozen=True)
class Table:
    """Values as text. A number, a vector and a matrix have no ``headings``. A gap is empty.

    ``ending`` follows the name in the name of its CSV file.
    """

    name: str
    headings: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    ending: str = ".csv"

    @property
    def width(self) -> int:
        """The number of columns."""
        return max(map(len, [self.headings, *self.rows]))

    def markdown(self) -> str:
        """The name in bold, and then the values."""
        name = f"**{escape(self.name)}**"
        if not self.headings and len(self.rows) == 1:
            return f"{name}: {', '.join(escape(cell) or 'missing' for cell in self.rows[0])}"
        headings = [*self.headings, *[""] * (self.width - len(self.headings))]
        lines = [map(escape, headings), ["---:"] * self.width, *(map(escape, r) for r in self.rows)]
        return f"{name}\n\n" + "\n".join(f"| {' | '.join(line)} |" for line in lines)

    def preview(self) -> str:
        """Markdown with a link to the CSV file. Of a large table it shows only the start."""
        height, width = len(self.rows), self.width
        if height * width == 1:
            return self.markdown()
        link = f"[{escape(self.file().name)}]({self.file().address})"
        if max(height, width) <= MOST_SHOWN:
            return f"{self.markdown()}\n\nDownload {link}."
        rows, columns = (size if size <= MOST_SHOWN else _FIRST_SHOWN for size in (height, width))
        start = Table(
            self.name, self.headings[:columns], tuple(r[:columns] for r in self.rows[:rows])
        )
        whole = f"{width:,} values" if height == 1 else f"{height:,} rows and {width:,} columns"
        return f"{start.markdown()}\n\nThat is only the start. Download {link} for all {whole}."

    def file(self) -> File:
        """The values as a CSV file."""
        return self._file

    @cached_property
    def _file(self) -> File:
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(filter(None, [self.headings, *self.rows]))
        # Without this mark Excel garbles accents.
        encoding = "utf-8" if text.getvalue().isascii() else "utf-8-sig"
        return File.of(
            self.name.removesuffix(".csv") + self.ending, text.getvalue().encode(encoding)
        )


def unshown(question: Question) -> list[Table]:
    """A table for each value in ``given`` that the question's own text does not show in full.

    >>> from mahaedu.practice import ask
    >>> part = ask.number("What is the first entry of $y$?", 5)
    >>> data = {"x": [1, 2], "y": [5, 6]}
    >>> question = ask.question("$x = (1, 2)$.", part, hints=[], solution="", given=data)
    >>> [table.markdown() for table in unshown(question)]
    ['**y**: 5, 6']
    """
    if not question.given or question.id in book_ids():
        return []  # The book's prompts show their data, though some do so in words.
    # The table `lakes` may be a sample of the linked lakes.csv, and must not be taken for it.
    linked = {file.name.casefold() for file in files_in(question.markdown())}
    return [
        replace(table, ending="-given.csv") if f"{table.name}.csv".casefold() in linked else table
        for table in tables(question.given)
        if not _is_shown(table, question)
    ]


def tables(source: str) -> list[Table]:
    """A table for each value that a question's ``given`` defines. The source is read, never run."""
    return [table for line in source.split("\n") for table in _defined_by(line)]


@lru_cache(maxsize=32)
def _defined_by(line: str) -> tuple[Table, ...]:
    """A table that a whole class shares is read once, though their other values differ."""
    match ast.parse(line).body:
        case [ast.Assign(targets=[ast.Name(id=name)], value=value)]:
            return tuple(_tables(name, _value(value)))
    return ()


def file_as_table(file: File) -> Table | None:
    """A linked ``.csv`` or ``.tsv`` file as a table. None for any other file."""
    if not file.name.lower().endswith((".csv", ".tsv")):
        return None
    try:
        text = file.content.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = file.content.decode("utf-16" if b"\0" in file.content else "cp1252", "replace")
    separator = max("\t;,", key=text.partition("\n")[0].count) if text else ","
    if separator not in text.partition("\n")[0]:
        separator = "\t"  # There is one column, in which a comma may be a decimal point.
    try:
        rows = [
            tuple(r) for r in csv.reader(io.StringIO(text, newline=""), delimiter=separator) if r
        ]
    except csv.Error:
        return None
    return Table(file.name, rows[0], tuple(rows[1:])) if rows else None


def _is_shown(table: Table, question: Question) -> bool:
    """Whether the text has every row, or every column. One value alone may be there by chance."""
    text = _words(question.prompt, *(part.prompt for part in question.parts.values()))
    return any(
        all(len(line) > 1 and all(line) and _words(*line) in text for line in lines)
        for lines in (table.rows, zip_longest(*table.rows, fillvalue=""))
    )


def _words(*texts: str) -> str:
    """The numbers and words of some texts, without the LaTeX and the punctuation between them."""
    words = _WORD.findall(" ".join(texts).replace("−", "-"))
    return f" {' '.join(word.removesuffix('.0') for word in words)} "


def _value(node: ast.expr) -> Any:
    """Lists, dictionaries and text. A DataFrame becomes a `Table`."""
    match node:
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return [_value(item) for item in items]
        case ast.Dict(keys=keys, values=values):
            return {_text(_value(k)): _value(v) for k, v in zip(keys, values, strict=True) if k}
        case ast.Call(func=ast.Attribute(attr="DataFrame"), args=[data], keywords=keywords):
            return _frame(keywords, _value(data))
        case ast.Call(func=ast.Attribute(attr="Series"), args=[data], keywords=keywords):
            return _frame(keywords, {"value": _value(data)})
        case ast.Call(args=[first, *_]):
            return _value(first)
        case ast.Constant(value=value):
            return "" if value is None else str(value)
    text = ast.unparse(node).replace("np.", "")
    return "" if text in ("nan", "pd.NaT") else text


def _frame(keywords: list[ast.keyword], columns: dict[str, list[Any]]) -> Table:
    """The only keyword is ``index``, whose labels come first, under its name if it has one."""
    labels = []
    for index in (keyword.value for keyword in keywords):
        names = [_value(name.value) for name in getattr(index, "keywords", [])]
        labels.append(("".join(map(_text, names)), _value(index)))
    named = [*labels, *columns.items()]
    rows = zip(*(map(_text, column) for _, column in named), strict=True)
    return Table("", tuple(name for name, _ in named), tuple(rows))


def _tables(name: str, value: Any) -> Iterator[Table]:
    if isinstance(value, Table):
        yield Table(name, value.headings, value.rows)
    elif isinstance(value, dict):
        for key, entry in value.items():
            yield from _tables(f"{name}[{key}]", entry)
    elif not isinstance(value, list):
        yield Table(name, (), ((value,),))
    elif not value or not all(isinstance(row, list) for row in value):
        yield Table(name, (), (tuple(map(_text, value)),))
    elif any(isinstance(entry, list) for row in value for entry in row):
        yield from _tables(name, dict(enumerate(value)))
    else:
        yield Table(name, (), tuple(tuple(map(_text, row)) for row in value))


def _text(value: Any) -> str:
    return f"({', '.join(map(_text, value))})" if isinstance(value, list) else str(value)
