"""Put students' photos and files in a folder beside the marking page, which loads them as needed.

Each is named after its content, so that it is prepared once, however often the class is graded.
"""

import io
import json
import os
import re
import subprocess
import sys
import threading
import warnings
import zipfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path, PurePosixPath

from PIL import ExifTags, Image, ImageOps

from mahaedu._tools.progress import Progress, silent
from mahaedu.course import files
from mahaedu.course.answers.enclosures import content_of
from mahaedu.course.answers.submission import Attachment, Submission

from .showing import pdf_pages
from .showing.documents import document

FOLDER = "marking-files"
LONGEST_SIDE = 1_600  # Handwriting on a whole page can still be read.
SECONDS_FOR_A_PDF = 60
#: Of what is prepared for a file. Raise it to have every file prepared again.
VERSION = 1

_SUFFIXES = {"JPEG": ".jpg", "PNG": ".png"}
_FORMATS = ["PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF"]
_LISTING, _ORIGINAL, _DOCUMENT = f"shown-{VERSION}.json", "original.zip", "document.html"
_TOO_MANY_PIXELS = Image.DecompressionBombWarning
_OPENING = threading.Lock()  # All threads share the filters of warnings.
_DAMAGED = "This file is damaged, so it cannot be shown."

#: A picture's name or address, with its width and height in pixels.
Picture = tuple[str, int, int]


@dataclass(frozen=True)
class Link:
    """The addresses, from the marking page, of all that shows one file.

    ``pictures`` are a photo or a PDF's pages, and ``document`` is a page for a frame. ``original``
    is a zip, because a browser opens a PDF or a web page that is linked to, and runs its scripts.
    ``notice`` says what could not be shown.
    """

    pictures: tuple[Picture, ...] = ()
    document: str = ""
    original: str = ""
    notice: str = ""

    @property
    def is_pdf(self) -> bool:
        """Whether its pictures are the pages of a PDF."""
        return any(address.endswith(f"/001{pdf_pages.SUFFIX}") for address, _, _ in self.pictures)


def linked(attachment: Attachment, course_folder: Path, name: str = "") -> Link:
    """Write a stored attachment for the page, unless an earlier run has.

    It is a file with this ``name``, or with no name, a picture inside an answer.
    """
    stored = Path(attachment)
    if not name:
        return _picture(stored, course_folder)
    suffix = "".join(re.findall(r"^\.[a-z0-9]{1,10}$", PurePosixPath(name).suffix.lower()))
    address = f"{FOLDER}/{stored.name}{suffix.replace('.', '-')}"
    folder = course_folder / address
    pictures, has_document, notice = _listed(folder) or _prepared(stored, suffix, folder)
    return Link(
        tuple((f"{address}/{file}", width, height) for file, width, height in pictures),
        f"{address}/{_DOCUMENT}" if has_document else "",
        f"{address}/{_ORIGINAL}",
        notice,
    )


def prepare(
    enclosed: Iterable[Submission], course_folder: Path, progress: Progress = silent
) -> None:
    """Do the work of `linked` for many files at once, on every processor."""
    distinct = {file.attachment: file.path for file in enclosed if file.attachment}
    # Threads are enough: PDFs take most of the time, and a child process draws each.
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 8))
    try:
        links = pool.map(linked, distinct, repeat(course_folder), distinct.values())
        for done, _ in enumerate(links, start=1):
            progress("Preparing files to mark", done, len(distinct))
    finally:
        pool.shutdown(cancel_futures=True)


_Listing = tuple[list[Picture], bool, str]


def _listed(folder: Path) -> _Listing | None:
    """What an earlier run prepared, if all of it is still there."""
    try:
        pictures, has_document, notice = json.loads((folder / _LISTING).read_bytes())
        needed = {_ORIGINAL, *[_DOCUMENT] * has_document, *(name for name, _, _ in pictures)}
        is_whole = needed <= {path.name for path in folder.iterdir()}
    except (OSError, TypeError, ValueError):
        return None
    return (pictures, has_document, notice) if is_whole else None


def _prepared(stored: Path, suffix: str, folder: Path) -> _Listing:
    content = content_of(stored.read_text(encoding="ascii"))
    original = io.BytesIO()
    with zipfile.ZipFile(original, "w") as archive:
        archive.writestr(f"original{suffix}", content)  # Its own name may say whose it is.
    files.write(folder / _ORIGINAL, original.getvalue())
    is_pdf = suffix == ".pdf" or content.startswith(b"%PDF-")
    listing = _pdf(content, folder) if is_pdf else _other(content, suffix, folder)
    files.write(folder / _LISTING, json.dumps(listing))
    return listing


def _pdf(content: bytes, folder: Path) -> _Listing:
    command = [sys.executable, "-P", pdf_pages.__file__, str(folder)]
    try:
        run = subprocess.run(command, input=content, capture_output=True, timeout=SECONDS_FOR_A_PDF)
    except subprocess.TimeoutExpired as stopped:
        said = (stopped.stdout or b"").decode().strip()
    else:
        said = run.stdout.decode().strip()
        if b"ImportError" in run.stderr or b"ModuleNotFoundError" in run.stderr:
            raise ValueError(
                "Showing a PDF needs the package pypdfium2, which is missing or broken. Install "
                "mahaedu again, and then run this again."
            )
    pages = [_measured(path) for path in sorted(folder.glob(f"*{pdf_pages.SUFFIX}"))]
    if said == pdf_pages.LOCKED:
        return [], False, "This PDF needs a password, so it cannot be shown."
    if not said.isdecimal() or said == "0":
        return [], False, _DAMAGED
    rest = f"Only {len(pages)} of its {said} pages are shown. The rest are in the original."
    return pages, False, rest if len(pages) < int(said) else ""


def _other(content: bytes, suffix: str, folder: Path) -> _Listing:
    if picture := _for_browser(content):
        path = folder / f"picture{picture[1]}"
        files.write(path, picture[0])
        return [_measured(path)], False, ""
    try:
        page = document(content, suffix)
    except Exception:  # A damaged notebook or Word document can raise almost anything.
        return [], False, _DAMAGED
    if not page:
        return [], False, "This file is damaged, or is of a kind that cannot be shown here."
    files.write(folder / _DOCUMENT, page)
    return [], True, ""


def _picture(stored: Path, course_folder: Path) -> Link:
    paths = (course_folder / FOLDER / f"{stored.name}{suffix}" for suffix in _SUFFIXES.values())
    path = next(filter(Path.exists, paths), None)
    if path is None:
        try:
            picture = _for_browser(content_of(stored.read_text(encoding="ascii")))
        except ValueError:
            picture = None
        if picture is None:
            return Link(notice="A picture cannot be shown here. Open the student's file.")
        path = course_folder / FOLDER / f"{stored.name}{picture[1]}"
        files.write(path, picture[0])
    name, width, height = _measured(path)
    return Link(((f"{FOLDER}/{name}", width, height),))


def _measured(path: Path) -> Picture:
    with Image.open(path) as image:
        return path.name, *image.size


def _for_browser(content: bytes) -> tuple[bytes, str] | None:
    """A picture, upright and no larger than is useful, and its suffix. None if it is not one."""
    try:
        with _OPENING, warnings.catch_warnings(action="error", category=_TOO_MANY_PIXELS):
            image = Image.open(io.BytesIO(content), formats=_FORMATS)
        is_plain = image.format in _SUFFIXES and ExifTags.Base.Orientation not in image.getexif()
        if is_plain and max(image.size) <= LONGEST_SIDE:
            return content, _SUFFIXES[str(image.format)]
        image.thumbnail((LONGEST_SIDE, LONGEST_SIDE), reducing_gap=1.0)
        upright = ImageOps.exif_transpose(image).convert("RGBA")
    except Exception:  # A damaged picture can raise almost anything.
        return None
    on_white = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)
    small = io.BytesIO()
    on_white.convert("RGB").save(small, "JPEG", quality=70)
    return small.getvalue(), ".jpg"
