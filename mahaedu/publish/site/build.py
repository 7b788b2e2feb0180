"""Build the static site."""

import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from mahaedu._tools.cache import cache_folder
from mahaedu._tools.content import BOOK, EXERCISES
from mahaedu._tools.progress import Progress, silent
from mahaedu.publish.edition import Edition, choose
from mahaedu.publish.sources import LIBRARY, BuildError, files_under, fingerprint, packages

from . import folder, render

FIRST_CHAPTERS = 2


def build_site(
    out: Path | None = None,
    *,
    edition: Path | None = None,
    only: Sequence[str] = (),
    lite: bool = False,
    pyodide: Path | None = None,
    book: Path = BOOK,
    progress: Progress = silent,
    first_look: Callable[[Path], None] | None = None,
    note: Callable[[str], None] = print,
) -> Path:
    """Build the site, unless it is up to date, and return its folder.

    Parameters
    ----------
    out
        A new or empty folder, or one built before. By default, a folder in the user's cache.
    edition
        A course's TOML file, with a title, chapters, and pages and exercises of your own. The site
        then has only the students' pages of the manual.
    only
        Build just the pages with one of these words in their names, such as ``"03"``.
    lite
        Add JupyterLite, so that readers can run each notebook in their browser.
    pyodide
        With `lite`, a folder that holds Pyodide 0.27.7. The site then serves Pyodide's packages
        itself. By default, readers get them from Pyodide's makers.
    book
        The folder of sources.
    progress
        Called with a stage's name, the steps done and the steps in all.
    first_look
        If there is no site yet, the first chapters are built first, and this is called with the
        folder while the rest are built.
    note
        Called with a sentence on anything that the site has to do without.

    Raises
    ------
    BuildError
        If a page fails or warns, or `out` holds something else.
    """
    if pyodide and not lite:
        raise BuildError("--pyodide is for the notebooks that --lite adds. Give both, or neither.")
    chosen = choose(book, file=edition, only=only)
    out = Path(out or cache_folder() / _name(chosen)).resolve()
    key = _fingerprint(chosen, lite, pyodide)
    with _turn(out, progress):
        if folder.is_current(out, key):
            return out
        if lite:  # These take a second to import, which a site without JupyterLite is spared.
            from mahaedu.publish.lite.app import add_lite
            from mahaedu.publish.lite.pyodide import check as check_pyodide

            check_pyodide(pyodide)  # if it cannot be had, say so before the long build
        if first_look and not only and (opening := _opening(chosen, out)):

            def early(stage: str, done: int, total: int) -> None:
                progress(
                    "Preparing the first chapters", done + total * (stage == "Typesetting"), 200
                )

            with _rendered(
                choose(book, file=edition, only=opening), early, first_look=True
            ) as result:
                folder.install(result.html, out, None)
            first_look(out)
        with _rendered(chosen, progress, lite=lite) as result:
            if lite:
                progress("Adding JupyterLite", 0, 1)
                result.notes.extend(add_lite(result.html, pyodide))
                progress("Adding JupyterLite", 1, 1)
            if only or not result.warnings:  # an author wants to look at a preview that warns
                folder.install(result.html, out, None if result.warnings or result.notes else key)
    if result.warnings:
        raise BuildError("\n".join(["The build warned:", *result.warnings]))
    for sentence in result.notes:
        note(sentence)
    return out


def _name(edition: Edition) -> str:
    if edition.only:
        return "preview"
    return f"edition-{fingerprint([str(edition.file)])[:12]}" if edition.file else "site"


def _fingerprint(edition: Edition, lite: bool, pyodide: Path | None) -> str | None:
    """Hash all that the site depends on. An instructor's code may read anything, so has none."""
    if edition.own_pages or edition.exercise_files or edition.own_decks:
        return None
    files = [*files_under(LIBRARY), *files_under(EXERCISES), *files_under(edition.book)]
    files += [edition.file] if edition.file else []
    return fingerprint([sys.version, *packages(), *files, *edition.pages, f"{lite} {pyodide}"])


def _opening(edition: Edition, out: Path) -> list[str]:
    """The pages to show first, unless the edition is hardly longer or `out` has had them all."""
    chapters = [page for page in edition.pages if page in edition.numbers]
    if len(chapters) <= 2 * FIRST_CHAPTERS or (out / f"{chapters[-1]}.html").is_file():
        return []
    return [edition.root, *chapters[:FIRST_CHAPTERS]]


@contextmanager
def _rendered(
    edition: Edition, progress: Progress, *, first_look: bool = False, lite: bool = False
) -> Iterator[render.Rendered]:
    with tempfile.TemporaryDirectory(prefix="mahaedu-", ignore_cleanup_errors=True) as project:
        render.stage(edition, Path(project))
        yield render.render(Path(project), first_look=first_look, lite=lite, progress=progress)


@contextmanager
def _turn(out: Path, progress: Progress) -> Iterator[None]:
    """Builds into one folder take turns, so the second usually finds its work done."""
    lock = FileLock(cache_folder() / "locks" / fingerprint([str(out)]))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        progress("Waiting for another build", 0, 1)
        lock.acquire()
        progress("Waiting for another build", 1, 1)
    try:
        yield
    finally:
        lock.release()
