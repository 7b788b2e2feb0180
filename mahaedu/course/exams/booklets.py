"""Lay out the papers and the keys of an exam, and print them."""

import io

from pypdf import PdfReader, PdfWriter

from mahaedu._tools.printing import print_pdf
from mahaedu.course.assigning.plan import Assignment
from mahaedu.course.templating import render

from . import answers, key
from .drawing import Version


def print_booklets(plan: Assignment, versions: list[Version], seed: str, paper: str) -> list[bytes]:
    """A PDF of each version's paper, and then one of each version's key."""
    return _split(print_pdf(exam_page(plan, versions, seed, paper)), plan.title)


def exam_page(plan: Assignment, versions: list[Version], seed: str, paper: str) -> str:
    """All the papers and then all the keys, as one HTML document to print."""
    return render(
        "exam.html", plan=plan, versions=versions, seed=seed, paper=paper, key=key, answers=answers
    )


def _split(pdf: bytes, title: str) -> list[bytes]:
    """One PDF for each booklet. Starting a browser is slow, so they were printed as one."""
    reader = PdfReader(io.BytesIO(pdf), strict=True)  # Which skips a slow search for damage.
    places = reader.named_destinations.values()
    starts = sorted(reader.get_destination_page_number(place) or 0 for place in places)
    booklets = []
    for start, stop in zip(starts, [*starts[1:], len(reader.pages)], strict=True):
        writer, content = PdfWriter(), io.BytesIO()
        for page in reader.pages[start:stop]:
            writer.add_page(page, excluded_keys=["/Annots"])
        writer.add_metadata({"/Title": title})
        writer.write(content)
        booklets.append(content.getvalue())
    return booklets
