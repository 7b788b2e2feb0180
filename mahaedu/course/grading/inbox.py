"""List what was handed in, from folders and zips. Nothing is ever unpacked to disk."""

import io
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath, PureWindowsPath

MAX_FILE_BYTES = 50_000_000
MAX_FILES = 50_000
# A student's own zip, which may sit inside the LMS's, but may hold no further zip.
MAX_STUDENT_ZIP_FILES = 2_000
MAX_STUDENT_ZIP_NOTEBOOKS = 20


_READ_ERRORS = (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError)
_TOO_LARGE = f"it is larger than {MAX_FILE_BYTES // 10**6} MB"


@dataclass(frozen=True)
class Upload:
    """One file, by its path inside the folder or zip: its content, or why there is none."""

    path: str
    content: bytes = b""
    problem: str = ""


def uploads(sources: Sequence[Path]) -> Iterator[Upload]:
    """Every file in these folders, zips and single notebooks, one at a time."""
    for source in sources:
        if source.is_dir():
            yield from _folder(source)
        elif not source.is_file():
            raise ValueError(f"There is no folder or file {source}.")
        elif source.suffix.lower() == ".zip":
            yield from _class_zip(source)
        else:
            yield from _opened(read_file(source, source.name))


def _folder(folder: Path) -> Iterator[Upload]:
    for count, path in enumerate(sorted(folder.rglob("*"))):
        if count >= MAX_FILES:
            raise ValueError(f"{folder} holds over {MAX_FILES:,} files. Give only the submissions.")
        name = path.relative_to(folder).as_posix()
        if _is_clutter(name):
            continue
        if path.is_symlink():
            yield Upload(name, problem="it is a link, not a file")
        elif path.is_file():
            yield from _opened(read_file(path, name))


def read_file(path: Path, name: str) -> Upload:
    """One file on disk, under this name."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            return Upload(name, problem=_TOO_LARGE)
        return Upload(name, path.read_bytes())
    except OSError as error:
        return Upload(name, problem=f"it cannot be opened ({error.strerror})")


def _class_zip(path: Path) -> Iterator[Upload]:
    try:
        archive = zipfile.ZipFile(path)
    except _READ_ERRORS:
        raise ValueError(f"{path.name} is not a whole zip file. Download it again.") from None
    with archive:
        if len(archive.infolist()) > MAX_FILES:
            raise ValueError(f"{path.name} holds more than {MAX_FILES:,} files. Split it.")
        for member in _members(archive):
            yield from _opened(_read(archive, member, member.filename))


def _opened(upload: Upload) -> Iterator[Upload]:
    """The upload itself, or the notebooks in it if it is a student's zip."""
    if upload.problem or not upload.path.lower().endswith(".zip"):
        yield upload
        return
    try:
        archive = zipfile.ZipFile(io.BytesIO(upload.content))
    except _READ_ERRORS:
        yield Upload(upload.path, problem="the zip is damaged")
        return
    notebooks = [m for m in _members(archive) if m.filename.lower().endswith(".ipynb")]
    if not notebooks:
        yield Upload(upload.path, problem="the zip holds no notebook")
    elif len(archive.infolist()) > MAX_STUDENT_ZIP_FILES or (
        len(notebooks) > MAX_STUDENT_ZIP_NOTEBOOKS
    ):
        yield Upload(upload.path, problem="the zip holds too many files; unpack it to grade them")
    else:
        for member in notebooks:
            yield _read(archive, member, f"{upload.path}/{member.filename}")


def _members(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    members = sorted(archive.infolist(), key=lambda member: member.filename)
    return [member for member in members if not _is_clutter(member.filename)]


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str) -> Upload:
    name = name.replace("\\", "/")
    inside = PureWindowsPath(member.filename)
    if inside.anchor or ".." in inside.parts:
        return Upload(name, problem="its path leads out of the zip")
    if member.file_size > MAX_FILE_BYTES:
        return Upload(name, problem=_TOO_LARGE)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return Upload(name, problem="it is not compressed in the usual way")
    try:
        with archive.open(member) as file:
            return Upload(name, file.read(member.file_size + 1))
    except _READ_ERRORS:
        return Upload(name, problem="it is damaged or encrypted in the zip")


def _is_clutter(name: str) -> bool:
    """Folders, and what Jupyter and the operating system leave beside a student's files."""
    parts = PurePosixPath(name.replace("\\", "/")).parts
    hidden = any(part == "__MACOSX" or (part.startswith(".") and part != "..") for part in parts)
    return hidden or not parts or name.endswith(("/", "Thumbs.db", "desktop.ini"))
