"""A drawn question: pure data that can be shown, checked, stored and loaded again."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import asdict, dataclass, field, fields, replace
from itertools import count
from string import ascii_lowercase
from typing import Any, Self

from mahaedu._input.wording import printable

from . import material, places
from .checking.feedback import Feedback, Mark
from .checking.judging import judge
from .checking.running import Outputs
from .checking.typed_answers import Reading, read
from .markup import Markdown, for_jupyter
from .parts import Mistake, Part

# Version 2 added `files`. A question that has none is still stored as version 1.
RECORD_VERSION = 2


@dataclass(frozen=True, repr=False)
class Question:
    """One variant of an exercise. It shows itself in a notebook, a page or a terminal.

    Attributes
    ----------
    parts
        What is asked for, by letter: ``"a"``, ``"b"`` and so on.
    given
        Python source that defines the question's data. It may be empty.
    link
        The page and section that treat it, relative to the root of the built book.

    Examples
    --------
    >>> import mahaedu as me
    >>> question = me.exercise("rank-two-controls", seed=7)
    >>> question.check(question.answer).correct
    True
    >>> question.check("1,528").marks["a"].status
    'unreadable'
    """

    prompt: str
    parts: dict[str, Part]
    hints: list[str] = field(default_factory=list)
    working: str = ""
    given: str = ""
    id: str = ""
    title: str = ""
    chapter: int | None = None
    section: str = ""
    link: str = ""
    # Gives the nth further variant, for the page's "New numbers" button.
    _another: Callable[[int], "Question"] | None = field(default=None, compare=False)
    _hints_taken: Iterator[int] = field(default_factory=count, compare=False, init=False)

    @property
    def kind(self) -> str:
        """The kinds of its parts, such as ``"number"`` or ``"matrix, choice"``."""
        return ", ".join(dict.fromkeys(part.kind for part in self.parts.values()))

    @property
    def place(self) -> str:
        """Where the book treats it, in words, such as ``Chapter 2, “By hand”``. It may be empty."""
        if self.chapter:
            page = f"Chapter {self.chapter}"
        elif self.link:
            page = places.title(self.link.partition(".html")[0])
        else:
            return ""
        return f"{page}, “{self.section}”" if self.section else page

    @property
    def data(self) -> str:
        """Markdown for a screen that shows what is in ``given`` but not in the prompt, if any."""
        from .given import unshown

        return "\n\n".join(table.preview() for table in unshown(self))

    @property
    def answer(self) -> Any:
        """The right answer in a form that `check` accepts: by letter, if there are several."""
        self._require_key()
        answers = {letter: accepted(part, part.answer) for letter, part in self.parts.items()}
        return answers if len(answers) > 1 else answers["a"]

    def check(self, *answers: Any) -> Feedback:
        """Mark the answers: one for each part in order, or one dictionary by letter.

        An answer is typed text or a Python value. Parts left out are blank.
        """
        self._require_key()
        given = self._by_letter(answers)
        marks: dict[str, Mark] = {}
        for letter, part in self.parts.items():
            marks[letter] = judge(part, given.get(letter), marks)
        earned = sum(part.weight * marks[letter].score for letter, part in self.parts.items())
        return Feedback(marks, earned / sum(part.weight for part in self.parts.values()))

    def read(self, *answers: Any) -> dict[str, Reading]:
        """How `check` would understand each answer. Nothing is judged or run."""
        given = self._by_letter(answers)
        return {letter: read(part, given.get(letter)) for letter, part in self.parts.items()}

    def hint(self) -> Markdown:
        """The next hint. Call it again for another."""
        taken = next(self._hints_taken)
        if taken >= len(self.hints):
            return Markdown("There are no more hints. `solution()` shows the working.")
        return Markdown(f"**Hint {taken + 1} of {len(self.hints)}.** {self.hints[taken]}")

    def solution(self) -> Markdown:
        """The working, for these numbers."""
        self._require_key()
        return Markdown(self.working)

    def public(self) -> Self:
        """The question alone. It can be shown and can `read`, but holds nothing to mark with."""
        parts = {
            letter: replace(part, answer=None, mistakes=[], follow=None, source="", cases=[])
            for letter, part in self.parts.items()
        }
        return replace(self, parts=parts, hints=[], working="", _another=None)

    def to_record(self) -> dict[str, Any]:
        """Plain JSON, from which `from_record` rebuilds the question without its exercise."""
        names = [item.name for item in fields(self) if item.compare]
        record = {name: deepcopy(getattr(self, name)) for name in names if name != "parts"}
        parts = {letter: asdict(part) for letter, part in self.parts.items()}
        record |= {"given": material.set_aside(self.given), "parts": parts}
        if files := material.files_in(record["given"], *self._texts()):
            return {"version": RECORD_VERSION, **record, "files": material.stored(files)}
        return {"version": 1, **record}

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        """The question that `to_record` stored."""
        try:
            values = dict(record)
            version = values.pop("version")
            if version in (1, RECORD_VERSION):
                material.restore(values.pop("files", {}))
                values["given"] = material.put_back(values.get("given", ""))
                values["parts"] = {
                    letter: Part(**part | {"mistakes": [Mistake(**m) for m in part["mistakes"]]})
                    for letter, part in values["parts"].items()
                }
                return cls(**values)
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise ValueError(f"This question's record is damaged ({error!r}).") from None
        raise ValueError(
            f"This question's record has version {version!r}, and this mahaedu reads version "
            f"{RECORD_VERSION}. Upgrade mahaedu."
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """Copy and pickle by the record, since the exercise's own code cannot be pickled."""
        return self.from_record, (self.to_record(),)

    def asked(self, letter: str) -> str:
        """One part's prompt, led by its letter if there are several parts."""
        prompt = self.parts[letter].prompt
        return f"**({letter})** {prompt}" if len(self.parts) > 1 else prompt

    def markdown(self, data: str = "") -> str:
        """The prompt, then any ``data``, and the parts, without the title, hints or solution."""
        blocks = [self.prompt, data]
        for letter, part in self.parts.items():
            blocks.append(self.asked(letter))
            if part.options != part.labels:
                pairs = zip(part.labels, part.options, strict=True)
                blocks.append("\n".join(f"- **{label}.** {option}" for label, option in pairs))
            blocks.append(
                f"```python\n{part.starter}\n```" if part.starter else f"*{part.instruction}*"
            )
        return "\n\n".join(filter(None, blocks))

    @printable
    def __repr__(self) -> str:
        return material.described(f"{self.title}\n\n{self.markdown(self.data)}{self._usage()}")

    def _repr_markdown_(self) -> str:
        text = f"**{self.title}**\n\n{self.markdown(self.data)}{self._usage()}"
        return material.embedded(for_jupyter(text))

    def _repr_html_(self) -> str | None:
        from .page.exercise import exercise_html, html_is_typeset

        return exercise_html(self, self._another) if self._has_key and html_is_typeset() else None

    @property
    def _has_key(self) -> bool:
        return self.parts["a"].answer is not None

    def _texts(self) -> list[str]:
        messages = (mistake.message for part in self.parts.values() for mistake in part.mistakes)
        return [self.markdown(), *self.hints, self.working, *messages]

    def _usage(self) -> str:
        calls = f"`check({', '.join(self.parts)})`, `hint()` and `solution()`"
        return f"\n\nIn Python, this question has {calls}." if self._has_key else ""

    def _require_key(self) -> None:
        if not self._has_key:
            raise ValueError("This copy of the question holds no answers. Use read() instead.")

    def _has_every_part(self, items: Sequence[Any]) -> bool:
        """Whether a list holds an answer to each part, and is not the first part's vector."""
        first = self.parts["a"]
        return len(items) == len(self.parts) > 1 and (
            read(first, items[0]).status == "read" or read(first, items).status != "read"
        )

    def _by_letter(self, answers: tuple[Any, ...]) -> Mapping[str, Any]:
        first = answers[0] if len(answers) == 1 else None
        if isinstance(first, Mapping):
            given = first
        elif isinstance(first, list | tuple) and self._has_every_part(first):
            given = dict(zip(self.parts, first, strict=True))
        else:
            given = dict(zip(ascii_lowercase, answers, strict=False))
        if not given.keys() <= self.parts.keys():
            raise ValueError(
                f"Give one answer for each part of this question ({', '.join(self.parts)}). "
                "Put a vector in brackets, and typed text in quotes."
            )
        return given


def accepted(part: Part, stored: Any) -> Any:
    """A stored answer, right or mistaken, in the form that `Question.check` takes."""
    return Outputs([{"value": value} for value in stored]) if part.kind == "function" else stored
