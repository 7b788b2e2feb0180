"""How much data, and how many bytes of pictures, an assignment may carry."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator

from mahaedu.course.answers.notebook.layout import texts_of
from mahaedu.course.record import QuestionSet, Record
from mahaedu.practice.authoring.source import MAX_CHARACTERS
from mahaedu.practice.material import File, files_in, put_back

#: For one student. The notebook must be small enough to hand in.
MAX_STUDENT_BYTES = 10_000_000
#: For the whole class, counting each file once. Every student downloads the class page.
MAX_CLASS_BYTES = 30_000_000


def within_limits(record: Record, question_sets: Iterable[QuestionSet]) -> Iterator[QuestionSet]:
    """Pass on the question sets as they are drawn, and stop at the first that is past a limit."""
    everyones: dict[str, int] = {}
    for count, question_set in enumerate(question_sets, start=1):
        own = dict.fromkeys(files_in(*record.wordings()), "the assignment file")
        given: Counter[str] = Counter()
        for question in filter(None, question_set.frozen):
            own |= dict.fromkeys(files_in(json.dumps(question | {"files": None})), question["id"])
            given[question["id"]] += len(put_back(question["given"]))
        everyones |= {file.key: file.size for file in own}
        if given.total() > MAX_CHARACTERS:
            raise ValueError(
                f"One student's `given` data may have {MAX_CHARACTERS:,} characters as code, and "
                f"these questions have {given.total():,}. The largest is that of "
                f"{given.most_common(1)[0][0]}. Give fewer rows, or link to a CSV file."
            )
        shown = "\n".join(texts_of(record.preface, record.items, question_set.questions()))
        # A notebook holds a picture again each time that it shows it.
        copies = {file: max(shown.count(file.address) * file.is_picture, 1) for file in own}
        if (size := sum(file.size * copies[file] for file in own)) > MAX_STUDENT_BYTES:
            raise ValueError(
                f"One student's pictures and data may have {MAX_STUDENT_BYTES:,} bytes, and these "
                f"have {size:,}, counting a picture each time that it is shown. The largest is "
                f"{_largest(own)}. Make it smaller, or put it on the web and link to it there."
            )
        if sum(everyones.values()) > MAX_CLASS_BYTES:
            raise ValueError(
                f"A class's pictures and data may have {MAX_CLASS_BYTES:,} bytes, and these pass "
                f"that after {count} students, because each has their own. Draw smaller ones, or "
                "choose among a few with draw.choice, so that students share them. The largest is "
                f"{_largest(own)}."
            )
        yield question_set


def _largest(sources: dict[File, str]) -> str:
    file = max(sources, key=lambda file: file.size)
    name = "a picture" if file.is_picture else file.name
    return f"{name} in {sources[file]}, with {file.size:,} bytes"
