"""The ``mahaedu`` command. It parses arguments and calls the library, imported only when needed."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from mahaedu._tools.progress import Progress

app = typer.Typer(
    help="An interactive textbook on Mahalanobis distance.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.callback()
def _before_any_command() -> None:
    # On Windows, redirected output is cp1252, which lacks many symbols and names.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


@contextmanager
def _job() -> Iterator[Progress]:
    """Yield a ``progress(stage, done, total)`` callback; show bad input as a plain message."""
    from rich import progress as rich

    bars = rich.Progress(*rich.Progress.get_default_columns()[:-1], rich.TimeElapsedColumn())
    tasks: dict[str, rich.TaskID] = {}

    def progress(stage: str, done: int, total: int) -> None:
        if stage not in tasks:
            bars.start()
            tasks[stage] = bars.add_task(stage)
        bars.update(tasks[stage], completed=done, total=total)

    try:
        try:
            yield progress
        finally:
            if tasks:
                bars.stop()
    except (ValueError, OSError) as error:
        typer.echo(error, err=True)
        raise typer.Exit(1) from None
    except ModuleNotFoundError as error:
        remedy = (
            "If you installed mahaedu from a .whl file, install it again with everything that it "
            'can use: pip install "./FILE.whl[full]".'
        )
        typer.echo(f"This command needs {error.name}, which is not installed. {remedy}", err=True)
        raise typer.Exit(1) from None


@app.command()
def book(
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Build the site into this folder, and do not open it."),
    ] = None,
    pdf: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Print the book to this PDF file, and do not open it."),
    ] = None,
    edition: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE.toml",
            help="A file that gives your own title, chapters, pages and exercises.",
        ),
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(
            metavar="WORD", help="Build only the pages with WORD in their names. May be repeated."
        ),
    ] = None,
    lite: Annotated[
        bool,
        typer.Option("--lite", help="Add JupyterLite, so that every notebook runs in the browser."),
    ] = False,
    pyodide: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="With --lite, serve this copy of Pyodide 0.27.7, so that no other site is needed.",
        ),
    ] = None,
) -> None:
    """Build the book and open it in your browser."""
    from mahaedu import publish

    if out or pdf:
        with _job() as progress:
            build = (
                partial(publish.build_pdf, pdf, out=out)
                if pdf
                else partial(publish.build_site, out)
            )
            build(edition=edition, only=only or (), lite=lite, pyodide=pyodide, progress=progress)
        typer.echo(f"The book is in {' and '.join(str(path) for path in (out, pdf) if path)}")
        return
    with publish.Viewer() as viewer:
        with _job() as progress:
            site = publish.build_site(
                edition=edition,
                only=only or (),
                lite=lite,
                pyodide=pyodide,
                progress=progress,
                first_look=viewer.show_first,
            )
        viewer.show(site)
        with suppress(KeyboardInterrupt):
            viewer.wait()


@app.command()
def lab(
    folder: Annotated[
        Path,
        typer.Argument(metavar="[DIR]", file_okay=False, help="Where your notebooks are kept."),
    ] = Path("mahaedu-notebooks"),
) -> None:
    """Copy the chapters and exercise sheets to DIR as notebooks, and open JupyterLab there."""
    from mahaedu import publish

    with _job() as progress:
        publish.start_copying(folder, progress)
    typer.echo(
        f"Your notebooks are in {folder}. Any that are missing will appear there shortly. Those "
        "that you have are kept: for a fresh copy of one, rename yours and run this again."
    )
    raise typer.Exit(publish.open_lab(folder))


@app.command(rich_help_panel="Courses")
def exercises(
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="A Python file of your own exercises.")
    ] = None,
    show: Annotated[
        str | None,
        typer.Option(metavar="ID", help="Print the exercise with this id, with sample numbers."),
    ] = None,
) -> None:
    """List the exercises that an assignment can use, and the ready assignments."""
    from mahaedu import course, practice

    with _job():
        if show:
            typer.echo(repr(practice.exercise(show, file=file)))
            return
        table = practice.catalog(*filter(None, [file]))
    for name, chapter, kind, title in table.astype("string").fillna("").itertuples():
        typer.echo(f"{chapter:>2}  {name:32}  {title} ({kind})")
    typer.echo("\nReady assignments. Give a name to `assign`, or copy its file and change it:")
    for name, path in course.ready_assignments().items():
        typer.echo(f"  {name:11}  {path}")


@app.command(rich_help_panel="Courses")
def assign(
    assignment: Annotated[
        Path,
        typer.Argument(
            metavar="HW.toml", help="Your assignment file, or a ready one's name, such as chapter1."
        ),
    ],
    out: Annotated[
        Path,
        typer.Option(metavar="DIR", help="The folder to write to. Use one for each assignment."),
    ],
    roster: Annotated[
        Path | None,
        typer.Option(metavar="CSV", help="A list of ids, names and emails, or a gradebook export."),
    ] = None,
    versions: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="With no roster, make N versions for students to pick from."
        ),
    ] = None,
    site: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Put the class page into this folder of the course's site."
        ),
    ] = None,
    book: Annotated[
        str,
        typer.Option(metavar="URL", help="The site's address, in place of the one in course.toml."),
    ] = "",
    due: Annotated[
        str,
        typer.Option(metavar="DATE", help='When it is due: 2027-02-05 or "2027-02-05 17:00".'),
    ] = "",
) -> None:
    """Give each student their own numbers, and write one page to post for the whole class."""
    from mahaedu import course

    with _job() as progress:
        done = course.assign(
            assignment,
            out,
            roster=roster,
            versions=versions,
            site=site,
            book=book,
            due=due,
            progress=progress,
        )
    typer.echo(done)


@app.command(rich_help_panel="Courses")
def check(
    notebook: Annotated[
        Path, typer.Argument(metavar="FILE", help="Your notebook or answers file.")
    ],
) -> None:
    """Before you hand in, list what is blank, unreadable or unsaved."""
    from mahaedu import course

    with _job():
        checklist = course.check(notebook)
    typer.echo(checklist)
    raise typer.Exit(0 if checklist.ready else 1)


@app.command(rich_help_panel="Courses")
def grade(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="The folder that assign or exam wrote.")
    ],
    submissions: Annotated[
        list[Path],
        typer.Argument(
            metavar="SUBMISSIONS...",
            help="What students handed in: folders, zips or single files. For a paper exam, the "
            "filled-in answer sheet.",
        ),
    ],
    marks: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE", help="Also read this marks file, from outside DIR. May be repeated."
        ),
    ] = None,
    column: Annotated[
        str,
        typer.Option(
            metavar="TITLE",
            help="The assignment's name in the gradebook, if it differs from its title.",
        ),
    ] = "",
    rerun: Annotated[
        bool | None,
        typer.Option(
            "--rerun/--no-rerun",
            help="Run every student's function again to check its saved results, or run none. By "
            "default, those that would earn points are checked if there is a sandbox.",
            show_default=False,
        ),
    ] = None,
    export: Annotated[
        Path | None,
        typer.Option(
            metavar="CSV",
            help="The gradebook export to fill in, if you did not give it as the roster.",
        ),
    ] = None,
    solutions: Annotated[
        bool, typer.Option("--solutions", help="Put the worked solutions in the feedback.")
    ] = False,
    trust_code: Annotated[
        bool,
        typer.Option(
            "--trust-code",
            help="Run students' code even with no sandbox. It can then change your files.",
        ),
    ] = False,
    seconds: Annotated[
        int,
        typer.Option(metavar="N", help="Stop a student's function after N seconds of CPU time."),
    ] = 10,
) -> None:
    """Grade a class: write the grades, each student's feedback and a class report."""
    from mahaedu import course

    with _job() as progress:
        grades = course.grade(
            folder,
            *submissions,
            marks=marks or (),
            export=export,
            column=column,
            rerun=rerun,
            solutions=solutions,
            trust_code=trust_code,
            seconds=seconds,
            progress=progress,
        )
    typer.echo(grades)


@app.command(rich_help_panel="Courses")
def term(
    folders: Annotated[
        list[Path],
        typer.Argument(metavar="DIRS...", help="The graded folders, in the order they were set."),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write to.")],
) -> None:
    """Gather a term's grades: a table of scores, a report, and a page for each student."""
    from mahaedu import course

    with _job() as progress:
        done = course.term(*folders, out=out, progress=progress)
    typer.echo(done)


@app.command(rich_help_panel="Courses")
def gradescope(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder that assign wrote.")],
) -> None:
    """Write an autograder for Gradescope."""
    from mahaedu import course

    with _job():
        path = course.write_autograder(folder)
    typer.echo(f"Upload {path} to Gradescope. Keep it from students: it holds the answers.")


@app.command(rich_help_panel="Courses")
def exam(
    assignment: Annotated[
        Path,
        typer.Argument(
            metavar="HW.toml", help="Your assignment file, or a ready one's name, such as chapter1."
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for this exam.")],
    roster: Annotated[
        Path | None,
        typer.Option(metavar="CSV", help="The class list, to give each student a row to mark."),
    ] = None,
    versions: Annotated[
        int, typer.Option(metavar="N", help="How many papers, each with its own numbers.")
    ] = 1,
    paper: Annotated[str, typer.Option(metavar="a4|letter", help="The size of the paper.")] = "a4",
    seed: Annotated[
        str | None,
        typer.Option(
            metavar="WORD", help="Any word. The same word gives the same papers on any computer."
        ),
    ] = None,
) -> None:
    """Print the versions of an assignment as exam papers, with keys and a sheet for marking."""
    from mahaedu import course

    with _job() as progress:
        done = course.exam(
            assignment,
            out,
            roster=roster,
            versions=versions,
            paper=paper,
            seed=seed,
            progress=progress,
        )
    typer.echo(done)


@app.command(rich_help_panel="Courses")
def quiz(
    assignment: Annotated[
        Path,
        typer.Argument(
            metavar="HW.toml", help="Your assignment file, or a ready one's name, such as chapter1."
        ),
    ],
    system: Annotated[
        str, typer.Option("--for", metavar="moodle|canvas", help="The course system.")
    ],
    out: Annotated[
        Path,
        typer.Option(metavar="FILE", help="The file to write: .xml for Moodle, .zip for Canvas."),
    ],
    variants: Annotated[
        int, typer.Option(metavar="N", help="How many sets of numbers to make for each question.")
    ] = 30,
) -> None:
    """Write an assignment as a quiz that Moodle or Canvas marks by itself."""
    from mahaedu import course

    with _job() as progress:
        done = course.quiz(assignment, out, system=system, variants=variants, progress=progress)
    typer.echo(done)
