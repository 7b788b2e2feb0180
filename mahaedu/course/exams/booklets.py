"""Lay out the papers and the keys of an exam, and print them."""

import io
import json
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from markupsafe import Markup
from pypdf import PdfReader, PdfWriter

from mahaedu._tools.javascript import bundle
from mahaedu._tools.printing import print_pdf
from mahaedu.course.assigning.plan import Assignment
from mahaedu.course.templating import markdown, render
from mahaedu.practice.material import File, relink

from . import answers, key
from .drawing import Version, shared_answers
from .formula_sheet import formula_sheet
from .printed_data import printed_data

#: The smallest type, in points, to which anything is shrunk.
SMALLEST_TYPE = 8
#: A picture is not shrunk until its shorter side is less than this, in millimetres.
SMALLEST_PICTURE = 20

# The width and height inside the margins that exam.css sets, in millimetres.
_PRINTED_AREA = {"a4": (179, 266), "letter": (185, 248)}
_SCRIPT = Path(__file__).parents[1] / "templates" / "exam.js"
_SHRUNK = f"even in {SMALLEST_TYPE}-point type"
_FAULTS = {
    "formula": f"a formula or matrix is too large for the page, {_SHRUNK}. Split it up.",
    "table": f"a table is too wide for the page, {_SHRUNK}. Split it, or turn it on its side.",
    "picture": (
        f"a picture would be less than {SMALLEST_PICTURE} mm across once it fits the page. "
        "Cut it into several pictures."
    ),
    "unreadable": "a picture is damaged, or is on the web and out of reach. Save a new copy of it.",
    "wide": "its text or its answer boxes are too wide for the page. Split it up.",
    "long": f"it is longer than one page, {_SHRUNK}. Give a shorter one as `formulas`.",
}


def print_booklets(plan: Assignment, versions: list[Version], seed: str, paper: str) -> list[bytes]:
    """A PDF of each version's paper, and then one of each version's key.

    Whatever cannot be printed whole raises a ValueError that names its question.
    """
    # Held in the page itself, a picture would be there again for each of up to 200 versions.
    with tempfile.TemporaryDirectory(prefix="mahaedu-pictures-") as scratch:
        page = exam_page(plan, versions, seed, paper, partial(_saved, Path(scratch)))
        pdf = print_pdf(page, loads=Path(scratch))
    reader = PdfReader(io.BytesIO(pdf), strict=True)  # Which skips a slow search for damage.
    _check_fit(reader)
    return _split(reader, plan.title)


def exam_page(
    plan: Assignment,
    versions: list[Version],
    seed: str,
    paper: str,
    address_of: Callable[[File], str] = lambda file: file.data_uri,
) -> str:
    """All the papers and then all the keys, as one HTML document to print."""

    def show(text: str, inline: bool = False) -> Markup:
        return Markup(relink(str(markdown(text, inline)), address_of))

    for number, item in enumerate(plan.items, start=1):
        if item.upload:
            raise ValueError(
                f"Question {number} asks for a file, which cannot be handed in on paper. Remove "
                "its upload = true, or set it with `mahaedu assign`."
            )
    width, height = _PRINTED_AREA[paper]
    limits = {"height": height, "type": SMALLEST_TYPE, "picture": SMALLEST_PICTURE}
    return render(
        "exam.html",
        plan=plan,
        versions=versions,
        seed=seed,
        paper=paper,
        width=width,
        formulas=formula_sheet(plan, versions),
        shared=shared_answers(versions),
        script=Markup(f"{bundle(_SCRIPT)}.fitWhenLoaded({json.dumps(limits)});"),
        show=show,
        printed_data=printed_data,
        key=key,
        answers=answers,
    )


def _saved(folder: Path, file: File) -> str:
    path = folder / (file.name if file.is_picture else file.key)
    if not path.exists():
        path.write_bytes(file.content)
    return path.as_uri()


def _check_fit(reader: PdfReader) -> None:
    """Raise what exam.js could not fit. Its one way to tell us is the title of the PDF."""
    try:
        faults = json.loads(reader.metadata.title or "" if reader.metadata else "")
    except ValueError:
        raise ValueError(
            "The browser did not measure the pages, so something might be cut off. Let it run "
            "JavaScript, or put the path of another in the environment variable MAHAEDU_BROWSER."
        ) from None
    if faults:
        raise ValueError("\n".join(f"{place}: {_FAULTS[fault]}" for place, fault in faults))


def _split(reader: PdfReader, title: str) -> list[bytes]:
    """One PDF for each booklet. Starting a browser is slow, so they were printed as one."""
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
