"""An assignment that asks for files, and the kinds of file that students hand in."""

import base64
import io
import json

from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from PIL import Image

from tests.support.course import SAMPLES, command, roster_file

QUESTIONS = {
    "report": 'written = "Hand in your report."\nupload = true\npoints = 10',
    "code": 'written = "Hand in your code."\nupload = true\npoints = 5',
    "distance": 'exercise = "own-distance"\npoints = 4',
    "written": 'written = "Why whiten?"\npoints = 2',
}


def set_project(folder, *questions, roster=None, versions=0):
    """Assign these questions, by default to s001, s002 and s003. Return the course folder."""
    own = json.dumps(str(SAMPLES / "own_exercises.py"))
    tables = "".join(f"[[question]]\n{QUESTIONS[name]}\n" for name in questions or ["report"])
    (folder / "week1.toml").write_text(f'title = "Week 1"\nexercises = {own}\n{tables}', "utf-8")
    path = roster_file(folder, 3)
    if roster:
        path.write_text(roster, "utf-8")
    who = ["--versions", versions] if versions else ["--roster", path]
    command("assign", folder / "week1.toml", *who, "--out", folder / "course")
    return folder / "course"


def pdf(*colours):
    """A PDF with a page of each colour."""
    content = io.BytesIO()
    with PdfPages(content, metadata={"CreationDate": None}) as pages:
        for colour in colours:
            pages.savefig(Figure(figsize=(4, 5)), facecolor=colour)
    return content.getvalue()


def png(colour="teal"):
    content = io.BytesIO()
    Image.new("RGB", (40, 30), colour).save(content, "PNG")
    return content.getvalue()


def encoded(content):
    return base64.b64encode(content).decode()


def notebook(*cells):
    """A notebook of the student's own. A cell is Markdown, or else code and its outputs."""

    def stored(cell):
        if isinstance(cell, dict):
            return cell
        if isinstance(cell, str):
            return {"cell_type": "markdown", "source": cell}
        return {"cell_type": "code", "source": cell[0], "outputs": list(cell[1:])}

    return json.dumps({"cells": list(map(stored, cells)), "nbformat": 4}).encode()


def attach(page_file, number, files):
    listed = [{"name": name, "content": encoded(content)} for name, content in files.items()]
    return page_file.put(number, "files", files=listed)
