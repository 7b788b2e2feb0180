"""List what was handed in, from folders and zips. No file is left out, and none is unpacked."""

import hashlib
import io
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath, PureWindowsPath

from mahaedu.course.answers.any_file import MAX_FILE_BYTES, TOO_LARGE, read_file, read_submission
from mahaedu.course.answers.enclosures import content_of, enclosure
from mahaedu.course.answers.submission import Answer, Attachment, Submission, Upload
from mahaedu.course.record import Record

MAX_FILES = 50_000
# A student's own zip, which may sit inside the course system's, but may hold no further zip.
MAX_STUDENT_ZIP_FILES = 2_000
MAX_STUDENT_ZIP_BYTES = 4 * MAX_FILE_BYTES

CLUTTER = "it is hidden, or was left by Jupyter or the operating system"

_READ_ERRORS = (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError)


@dataclass(frozen=True)
class Received:
    """A file as it was read, under a name that no other has, and its path ``inside`` its source.

    ``source`` is the folder or zip that was given. ``attempt`` is when a course system says that
    it was sent, in a form that sorts, if the system keeps several attempts.
    """

    submission: Submission
    inside: str
    source: Path = Path()
    attempt: str = ""


def receive(sources: list[Path], record: Record, store: Path | None = None) -> Iterator[Received]:
    """Every file in these folders, zips and single files, one at a time.

    Files for a marker to see are kept in the folder ``store``, if one is given, or else in memory.
    """
    taken = set[str]()
    for source in sources:
        for upload in _uploads(source):
            name = upload.path
            if len(sources) > 1:
                is_alone = source.is_file() and source.suffix.lower() != ".zip"
                name = ((source.parent if is_alone else source) / name).as_posix()
            while name in taken:
                name += " (again)"
            taken.add(name)
            submission = replace(_read(upload, record), path=name)
            yield Received(_stored(submission, store), upload.path, source)


def _stored(submission: Submission, store: Path | None) -> Submission:
    """The submission with each data URL moved to a file, which is named after its content."""

    def moved(url: Attachment) -> Attachment:
        if not url or store is None:
            return url
        content = str(url).encode()
        path = store / hashlib.sha256(content).hexdigest()[:24]
        path.write_bytes(content)
        return path

    def stored(answer: Answer) -> Answer:
        files = tuple(_stored(file, store) for each in answer.enclosed for file in _unzipped(each))
        return replace(answer, pictures=tuple(map(moved, answer.pictures)), enclosed=files)

    answers = {
        number: {letter: stored(answer) for letter, answer in parts.items()}
        for number, parts in submission.answers.items()
    }
    return replace(submission, answers=answers, attachment=moved(submission.attachment))


def _unzipped(file: Submission) -> Iterator[Submission]:
    """A file that was attached in the class page, or the files in it if it is a zip."""
    whole = Upload(file.path, content_of(str(file.attachment)))
    kept = (upload for upload in _opened(whole) if upload.problem != CLUTTER)
    yield enclosure(next(kept, whole))
    yield from map(enclosure, kept)


def _read(upload: Upload, record: Record) -> Submission:
    if upload.problem == CLUTTER:
        return Submission(upload.path, CLUTTER, holds_answers=False)
    try:
        return read_submission(upload, record)
    except Exception as error:  # Whatever one file does to the reader, the class is graded.
        return Submission(upload.path, f"the grader failed to read it ({error!r:.200})")


def _uploads(source: Path) -> Iterator[Upload]:
    if source.is_dir():
        return _folder(source)
    if not source.is_file():
        raise ValueError(f"There is no folder or file {source}.")
    if source.suffix.lower() == ".zip":
        return _class_zip(source)
    return _opened(read_file(source, source.name))


def _folder(folder: Path) -> Iterator[Upload]:
    for count, path in enumerate(sorted(folder.rglob("*"))):
        if count >= MAX_FILES:
            raise ValueError(f"{folder} holds over {MAX_FILES:,} files. Give only the submissions.")
        name = path.relative_to(folder).as_posix()
        if path.is_symlink():
            yield Upload(name, problem="it is a link, not a file")
        elif path.is_file():
            clutter = [Upload(name, problem=CLUTTER)]
            yield from clutter if _is_clutter(name) else _opened(read_file(path, name))


def _class_zip(path: Path) -> Iterator[Upload]:
    try:
        archive = zipfile.ZipFile(path)
    except _READ_ERRORS:
        raise ValueError(f"{path.name} is damaged, or is not a zip. Download it again.") from None
    with archive:
        if len(archive.infolist()) > MAX_FILES:
            raise ValueError(f"{path.name} holds more than {MAX_FILES:,} files. Split it.")
        for member in _members(archive):
            yield from _opened(_member(archive, member, member.filename))


def _opened(upload: Upload) -> Iterator[Upload]:
    """The upload itself, or the files in it if it is a student's zip."""
    if upload.problem or not upload.path.lower().endswith(".zip"):
        yield upload
        return
    try:
        archive = zipfile.ZipFile(io.BytesIO(upload.content))
    except _READ_ERRORS:
        yield replace(upload, problem="the zip is damaged")
        return
    members = _members(archive)
    size = sum(member.file_size for member in members)
    if not members:
        yield Upload(upload.path, problem="the zip is empty")
    elif len(members) > MAX_STUDENT_ZIP_FILES or size > MAX_STUDENT_ZIP_BYTES:
        yield Upload(upload.path, problem="the zip is too large; unpack it to grade it", size=size)
    else:
        for member in members:
            yield _member(archive, member, f"{upload.path}/{member.filename}")


def _members(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    files = (member for member in archive.infolist() if not member.is_dir())
    return sorted(files, key=lambda member: member.filename)


def _member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str) -> Upload:
    name = name.replace("\\", "/")
    inside = PureWindowsPath(member.filename)
    unread = Upload(name, size=member.file_size)
    if _is_clutter(inside.as_posix()):
        return Upload(name, problem=CLUTTER)
    if inside.anchor or ".." in inside.parts:
        return replace(unread, problem="its path leads out of the zip")
    if member.file_size > MAX_FILE_BYTES:
        return replace(unread, problem=TOO_LARGE)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return replace(
            unread, problem="the zip compresses it by an unusual method; unpack the zip to grade it"
        )
    try:
        with archive.open(member) as file:
            date = "{}-{:02}-{:02} {:02}:{:02}".format(*member.date_time)
            return Upload(name, file.read(member.file_size + 1), date=date)
    except _READ_ERRORS:
        return replace(unread, problem="it is damaged or encrypted in the zip")


def _is_clutter(name: str) -> bool:
    parts = PurePosixPath(name).parts
    hidden = any(part == "__MACOSX" or (part.startswith(".") and part != "..") for part in parts)
    return hidden or not parts or name.endswith(("Thumbs.db", "desktop.ini", ".pyc"))
