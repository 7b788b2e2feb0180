"""A marker who fills in an exam's answer sheet."""

import openpyxl


def fill_sheet(path, typed, to=None):
    """Type into the sheet, given each id's cells by their headings, such as "1a points".

    An id that has no row gets one. Return the saved file.
    """
    book = openpyxl.load_workbook(path)
    sheet = book["Answers"]
    columns = {cell.value.partition(" (")[0]: cell.column for cell in sheet[1]}
    rows = {cell.value: cell.row for cell in sheet["A"] if cell.value}
    for student, cells in typed.items():
        row = rows.setdefault(student, len(rows) + 1)
        for heading, value in {"id": student, **cells}.items():
            sheet.cell(row, columns[heading]).value = value
    book.save(to or path)
    return to or path
