"""Run each page once in a fresh kernel, fill in its ``{eval}`` values and cache the result."""

import os
import re
import tempfile
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

import nbformat
from jupytext.myst import MystMetadataParsingError, myst_to_notebook
from nbformat import NotebookNode

from mahaedu.progress import Progress
from mahaedu.publish.sources import BuildError, cache_folder, fingerprint

from . import kernel, values
from .pictures import shrink

MAX_KERNELS = 6
_CAPTIONS = [("figure", "caption"), ("image", "alt")]


def is_notebook(page: Path) -> bool:
    """Say whether a page's front matter names a kernel."""
    front_matter = re.match(r"---\n.*?\n---", page.read_text(encoding="utf-8"), re.DOTALL)
    return front_matter is not None and "kernelspec:" in front_matter[0]


def run_pages(pages: Sequence[Path], library: str, progress: Progress) -> dict[Path, NotebookNode]:
    """Return each page with its outputs. Report the faults of all the pages together."""
    notebooks, faults = {}, []
    if pages:
        progress("Running the pages", 0, len(pages))
    pool, stop = ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_KERNELS)), threading.Event()
    try:
        jobs = {pool.submit(_cached_run, page, library, stop): page for page in pages}
        for done, job in enumerate(as_completed(jobs), start=1):
            try:
                notebooks[jobs[job]] = job.result()
            except BuildError as error:
                faults.append(f"{jobs[job].name}: {error}")
            progress("Running the pages", done, len(pages))
    finally:
        stop.set()  # Ctrl+C waits neither for the pages that are running nor for the rest
        pool.shutdown(cancel_futures=True)
    if faults:
        raise BuildError("\n\n".join(sorted(faults)))
    return notebooks


def _cached_run(page: Path, library: str, stop: threading.Event) -> NotebookNode:
    key = fingerprint([library, page])
    stored = cache_folder() / "pages" / f"{page.parent.name}-{page.stem}.ipynb"
    if stored.is_file():
        notebook = nbformat.read(stored, as_version=4)
        if notebook.metadata.pop("fingerprint") == key:
            return notebook
    notebook = _run_page(page, stop)
    stored.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=stored.parent) as scratch:  # builds may run side by side
        notebook.metadata["fingerprint"] = key
        nbformat.write(notebook, Path(scratch, stored.name))
        Path(scratch, stored.name).replace(stored)
    del notebook.metadata["fingerprint"]
    return notebook


def _run_page(page: Path, stop: threading.Event) -> NotebookNode:
    """Run one page. Prose sees the variables as they stand there; a caption, after its cell."""
    try:
        # With the source map, a warning gives its line in the page.
        notebook = myst_to_notebook(page.read_text(encoding="utf-8"), add_source_map=True)
    except MystMetadataParsingError as error:
        raise BuildError(str(error)) from None
    cells = notebook.cells
    probes = [_probe(cell) for cell in cells]
    notebook.cells = [step for pair in zip(cells, probes, strict=True) for step in pair]
    kernel.run(notebook, stop)
    notebook.cells = cells
    for cell, probe in zip(cells, probes, strict=True):
        _check(probe)
        found = (v for out in probe.outputs for v in out.get("data", {}).get(values.MIME, []))
        for holder, field in _prose(cell):
            holder[field] = values.fill(holder[field], found)
    for count, cell in enumerate((cell for cell in cells if cell.cell_type == "code"), start=1):
        _check(cell)
        cell.execution_count = count
        for output in cell.outputs:
            if "execution_count" in output:
                output.execution_count = count
            if "image/png" in output.get("data", {}):
                shrink(output.data)
    return notebook


def _prose(cell: NotebookNode) -> Iterator[tuple[dict, str]]:
    """Yield each place in a cell that may hold ``{eval}``, as a mapping and a key."""
    if cell.cell_type == "markdown":
        yield cell, "source"
    for group, field in _CAPTIONS:
        if field in (options := cell.metadata.get("mystnb", {}).get(group, {})):
            yield options, field


def _probe(cell: NotebookNode) -> NotebookNode:
    """Make the code cell that reports the values which `cell` needs. An empty one is not run."""
    wanted = [e for holder, field in _prose(cell) for e in values.expressions(holder[field])]
    arguments = "".join(f"    ({expression}),\n" for expression in wanted)
    call = f"__import__('importlib').import_module('{values.__name__}').report(\n{arguments})"
    return nbformat.v4.new_code_cell(call if wanted else "")


def _check(cell: NotebookNode) -> None:
    """Refuse a cell that warns, or shows a picture without alt text, or repeats its caption."""
    options = cell.metadata.get("mystnb", {})
    shown = [output.data for output in cell.outputs if "data" in output]
    pictures = [data for data in shown if "image/png" in data and "text/html" not in data]
    stderr = "".join(output.text for output in cell.outputs if output.get("name") == "stderr")
    if stderr:
        fault = f"wrote to stderr:\n{stderr}"
    elif pictures and not options.get("image", {}).get("alt"):
        fault = "shows a picture with no alt text. Give it mystnb: image: alt."
    elif (pictures or "figure" in options) and len(shown) != 1:
        fault = f"is a figure, but shows {len(shown)} things. Show one in each cell."
    else:
        return
    raise BuildError(f"this cell\n\n{cell.source}\n\n{fault}")
