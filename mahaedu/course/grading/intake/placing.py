"""Find whose a file is when neither its content nor a course system says, as with most PDFs."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from mahaedu.course.lms import Origin, Student

from .inbox import Received

# A shorter number in a file's name may be that of a lab, a scan or a year.
_DIGITS_OF_A_SURE_ID = 5


class Placing(NamedTuple):
    """The ``people`` to whom a file goes, and any ``doubt`` that the instructor must settle first.

    While a file ``may_be_anybodys``, nobody's blank is given zero.
    """

    people: Sequence[Student] = ()
    doubt: str = ""
    may_be_anybodys: bool = False


def place_photos(
    received: Sequence[Received],
    origins: Sequence[Origin],
    named: Sequence[list[Student]],
    students: Sequence[Student],
) -> list[Placing]:
    """Place each file of an assignment that asks for none. ``named`` are the senders known so far.

    Such a file is only ever shown beside a student's answers, so a likely sender will do.
    """
    return [
        Placing(
            people or named_in(file.inside, students),
            may_be_anybodys=_goes_by_a_number(file, origin, people, students),
        )
        for file, origin, people in zip(
            received, origins, _with_neighbours(received, named), strict=True
        )
    ]


def place_uploads(
    received: Sequence[Received],
    origins: Sequence[Origin],
    named: Sequence[list[Student]],
    students: Sequence[Student],
) -> list[Placing]:
    """The same where a question asks for a file. That earns points, so the sender must be sure.

    A file goes by the name in its path, or else with the other files in its folder or zip. In a
    class with no roster, the rest are filed under the name of their own folder, zip or file.
    """
    known = students or list(dict.fromkeys(person for people in named for person in people))
    by_name = [
        Placing(people)
        if file.submission.holds_answers or origin.sender or origin.skip
        else _by_name(file, people, known)
        for file, origin, people in zip(received, origins, named, strict=True)
    ]
    paths = _below_the_top(received)
    senders: dict[tuple[Path, PurePosixPath], set[Student]] = defaultdict(set)
    personal = set()  # A zip is one student's, and so is a folder with one student's answers.
    for file, path, placing in zip(received, paths, by_name, strict=True):
        for folder in path.parents[:-1]:
            senders[file.source, folder].update(placing.people)
            if file.submission.holds_answers or any(p.endswith(".zip") for p in folder.parts):
                personal.add((file.source, folder))

    def by_folder(file: Received, path: PurePosixPath) -> Placing:
        for around in ((file.source, folder) for folder in path.parents[:-1]):
            if len(senders[around]) > 1:
                return Placing()
            if senders[around]:
                is_sure = around in personal
                doubt = f"{file.submission.path} names nobody, but is beside this student's file."
                return Placing(list(senders[around]), "" if is_sure else doubt, not is_sure)
        if students:
            people = _sure_of(file.source.name, students)
            return Placing(people if len(people) == 1 else ())
        is_loose = len(path.parts) == 1
        name = path.stem if is_loose else path.parts[0].removesuffix(".zip")
        return Placing([Student(name)], may_be_anybodys=is_loose)

    return [
        placing if placing.people or placing.may_be_anybodys or origin.skip else by_folder(file, at)
        for file, origin, at, placing in zip(received, origins, paths, by_name, strict=True)
    ]


def named_in(path: str, students: Sequence[Student]) -> list[Student]:
    """Those whose id or name is among the words of a path, as in ``s002_q4.jpg``."""
    found = _words(path)
    return [s for s in students if any(text and _words(text) in found for text in (s.id, s.name))]


def _by_name(file: Received, filed_under: Sequence[Student], known: Sequence[Student]) -> Placing:
    """``filed_under`` is the student whose id is the whole name of the file or of its folder."""
    path, sure = file.submission.path, _sure_of(file.inside, known)
    folders = {_words(part.removesuffix(".zip")) for part in PurePosixPath(file.inside).parts[:-1]}
    by_folder = [student for student in sure if not folders.isdisjoint(_spellings(student))]
    if filed_under := filed_under or (by_folder if len(by_folder) == 1 else []):
        other = next((student for student in sure if student not in filed_under), None)
        doubt = other and f"{path} also names {other.id}, so it may not be this student's."
        return Placing(filed_under, doubt or "", may_be_anybodys=bool(other))
    people = sure or named_in(file.inside, known)
    if len(people) > 1:
        return Placing(may_be_anybodys=True)
    if people and not sure:
        doubt = f"Only a number in its name says that {path} is this student's."
        return Placing(people, doubt, may_be_anybodys=True)
    if people and (other := _partly_named(file.inside, people[0], known)):
        doubt = f"{path} also has part of the name of {other.id}, so it may not be this student's."
        return Placing(people, doubt, may_be_anybodys=True)
    return Placing(people)


def _partly_named(path: str, named: Student, known: Sequence[Student]) -> Student | None:
    """Another student, if a folder has one of their names, as in "Roe/A reply to Ann Lee.pdf"."""
    own = _words(named.name).split()
    folders = {_words(part).strip() for part in PurePosixPath(path).parts[:-1]}
    words = {word for word in folders if word.isalpha() and word not in own}
    return next((s for s in known if words and not words.isdisjoint(_words(s.name).split())), None)


@lru_cache(maxsize=8_192)
def _spellings(student: Student) -> frozenset[str]:
    """Their id and email, and their name with either end first, with or without its spaces."""
    words = _words(student.name).split()
    orders = (words[start:] + words[:start] for start in range(len(words)))
    names = (between.join(order) for order in orders for between in (" ", ""))
    texts = (student.id, student.email, *names)
    return frozenset(
        _words(text)
        for text in texts
        if _words(text).strip() and not (text.isdecimal() and len(text) < _DIGITS_OF_A_SURE_ID)
    )


def _sure_of(path: str, students: Sequence[Student]) -> list[Student]:
    """Those whom a path names by more than a short number. Ann Lee is not in "Mary Ann Lee"."""
    found = _words(path)
    matches = [(s, text) for s in students for text in _spellings(s) if text in found]
    longest = (s for s, own in matches if not any(own in w and own != w for _, w in matches))
    return list(dict.fromkeys(longest))


def _below_the_top(received: Sequence[Received]) -> list[PurePosixPath]:
    """Each file's path, without the folders that hold the whole download and so are nobody's."""
    shared: dict[Path, set[PurePosixPath]] = {}
    for file in received:
        outside_a_zip = set(PurePosixPath(file.inside.partition(".zip/")[0]).parents)
        shared[file.source] = shared.get(file.source, outside_a_zip) & outside_a_zip
    top = {
        source: max((len(p.parts) for p in found), default=0) for source, found in shared.items()
    }
    return [PurePosixPath(*PurePosixPath(f.inside).parts[top[f.source] :]) for f in received]


def _with_neighbours(
    received: Sequence[Received], named: Sequence[list[Student]]
) -> list[list[Student]]:
    """A file that names nobody, such as a photo, goes with one sender's folder or zip."""
    folders = [
        PurePosixPath(file.submission.path).parent if "/" in file.inside else None
        for file in received
    ]
    senders: dict[PurePosixPath | None, set[tuple[Student, ...]]] = defaultdict(set)
    for folder, people in zip(folders, named, strict=True):
        if folder and people:
            senders[folder].add(tuple(people))
    only = {folder: list(found.pop()) for folder, found in senders.items() if len(found) == 1}
    return [people or only.get(folder, []) for folder, people in zip(folders, named, strict=True)]


def _goes_by_a_number(
    file: Received, origin: Origin, placed: Sequence[Student], students: Sequence[Student]
) -> bool:
    """Whether all that connects a photo or a PDF with a student is a number in its name.

    Cameras and scanners number their files, so ``IMG_1042.jpg`` need not be student 1042's.
    """
    is_in_own_folder = bool(placed) and "/" in file.inside
    if file.submission.holds_answers or origin.sender or origin.skip or is_in_own_folder:
        return False
    by_words = [replace(s, id="") if s.id.isdecimal() else s for s in students]
    return bool(named_in(file.inside, students)) and not named_in(file.inside, by_words)


@lru_cache(maxsize=65_536)
def _words(text: str) -> str:
    """The words in lower case. macOS stores é in a file's name as two characters, e and ´."""
    composed = unicodedata.normalize("NFC", text).casefold()
    return " {} ".format(" ".join(re.findall(r"[^\W_]+", composed)))
