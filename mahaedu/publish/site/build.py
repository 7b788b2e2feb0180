"""Build the static site."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from mahaedu.content import BOOK
from mahaedu.progress import Progress, silent
from mahaedu.publish import sources
from mahaedu.publish.sources import BuildError

from . import folder


def build_site(
    out: Path | None = None,
    *,
    only: Sequence[str] = (),
    book: Path = BOOK,
    progress: Progress = silent,
) -> Path:
    """Build the site, unless it is up to date, and return its folder.

    Parameters
    ----------
    out
        A new or empty folder, or one built before. By default, a folder in the user's cache.
    only
        Build just the pages with one of these words in their names, such as ``"03"``.
    book
        The folder of sources.
    progress
        Called with a stage's name, the steps done and the steps in all.

    Raises
    ------
    BuildError
        If a page fails or warns, or `out` holds something else.
    """
    out = Path(out or sources.cache_folder() / ("preview" if only else "site")).resolve()
    contents = sources.read_contents(book, only)
    library = sources.library_fingerprint()
    key = sources.fingerprint([library, *sources.page_names(contents), *sources.files_under(book)])
    with _turn(out, progress), tempfile.TemporaryDirectory(prefix="mahaedu-") as scratch:
        if folder.is_current(out, key):
            return out
        html, warnings = _build(book, contents, library, Path(scratch), bool(only), progress)
        if only or not warnings:  # an author wants to look at a preview that warns
            folder.install(html, out, None if warnings else key)
    if warnings:
        raise BuildError("\n".join(["The build warned:", *warnings]))
    return out


@contextmanager
def _turn(out: Path, progress: Progress) -> Iterator[None]:
    """Builds into one folder take turns, so the second usually finds its work done."""
    lock = FileLock(sources.cache_folder() / "locks" / sources.fingerprint([str(out)]))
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


def _build(
    book: Path,
    contents: dict[str, Any],
    library: str,
    project: Path,
    partial: bool,
    progress: Progress,
) -> tuple[Path, list[str]]:
    from mahaedu.publish.notebooks import export as notebooks

    from . import (
        execute,
        render,  # slow to import, and a current site needs none
    )

    pages = {book / f"{name}.md": name for name in sources.page_names(contents)}
    runnable = [page for page in pages if page.is_file() and execute.is_notebook(page)]
    executed = {pages[p]: nb for p, nb in execute.run_pages(runnable, library, progress).items()}
    render.stage(book, contents, executed, project)
    html, warnings = render.render(project, partial=partial, progress=progress)
    notebooks.export(html, list(pages.values()), executed)
    return html, warnings
