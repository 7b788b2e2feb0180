"""The one record of answers. A notebook and a file from the class page both become it."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from .forms import Forms
from .results import Results

MAX_ANSWER_CHARACTERS = 5_000
MAX_WRITTEN_CHARACTERS = 100_000
MAX_PICTURES = 20

#: In place of a part's letter, for the answer to a written question.
WRITTEN = ""
#: A picture as a data URL.
PICTURE = re.compile(r"data:image/[\w.+-]{1,20};base64,[A-Za-z0-9+/=]+")
#: A data URL, or a file that holds one so that a whole class's photos need not be in memory.
Attachment = str | Path

# Why a blank may not be a blank.
IN_OTHER_TEXT = "It is blank, but text or code elsewhere in the file may be meant as the answer."
IN_OTHER_FILE = "It is blank, but another file that came with it may hold the answer."
IN_UNCLAIMED_FILE = "It is blank, but a file from an unknown sender may hold the answer."


@dataclass(frozen=True)
class Upload:
    """One file that was handed in: its content, or the ``problem`` that kept it unread.

    ``size`` is given only for a file that was not read.
    """

    path: str
    content: bytes = b""
    problem: str = ""
    date: str = ""
    size: int = 0


@dataclass(frozen=True)
class Answer:
    """What a student gave for one part, with every reason not to take it at face value.

    Attributes
    ----------
    text : str
        What was typed, computed or written, or a function's source.
    pictures : tuple
        The pictures in a written answer or in stray text.
    code : tuple of str
        The statements that define a function, or the code cells in a written answer.
    results : list or None
        What the function returned on the student's inputs, if that was saved from this source.
    library : str
        The version of mahaedu where the value was computed, if it was computed and that is known.
    unsaved : str
        Why there is no saved value or results, where there should be.
    fault : str
        Why a function cannot be run.
    rival : str
        Why the student may have meant something else. It matters only if the answer is wrong.
    outdated : bool
        Whether the ``rival`` is that a cell from which it is computed has been run since.
    stray : str
        For a blank or written answer, the student's text that is near it.
    doubt : str
        For a blank answer, why a person has to look before it gets zero.
    scratch : str
        For a blank answer, the code near it with its output, which may show the answer.
    is_cut : bool
        Whether a written answer has more text or pictures than the limits allow.
    enclosed : tuple of Submission
        For a blank or written answer, the student's other files, which may hold it or part of it.
    wants_file : bool
        Whether the question asks for a file. Then the ``enclosed`` files are the answer, unless
        there is a ``doubt``, as when they were attached to another question.
    unclaimed : str
        For a typed blank, the names of the files that may be anybody's.
    points : float or None
        For an exam on paper, the points that the marker typed into the answer sheet.
    """

    text: str = ""
    pictures: tuple[Attachment, ...] = ()
    code: tuple[str, ...] = ()
    results: Results | None = None
    library: str = ""
    unsaved: str = ""
    fault: str = ""
    rival: str = ""
    outdated: bool = False
    stray: str = ""
    doubt: str = ""
    scratch: str = ""
    is_cut: bool = False
    enclosed: tuple["Submission", ...] = ()
    wants_file: bool = False
    unclaimed: str = ""
    points: float | None = None

    @property
    def given(self) -> bool:
        """Whether there is anything in the place for the answer."""
        has_file = self.wants_file and self.enclosed and not self.doubt
        return bool(self.text.strip() or (self.pictures and not self.stray) or has_file)

    @cached_property
    def work(self) -> str:
        """A hash of all that a marker is shown of it."""
        others = sorted(file.content for file in self.enclosed)
        return digest(self.text, self.pictures, self.stray, others)


@dataclass(frozen=True)
class Submission:
    """One file's answers, by question and letter, or the ``problem`` that kept them unread.

    Attributes
    ----------
    holds_answers : bool
        Whether it is, or was meant to be, a notebook or a page's file. A PDF is not.
    code : str
        Names the question set that it answers.
    signature : str or None
        The id typed into it. None if it has no place for one.
    forms : dict or None
        The parts of each question, by which it was read.
    cells : frozenset of str
        The fingerprints of a notebook's code cells.
    content : str
        A hash of the file's bytes.
    attachment : str or Path
        The file itself, if a marker may have to see it.
    date : str
        When the file was last changed, if that is known.
    is_earlier : bool
        For an enclosed file, whether the student sent other such files in a later attempt.
    """

    path: str
    problem: str = ""
    holds_answers: bool = True
    code: str = ""
    signature: str | None = None
    forms: Forms | None = None
    answers: dict[int, dict[str, Answer]] = field(default_factory=dict)
    cells: frozenset[str] = frozenset()
    content: str = ""
    attachment: Attachment = ""
    date: str = ""
    is_earlier: bool = False

    @property
    def is_worked(self) -> bool:
        """Whether it is more than the file that was handed out."""
        return any(a.given or a.stray for parts in self.answers.values() for a in parts.values())

    @cached_property
    def work(self) -> str:
        """A hash that two files share only if they would be graded alike."""
        if not self.answers:
            return self.content
        answers = (answer for parts in self.answers.values() for answer in parts.values())
        return digest(self.code, [(a.work, a.results, a.unsaved, a.rival) for a in answers])


def digest(*values: object) -> str:
    """A hash of some plain values, to notice a later change. A path counts as its file's text."""
    return hashlib.sha256(json.dumps(values, default=Path.read_text).encode()).hexdigest()


def names_question(text: str, number: int) -> bool:
    """Whether some text seems to be about this question.

    >>> [names_question(text, 1) for text in ("Q1 is 2.33", "1(b) 2", "1.5 is less", "question 12")]
    [True, True, False, False]
    """
    pattern = rf"\b(?:question|q)\s*{number}(?!\d)|^\W*{number}(?:[.:)]\s|\(?[a-z]\b)"
    return bool(re.search(pattern, text, re.IGNORECASE | re.MULTILINE))


def words_in(code: str) -> str:
    """The comments and long strings in some code, where a variable ``q1`` is no question."""
    return "\n".join(found[0] for found in re.finditer(r"#[^\n]*|(\"{3}|'{3}).*?\1", code, re.S))


def as_results(saved: object) -> Results | None:
    """Saved results, if that is what they are."""
    if isinstance(saved, list) and saved and all(isinstance(result, dict) for result in saved):
        return saved
    return None


def whole_text(text: str, limit: int) -> str:
    """Text that can be written to any file: at most so long, and with no half of a character."""
    return text[:limit].encode(errors="replace").decode()
