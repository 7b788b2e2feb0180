"""Read a term's graded folders, in the order in which they were set."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from ipaddress import ip_address
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from mahaedu._tools.progress import Progress
from mahaedu.course.address import course_address
from mahaedu.course.files import some
from mahaedu.course.grading.output.results_file import Graded, how_to_grade, read_results

MAX_FOLDERS = 100


def read_term(folders: Sequence[Path], progress: Progress) -> list[Graded]:
    """Each folder's results. One error names every folder that has to be graded first."""
    if not 0 < len(folders) <= MAX_FOLDERS:
        raise ValueError(f"Give from 1 to {MAX_FOLDERS} graded folders, not {len(folders)}.")
    assignments, problems = list[Graded](), list[str]()
    for done, folder in enumerate(folders, start=1):
        try:
            assignments.append(_current(folder, assignments))
        except ValueError as error:
            problems.append(str(error))
        progress("Reading", done, len(folders))
    if problems:
        raise ValueError("\n".join(problems))
    return in_order(assignments)


def _current(folder: Path, earlier: Sequence[Graded]) -> Graded:
    graded = read_results(folder)
    if same := next((other for other in earlier if other.code == graded.code), None):
        raise ValueError(f"{same.folder} and {folder} hold the same assignment. Give it once.")
    if graded.changed:
        raise ValueError(
            f"{folder} has changed since it was graded ({some(graded.changed)}), so its scores "
            f"may be out of date. {how_to_grade(folder)}"
        )
    return graded


def in_order(given: Sequence[Graded]) -> list[Graded]:
    """The order given, unless the due dates or the numbers in the folders' names show it wrong.

    A shell turns ``week*`` into week1, week10, week2. Assignments change places only with others
    of their kind, so an exam that has no date stays where it was put.
    """
    ordered = list(given)

    def sort_among(places: Sequence[int], key: Callable[[Graded], Any]) -> None:
        for place, each in zip(places, sorted((ordered[p] for p in places), key=key), strict=True):
            ordered[place] = each

    names = [each.folder.name for each in given]
    stems = [re.sub(r"\d+", "0", name) for name in names]
    for stem in dict.fromkeys(stems):
        places = [place for place, other in enumerate(stems) if other == stem]
        if [names[place] for place in places] == sorted(names[place] for place in places):
            sort_among(places, lambda each: [*map(int, re.findall(r"\d+", each.folder.name))])
    sort_among([place for place, each in enumerate(ordered) if each.due], lambda each: each.due)
    return ordered


def titles(assignments: Sequence[Graded]) -> list[str]:
    """A different name for each assignment: its title, with its folder if another shares that."""
    counts = Counter(each.title for each in assignments)
    names = Counter((each.title, each.folder.name) for each in assignments)
    return [
        each.title
        if counts[each.title] == 1
        else f"{each.title}, {each.folder.name if names[each.title, each.folder.name] == 1 else n}"
        for n, each in enumerate(assignments, start=1)
    ]


def site_address(assignments: Sequence[Graded]) -> str:
    """The latest address of the course's site that would work on a student's computer."""
    addresses = (each.book or course_address(each.folder) for each in reversed(assignments))
    return next((address for address in addresses if address and not _is_local(address)), "")


def _is_local(address: str) -> bool:
    host = urlsplit(address).hostname or ""
    try:
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
