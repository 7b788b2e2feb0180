"""Set an assignment: draw each student's questions, freeze them, and write the notebooks."""

import secrets
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from os import PathLike
from pathlib import Path

import mahaedu
from mahaedu._input.addresses import web_address
from mahaedu._tools.progress import Progress, silent
from mahaedu._tools.wheel import WHEEL_NAME, build_wheel
from mahaedu.course import files, lms
from mahaedu.course.address import course_address
from mahaedu.course.answers.forms import CODE_PREFIX
from mahaedu.course.answers.notebook.writing import is_as_issued, notebook_text
from mahaedu.course.grading.marks.marks_file import MARKS, MarksFile
from mahaedu.course.record import LMS_EXPORT, RECORD, UNFINISHED, QuestionSet, Record

from . import class_page, posting
from .due import read_due
from .enrolment import enrol
from .limits import within_limits
from .pieces import Pieces
from .plan import Assignment, bank_of, pools, read_assignment


@dataclass(frozen=True, repr=False)
class Release:
    """What :func:`assign` wrote.

    ``edited`` are notebooks left alone, as they had changed, and ``left`` the ids of students
    who are no longer on the roster. ``renamed`` gives the new id of each student whose id has
    changed. ``note`` says what the class page lacks, if anything. With a site, ``hosted`` is the
    class page in the site's folder, and ``link`` is what to post.
    """

    folder: Path
    handout: Path
    notebooks: tuple[Path, ...]
    new: int
    edited: tuple[Path, ...]
    left: tuple[str, ...]
    renamed: dict[str, str]
    note: str = ""
    hosted: Path | None = None
    link: str = ""

    def __repr__(self) -> str:
        left = (
            f"No longer on the roster: {files.some(self.left)}. They keep their questions, and "
            "anything that they hand in is still graded."
        )
        moved = (
            "A browser keeps answers under the id that was typed. Before you post the new page, "
            "ask anyone whose id has changed to choose Keep a copy, and to load it afterwards."
        )
        post = (
            f"Upload {self.hosted.parent} to the site. Then post this link, where only the class "
            f"can see it:\n{self.link}"
            if self.hosted
            else f"Post {self.handout} for the class. It cannot run on an iPhone or iPad. For a "
            "link that can, or to update one, add --site."
        )
        return "\n".join(
            [
                f"Notebooks in {self.folder / 'release'}: {len(self.notebooks)} ({self.new} new).",
                *(f"{path.name} has been edited, so it was left as it is." for path in self.edited),
                *(
                    f"{old} is now {new}: the name and email match, so they keep their questions."
                    for old, new in self.renamed.items()
                ),
                *([moved] if self.renamed else []),
                *([left] if self.left else []),
                *([self.note] if self.note else []),
                post,
                f"Keep {self.folder / RECORD} private and backed up: it holds the answers.",
            ]
        )


def assign(
    assignment: str | PathLike[str],
    out: str | PathLike[str],
    *,
    roster: str | PathLike[str] | None = None,
    versions: int | None = None,
    site: str | PathLike[str] | None = None,
    book: str = "",
    due: str = "",
    progress: Progress = silent,
) -> Release:
    """Write a notebook for each student. Running it again adds late joiners and changes no numbers.

    Parameters
    ----------
    assignment : path or str
        A TOML file, or the name of a ready assignment.
    out : path
        The course folder, one for each assignment.
    roster : path, optional
        A CSV or .xlsx file of ids, names and emails, or a course system's export.
    versions : int, optional
        Without a roster, how many different notebooks to write. One by default.
    site : path, optional
        The folder of the course's site. The class page is put into its folder ``assignments``.
    book : str, optional
        The site's web address, for the link to the class page and for the links in feedback. It
        takes the place of the assignment's own ``book``, and of the one in ``course.toml``.
    due : str, optional
        The due date, such as ``"2027-02-05 17:00"``, in place of the assignment's own ``due``.
    progress : callable, optional
        Called with a stage's name, the steps done and the steps in all.
    """
    if roster is not None and versions is not None:
        raise ValueError(
            "Give --roster or --versions, not both. With a roster, everyone gets their own version."
        )
    if versions is not None and not 1 <= versions <= lms.MAX_STUDENTS:
        raise ValueError(
            f"The number of versions must be from 1 to {lms.MAX_STUDENTS:,}, not {versions}."
        )
    folder, plan = Path(out), read_assignment(Path(assignment))
    if book:
        plan = replace(plan, book=web_address(book, "--book"))
    if due:
        plan = replace(plan, due=read_due(due, "--due"))
    listed = None if roster is None else lms.read_roster(Path(roster))
    site_folder = None if site is None else Path(site)
    if site_folder:
        # The name of a ready assignment is no file.
        given = [Path(path) for path in (roster, assignment) if path and Path(path).is_file()]
        plan = replace(plan, book=plan.book or course_address(folder, site_folder))
        posting.check_site(site_folder, plan.book, folder, *given)
    is_new = not folder.exists()
    with files.locked(folder):
        try:
            return _release(folder, plan, listed, versions or 1, site_folder, progress)
        except ValueError as error:
            refusal = error
    # A mistyped exercise or a missing picture should leave no folder behind.
    if is_new and not (folder / UNFINISHED).exists():
        with suppress(OSError):
            (folder / ".lock").unlink(missing_ok=True)
            folder.rmdir()
    raise refusal


def _release(
    folder: Path,
    plan: Assignment,
    listed: lms.Roster | None,
    versions: int,
    site: Path | None,
    progress: Progress,
) -> Release:
    """Bring the folder up to date. If this is stopped at any point, running it again finishes."""
    before = _earlier(folder)
    record = _updated(before, plan, listed, folder)
    posted = posting.place(site, folder, record) if site else None
    wanted = _wanted(record, versions)
    question_sets = chain(record.question_sets, _drawn(record, plan, wanted, progress))
    record = replace(record, question_sets=list(within_limits(record, question_sets)))
    files.write(folder / UNFINISHED, "")
    # The record goes first: no notebook may exist that cannot be graded.
    files.write(folder / RECORD, record.to_json(), private=True)
    if listed and listed.is_export:
        files.write(folder / LMS_EXPORT, listed.to_csv())
    if not (folder / MARKS).exists():
        files.write(folder / MARKS, MarksFile().content())

    texts, shared, edited = {}, Pieces(), []
    for question_set in record.question_sets:
        path, text = folder / "release" / question_set.file, notebook_text(record, question_set)
        if not _write_notebook(path, text.encode(), record):
            edited.append(path)
        texts[question_set.code] = shared.taken_from(text)
    wheel = build_wheel()
    id_heading, link = listed.id_heading if listed else "", posted.link if posted else ""
    page = class_page.page(record, id_heading, texts, shared, wheel, link, progress)
    files.write(handout := folder / "class.html", page.single_file)
    if posted:
        posted.write(page.hosted, wheel)
    if not listed:
        members = {
            question_set.file: notebook_text(record, question_set).encode()
            for question_set in record.question_sets
        }
        files.write(folder / "class.zip", files.zipped(members | {WHEEL_NAME: wheel}))
    files.write(folder / "release" / WHEEL_NAME, wheel)
    (folder / UNFINISHED).unlink()
    notebooks = tuple(
        folder / "release" / question_set.file for question_set in record.question_sets
    )
    pairs = zip(before.students if before else [], record.students, strict=False)
    renamed = {old.id: new.id for old, new in pairs if old.id != new.id}
    return Release(
        folder,
        handout,
        notebooks,
        len(wanted),
        tuple(edited),
        tuple(record.left),
        renamed,
        page.note,
        posted.page if posted else None,
        link,
    )


def _earlier(folder: Path) -> Record | None:
    """The record of the assignment that is in this folder already, if there is one."""
    if (folder / RECORD).exists():
        record = Record.load(folder)
        if record.on_paper:
            raise ValueError(f"{folder} holds a paper exam. Give a new folder.")
        return record
    if any((folder / "release").glob("*.ipynb")):
        raise ValueError(
            f"{folder} has notebooks that were handed out, but not the {RECORD} that holds their "
            f"answers. Restore {RECORD} from your backup, or give a new folder."
        )
    return None


def _updated(
    before: Record | None, plan: Assignment, listed: lms.Roster | None, out: Path
) -> Record:
    """The record with today's wording, points and students, and the sets drawn so far."""
    if before and pools(before.items) != pools(plan.items):
        raise ValueError(
            f"{out} holds an assignment with other questions, which students may already have. "
            "Points and wording may change; for other questions, give a new folder."
        )
    if before and bool(before.system) != bool(listed):
        had = "with" if before.system else "without"
        raise ValueError(
            f"{out} was first assigned {had} a roster. Do the same again, or give a new folder."
        )
    enrolment = enrol(before.students if before else [], listed)
    renamed = enrolment.renamed
    question_sets = before.question_sets if before else []
    record = Record(
        title=plan.title,
        items=list(plan.items),
        secret=before.secret if before else secrets.token_hex(32),
        instructions=plan.instructions,
        book=plan.book or (before.book if before else ""),
        due=plan.due or (before.due if before else ""),
        source=plan.source,
        system=listed.system if listed else "",
        students=enrolment.students,
        left=enrolment.left,
        question_sets=[
            replace(question_set, student=renamed.get(question_set.student, question_set.student))
            for question_set in question_sets
        ],
    )
    wordings = dict.fromkeys([*before.earlier_wordings, *before.wordings()] if before else [])
    return replace(record, earlier_wordings=[w for w in wordings if w not in record.wordings()])


def _wanted(record: Record, versions: int) -> list[tuple[str, str]]:
    """The student and the file name of each question set that is still to be drawn."""
    title = files.file_name(record.title).lower()[:40].strip("-") or "assignment"
    if not record.system:
        names = [title] if versions == 1 else [f"{title}-v{n + 1}" for n in range(versions)]
        return [("", f"{name}.ipynb") for name in names[len(record.question_sets) :]]
    served = {question_set.student for question_set in record.question_sets}
    taken = {question_set.file.lower() for question_set in record.question_sets}
    return [
        (student.id, files.unused_name(f"{title}-{files.file_name(student.id)}", ".ipynb", taken))
        for student in record.students
        if student.id not in served
    ]


def _drawn(
    record: Record, plan: Assignment, wanted: list[tuple[str, str]], progress: Progress
) -> Iterator[QuestionSet]:
    bank = bank_of(plan) if wanted else {}
    for name in (name for item in plan.items for name in item.one_of if wanted):
        bank[name].draw()  # It may fall to nobody until a student joins late.
    for done, (student, file) in enumerate(wanted, start=1):
        # The position keeps a question set apart from one that once had the same id.
        whose = (lms.id_key(student), len(record.question_sets) + done)
        questions = (
            item.draw(bank, record.derive("seed", whose, number))
            for number, item in enumerate(record.items, start=1)
        )
        frozen = [question.to_record() if question else None for question in questions]
        code = CODE_PREFIX + record.derive("copy", whose)[:16]
        yield QuestionSet(code, student, file, frozen, mahaedu.__version__)
        progress("Drawing the questions", done, len(wanted))


def _write_notebook(path: Path, text: bytes, record: Record) -> bool:
    """Write a notebook, or return False if someone has worked in the one that is there."""
    present = path.read_bytes() if path.exists() else None
    if present == text:
        return True
    if present is not None and not is_as_issued(present, record):
        return False
    files.write(path, text)
    return True
