"""The data that an instructor's question hands to Python or links to, as tables for a paper."""

from mahaedu.practice import Question, given
from mahaedu.practice.material import files_in

#: More values than this in one table are no use to a student with a pen.
MAX_VALUES = 1000


def printed_data(asked: Question | str, place: str) -> list[given.Table]:
    """The tables to print under a question or some Markdown. An error calls it ``place``."""
    text, tables = (
        (asked, []) if isinstance(asked, str) else (asked.markdown(), given.unshown(asked))
    )
    for file in files_in(text):
        if file.is_picture:
            continue
        if not (table := given.file_as_table(file)):
            raise ValueError(
                f"{place}: the link to {file.name} would be lost on paper. Only pictures and CSV "
                "tables can be printed. Put what students need in the text, and remove the link."
            )
        tables.append(table)
    for table in tables:
        if (count := sum(map(len, table.rows))) > MAX_VALUES:
            raise ValueError(
                f"{place}: the data {table.name} has {count:,} values, and a paper prints at most "
                f"{MAX_VALUES:,}. Give fewer, or give a summary of them."
            )
    return tables
