"""The reasons for a doubt that are stored as well as shown, each in both of its wordings.

A mark counts only while the work that it was given for is unchanged, and these reasons are part of
the hash that tells. So the first wording of each is fixed: changing it would undo marks that
instructors have already given. The second is what people read, and may be improved freely.
"""

import re

_SHOWN: dict[str, str] = {}


def _reason(stored: str, shown: str) -> str:
    _SHOWN[stored] = shown
    return stored


def as_shown(text: str) -> str:
    """The text, with each stored reason in the words that people read.

    >>> as_shown(NOT_SAVED)
    'Its answer cell was not run, or its output was not saved.'
    """
    return re.sub("|".join(map(re.escape, _SHOWN)), lambda found: _SHOWN[found[0]], text)


# A value or a function's results that were not saved, or may be out of date.

NOT_SAVED = _reason(
    "What it gives was not saved.", "Its answer cell was not run, or its output was not saved."
)
CELL_RAISED = _reason("Its cell ended in an error.", "Its answer cell ended in an error.")
CELL_NOT_PYTHON = _reason("Its cell has a syntax error.", "Its answer cell has a syntax error.")
CELL_EDITED = _reason(
    "Its cell was edited after it was last run.", "Its answer cell was edited and not run again."
)
OUTDATED = _reason(
    "A cell from which it is computed was run again after it.",
    "The value may be out of date: a cell that it depends on was run after its answer cell.",
)
TWICE = _reason(
    "It is answered twice, and the lower cell counts. The other says",
    "The notebook answers it twice. The lower cell counts, and the upper one says",
)
NEVER_FINISHED = _reason(
    "It was never run to its end.", "The function was not run, or its run did not finish."
)
EDITED_IN_PAGE = _reason(
    "It was edited after it was last run.", "The function was edited after it was last run."
)
EDITED_IN_NOTEBOOK = _reason(
    "It was edited after its results were saved.",
    "The function was edited after its answer cell was last run.",
)
CELL_UNKNOWN = _reason(
    "Its results cannot be tied to a cell.",
    "The notebook does not show which version of the function gave the saved results.",
)

# A function that cannot be run, or that the grader may have run otherwise than the student did.

NOT_DEFINED = _reason("No cell defines it.", "No cell defines a function of that name.")
IN_QUOTES = _reason(
    "Pass the function itself:", "The answer cell should give the function's name, with no quotes:"
)
USES_OTHER_CELLS = _reason(
    "It depends on other cells, which may have run in any order.",
    "It uses other cells, so it may have given other results in the notebook.",
)
NO_SANDBOX = _reason(
    "It was not run, as there is no sandbox.",
    "The grader did not run the function, because there is no sandbox to run it in.",
)
COULD_NOT_RUN = _reason("It could not be run:", "The function raised an error:")
WRONG_RESULTS = _reason("Its results are not the key's", "The function's results are not right")
# In the records of 0.1.0, once they are upgraded.
KEY_FROM_TEXT = _reason(
    ", which was worked out with inf or NaN as text",
    ", but the answer key may be at fault: mahaedu 0.1.0 took inf and NaN in the inputs for text",
)
OTHER_DEFAULTS = _reason(
    ", whose defaults may differ from those of the key's",
    ", whose defaults may differ from those behind the answer key, which used",
)
DISAGREES = _reason(
    "Run again, it does not give its saved results",
    "The grader ran the function, and it does not give its saved results",
)
FAILED_BEFORE = _reason(
    "An earlier version failed the audit, and this one has not been run",
    "An earlier version of the function did not give its saved results, and the grader has not "
    "run this one",
)

# The note beside a blank, when a class has versions and a student sent no file of answers.

VERSION_UNKNOWN = _reason(
    "The version is not known.",
    "No answers file came, so we cannot tell which version this student took. The numbers and "
    "right answers shown are those of version 1.",
)

# The note beside a blank written answer, when a file came in that may be anybody's.

NOBODYS_FILE = _reason("A file names nobody:", "We cannot tell who sent")
NAME_ITS_SENDER = _reason(
    "If it is a student's, put their id in its name.",
    "If you can, put it in a folder named after their id, and grade again.",
)
