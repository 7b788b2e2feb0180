"""Which of the book's pages are kept from students, and how the other pages read without them.

A page is named by its path under ``book/`` without a suffix, such as ``manual/grading``.
"""

import posixpath
import re
from collections.abc import Collection
from pathlib import Path

#: Every other page of the manual is for instructors, so a new page is private until it is listed.
STUDENTS_MANUAL = ("student-guide", "api", "speed", "calibration")

_LABEL = re.compile(r"(?m)^\((\S+)\)=")
# Where a Markdown link leads, or a role such as {ref} or {doc}.
_TARGET = re.compile(r"\]\(([^()\s]+)\)|\{(?:ref|doc)\}`(?:[^`<]*<)?([^`<>]+)>?`")
# A fenced block, which may hold blank lines, or else a paragraph with the blank lines after it.
_BLOCK = re.compile(
    r"(?ms)^(?P<fence>`{3,}|~{3,}|:{3,}).*?^(?P=fence)[ ]*$"
    r"|(?P<paragraph>(?:^(?!```|~~~|:::)[^\n]+\n?)+\n*)"
)


def is_for_instructors(page: str) -> bool:
    """Whether a course's site leaves this page out.

    >>> is_for_instructors("manual/grading"), is_for_instructors("manual/student-guide")
    (True, False)
    """
    return page.startswith("manual/") and page.removeprefix("manual/") not in STUDENTS_MANUAL


def may_be_withheld(page: str) -> bool:
    """True of the instructor's pages, and of the labs' model reports, which a course may mark."""
    return is_for_instructors(page) or (page.startswith("labs/") and page.endswith("-report"))


class Withheld:
    """Some pages of a book that students do not get."""

    def __init__(self, book: Path, pages: Collection[str]) -> None:
        self.pages = set(pages)
        texts = ((book / f"{page}.md").read_text(encoding="utf-8") for page in pages)
        self.labels = {label for text in texts for label in _LABEL.findall(text)}

    def cut_from(self, page: str, text: str) -> str:
        """A page's Markdown, without the paragraphs that link to a withheld page.

        With only its link taken away, such a paragraph would send readers to look for the page.
        """

        def kept(block: re.Match[str]) -> str:
            targets = ("".join(groups) for groups in _TARGET.findall(block["paragraph"] or ""))
            return "" if any(self._has(page, target) for target in targets) else block[0]

        return _BLOCK.sub(kept, text)

    def _has(self, page: str, target: str) -> bool:
        path = posixpath.join(posixpath.dirname(f"/{page}"), target.partition("#")[0])
        named = posixpath.normpath(path).removesuffix(".md").lstrip("/")
        return named in self.pages or target.lstrip("#") in self.labels
