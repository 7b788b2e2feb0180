"""The web address of the course's site, which is set once for all of a course's assignments."""

from pathlib import Path

from mahaedu._input.addresses import web_address
from mahaedu._input.tomlfile import read_toml

# For GitHub Pages the file is in the public folder, which the assignments' folders lie beside.
_PLACES = ("course.toml", "site/course.toml")


def course_address(*folders: Path) -> str:
    """The ``book`` in the nearest course.toml that is in or above these folders, if there is one.

    Suppose ``stat301/course.toml`` says ``book = "https://example.edu/stat301"``. That is then
    the address for ``stat301/week1``, ``stat301/exams/midterm`` and so on. The file may also be
    ``stat301/site/course.toml``.
    """
    for folder in map(Path.resolve, folders):
        candidates = (each / place for each in (folder, *folder.parents) for place in _PLACES)
        if path := next(filter(Path.is_file, candidates), None):
            settings = {key.lower(): value for key, value in read_toml(path).items()}
            if "book" in settings:
                return web_address(settings["book"], f"{path}: book")
    return ""
