"""An instructor's own pictures and data files, carried with the text that names them.

When a question is drawn or an assignment file is read, each local file that its Markdown names is
read, and the path gives way to an *address* made from the file's content::

    ![A map](maps/lakes.png)    becomes    ![A map](mahaedu-file/3f…9c/3f…9c.png)
    [the data](lakes.csv)       becomes    [the data](mahaedu-file/07…e1/lakes.csv)

So a text stays short, and can be joined to another like any string. Whatever holds a text can get
its files from this module, and no others: a page that leaves out the solution cannot hold the
solution's picture. A picture loses its name, which might give an answer away.

Pictures and data files
    `files_in` lists the files of any texts, each a `File` that `is_picture` or else is linked. For
    all that a student sees of a question, pass ``question.markdown()``. For the rest, pass
    ``question.working``, a hint or a mistake's message. For an assignment, pass
    ``plan.instructions``, ``item.written`` or ``plan.formulas``.

Showing them
    `markup.to_html` puts each file into the HTML itself, as a ``data:`` address, and so does any
    template of `course.templating.render` that uses the ``markdown`` filter. To keep files beside
    the HTML, as a quiz does, first call ``relink(text, lambda file: "its/new/place")``. A picture's
    name is unique, but two linked files may share a name and differ in `File.key`.

A link on paper
    Paper cannot be clicked. `given.file_as_table` gives a linked CSV file as a table to print, and
    None for another kind of file, which the command must then refuse by name.

``given`` for a reader with no Python
    ``given.unshown(question)`` gives a `given.Table` for each value that the question's own text
    does not show. It is empty if ``given`` only repeats the prompt, as in the book's exercises. A
    table has a ``name``, ``headings``, ``rows``, ``markdown()``, and ``file()`` for a CSV file.
    For a screen, ``question.data`` is the Markdown of them all, with links to those files.

Keeping them for grading
    Put ``question.to_record()`` in a `QuestionSet`'s ``frozen``, and the plan's items and
    instructions in the `Record`. Nothing more is needed: `Record.to_json` stores each file once,
    however many texts name it, and after `Record.load` every text has its files again.
"""

import base64
import hashlib
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from urllib.parse import quote, unquote

PICTURE_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".gif": "image/gif",
    ".svg": "image/svg+xml",
}
ADDRESS = re.compile(r"mahaedu-file/([0-9a-f]{32})/([\w.%-]+)", re.ASCII)
_LONG_LINE = 500

# The content of every file that has been read or loaded, in base64, by its key. A key is a hash of
# the content, so an entry is never wrong and never changes.
_CONTENTS: dict[str, str] = {}


@dataclass(frozen=True)
class File:
    r"""A picture or a linked file. ``key`` is a hash of its content.

    >>> file = File.of("lakes.csv", b"depth\n12\n")
    >>> files_in(f"See [the data]({file.address}).") == [file]
    True
    >>> relink(f"See [the data]({file.address}).", lambda file: f"data/{file.name}")
    'See [the data](data/lakes.csv).'
    """

    key: str
    name: str

    @classmethod
    def of(cls, name: str, content: bytes) -> "File":
        """The file with this name and content."""
        key = hashlib.sha256(content).hexdigest()[:32]
        if key not in _CONTENTS:
            _CONTENTS[key] = base64.b64encode(content).decode("ascii")
        return cls(key, name)

    @classmethod
    def picture(cls, suffix: str, content: bytes) -> "File":
        """A picture of the kind that a suffix of `PICTURE_TYPES` names."""
        key = cls.of("", content).key
        return cls(key, key + suffix)

    @property
    def address(self) -> str:
        """What stands for it in a text."""
        return f"mahaedu-file/{self.key}/{quote(self.name, safe='').replace('~', '%7E')}"

    @property
    def is_picture(self) -> bool:
        """Whether it is shown in the text, and not linked from it."""
        return self.name.startswith(self.key)

    @property
    def media_type(self) -> str:
        """A linked file's type is one that browsers save and never open."""
        suffix = PurePosixPath(self.name).suffix
        return PICTURE_TYPES[suffix] if self.is_picture else "application/octet-stream"

    @property
    def encoded(self) -> str:
        """The content in base64."""
        return _CONTENTS[self.key]

    @property
    def content(self) -> bytes:
        """The bytes of the file."""
        return base64.b64decode(self.encoded)

    @property
    def size(self) -> int:
        """The number of bytes."""
        return len(self.encoded) // 4 * 3 - self.encoded[-2:].count("=")

    @property
    def data_uri(self) -> str:
        """The whole file as a web address."""
        return f"data:{self.media_type};base64,{self.encoded}"


def files_in(*texts: str) -> list[File]:
    """The files that these texts name, in order, and each once."""
    found = (_file(match) for text in texts for match in ADDRESS.finditer(text))
    return list(dict.fromkeys(filter(None, found)))


def relink(text: str, place: Callable[[File], str]) -> str:
    """Markdown or HTML in which each file's address is replaced by ``place(file)``."""
    return ADDRESS.sub(lambda match: place(file) if (file := _file(match)) else match[0], text)


def embedded(text: str) -> str:
    """Markdown or HTML that holds its own files."""
    return relink(text, lambda file: file.data_uri)


def described(text: str) -> str:
    """Markdown for a terminal, which can only name its files."""
    return relink(
        text, lambda file: f"a picture of {file.size:,} bytes" if file.is_picture else file.name
    )


def set_aside(source: str) -> str:
    """Code in which each long line, such as a table, has become a file. `put_back` undoes it."""
    lines = source.split("\n")
    return "\n".join(
        File.of("given", line.encode()).address if len(line) > _LONG_LINE else line
        for line in lines
    )


def put_back(source: str) -> str:
    """The code that was given to `set_aside`."""
    return relink(source, lambda file: file.content.decode())


def stored(files: Iterable[File]) -> dict[str, str]:
    """The files' contents as plain JSON, for `restore` to read in another run."""
    return {file.key: file.encoded for file in files}


def restore(contents: Mapping[str, str]) -> None:
    """Give texts their files again, from what `stored` gave."""
    for key, encoded in contents.items():
        if _CONTENTS.get(key) != encoded and File.of("", base64.b64decode(encoded)).key != key:
            raise ValueError(f"The stored file {key} is damaged.")


def _file(match: re.Match[str]) -> File | None:
    """None for what only looks like an address, as something that a student typed might."""
    file = File(match[1], unquote(match[2]))
    is_sound = not file.is_picture or file.name[32:] in PICTURE_TYPES
    return file if file.key in _CONTENTS and is_sound else None
