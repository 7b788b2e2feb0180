"""A sheet on which to answer a page's exercises in a notebook."""

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from mahaedu import practice

_NUMPY = "import numpy as np"
_INSTRUCTIONS = """\
Run the next cell first. Then, for each exercise, type your answers between the quotes, as in
`"7/3"` or `"sqrt(21)/3"`, and run its cell. A value that you have computed goes in place of the
quotes.

If you are stuck on exercise 1, run `question1.hint()` in a new cell, again for the next hint, or
`question1.solution()`. For new numbers, run `again = me.exercise(question1.id, seed=1); again`,
and answer with `again.check(...)`."""


def sheet(title: str, page: str, questions: dict[str, "practice.Question"]) -> list[NotebookNode]:
    """Return the cells of a sheet for the notebook at `page`. It runs while still blank."""
    cells = [
        new_markdown_cell(f"# Exercises for [{title}]({page})\n\n{_INSTRUCTIONS}"),
        new_code_cell(f"{_NUMPY}\n\nimport mahaedu as me"),
    ]
    for number, (call, question) in enumerate(questions.items(), start=1):
        prompt = question.markdown()
        starters = [part.starter for part in question.parts.values() if part.starter]
        for starter in starters:  # it is in the cell below, ready to edit
            prompt = prompt.replace(f"\n\n```python\n{starter}\n```", "")
        given = question.given.removeprefix(_NUMPY).strip()
        blocks = [given, *starters, _checking(f"question{number}", call, question)]
        cells += [
            new_markdown_cell(f"## {number}. {question.title}\n\n{prompt}"),
            new_code_cell(("\n\n\n" if starters else "\n\n").join(filter(None, blocks))),
        ]
    return cells


def _checking(name: str, call: str, question: "practice.Question") -> str:
    """Each question has a name of its own, so its hints are its own after Run All."""
    slots = {key: part.name if part.starter else '""' for key, part in question.parts.items()}
    lines = "".join(f"    {slot},  # ({letter})\n" for letter, slot in slots.items())
    answers = f"\n{lines}" if len(slots) > 1 else slots["a"]
    return f"{name} = {call}\n{name}.check({answers})"
