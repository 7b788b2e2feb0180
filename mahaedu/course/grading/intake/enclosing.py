"""Put a student's other files, such as photos and reports, with the answers that they belong to."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from mahaedu.course.answers import reasons
from mahaedu.course.answers.enclosures import upload_questions, with_files_wanted
from mahaedu.course.answers.forms import forms_of
from mahaedu.course.answers.submission import (
    IN_OTHER_FILE,
    IN_UNCLAIMED_FILE,
    WRITTEN,
    Answer,
    Submission,
)
from mahaedu.course.files import some
from mahaedu.course.record import QuestionSet, Record

from .inbox import Received


def no_answers(path: str, possible: Sequence[QuestionSet], record: Record) -> Submission:
    """Every answer blank, for a student who sent only files and had one of these question sets."""
    forms = forms_of(possible[0].questions())
    typed = Answer(stray=f"[{reasons.VERSION_UNKNOWN}]" if possible[1:] else "")
    answers = {n: dict.fromkeys(parts, typed) or {WRITTEN: Answer()} for n, parts in forms.items()}
    blank = Submission(path, code=possible[0].code, forms=forms, answers=answers)
    return with_files_wanted(blank, upload_questions(record))


def with_files(chosen: Received, others: Sequence[Received]) -> Submission:
    """The chosen answers, with the ``others`` that the same student sent.

    Those are the answer to each question that asks for a file. They may also hold the answer to
    any blank, or more of a written answer. Only a person can tell.
    """
    submission = chosen.submission
    asking = [a for parts in submission.answers.values() for a in parts.values() if a.wants_file]
    loose = _latest_first(others) if asking else tuple(file.submission for file in others)

    def enclosed(letter: str, answer: Answer) -> Answer:
        if answer.wants_file:
            answer = _answered_by_files(answer, chosen, others)
            if answer.given:
                return answer
            attached = (replace(chosen, submission=file) for a in asking for file in a.enclosed)
            return _may_be_in(answer, _latest_first(list(attached)))
        if answer.given:
            return replace(answer, enclosed=loose) if letter == WRITTEN else answer
        return _may_be_in(answer, loose)

    return _with_each(submission, enclosed)


def with_unclaimed(submission: Submission, unclaimed: Sequence[Received]) -> Submission:
    """Hold each blank while there is a file whose sender is not certain.

    Suppose a photo comes in and we cannot tell whose it is. It may be someone's answer, so no
    blank is given zero until the instructor has looked at it.
    """
    if not unclaimed:
        return submission
    names = some([file.submission.path for file in unclaimed])
    notice = f"[{reasons.NOBODYS_FILE} {names}. {reasons.NAME_ITS_SENDER}]"

    def held(letter: str, answer: Answer) -> Answer:
        if answer.given or answer.doubt:
            return answer
        answer = replace(answer, doubt=IN_UNCLAIMED_FILE)
        if letter == WRITTEN:
            return replace(answer, stray=f"{answer.stray}\n\n{notice}".strip())
        # A change to ``stray`` would undo the marks already given to the question's other parts.
        return replace(answer, unclaimed=names)

    return _with_each(submission, held)


def _answered_by_files(answer: Answer, chosen: Received, others: Sequence[Received]) -> Answer:
    """The answer with the files that were attached to it, and those that came beside it."""
    files = [*(replace(chosen, submission=file) for file in answer.enclosed), *others]
    if chosen.submission.attachment and (answer.code or answer.doubt):
        # The work is in the notebook that we handed out, so that is shown whole, with its output.
        return Answer(enclosed=_latest_first([*files, chosen]), wants_file=True)
    if files and not answer.given:
        answer = Answer(wants_file=True)
    return replace(answer, enclosed=_latest_first(files))


def _may_be_in(blank: Answer, files: tuple[Submission, ...]) -> Answer:
    return replace(blank, enclosed=files, doubt=blank.doubt or IN_OTHER_FILE) if files else blank


def _latest_first(files: Sequence[Received]) -> tuple[Submission, ...]:
    """Each file once, however often it was sent.

    A file of an earlier attempt is kept, since a later attempt may add to it and not replace it.
    """
    latest = max((file.attempt for file in files), default="")
    distinct: dict[str, Submission] = {}
    for file in sorted(files, key=lambda file: file.attempt or latest, reverse=True):
        marked = replace(file.submission, is_earlier="" < file.attempt < latest)
        distinct.setdefault(marked.content, marked)
    return tuple(distinct.values())


def _with_each(submission: Submission, change: Callable[[str, Answer], Answer]) -> Submission:
    answers = {
        number: {letter: change(letter, answer) for letter, answer in parts.items()}
        for number, parts in submission.answers.items()
    }
    return replace(submission, answers=answers)
