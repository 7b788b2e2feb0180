"""Call a student's function where the student is working, and keep what it returned.

The grader compares these results with the key and runs nothing. This module needs only NumPy,
so that the class page runs the same code as a notebook.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterable
from typing import TypedDict

from mahaedu.practice.checking.running import function_in, run

MAX_RESULT_CHARACTERS = 200_000

# One for each input: {"value": what it returned} or {"error": what it raised}.
Results = list[dict[str, object]]
Cases = Iterable[list[object]]


class SavedFunction(TypedDict):
    """A function's source, its results, and the fingerprint of the source that gave them."""

    source: str
    results: Results
    fingerprint: str


def fingerprint(source: str) -> str:
    """A short code for some source. Line ends and empty lines do not change it; indentation does.

    >>> fingerprint("def f():\\r\\n  return 1  \\n\\n") == fingerprint("def f():\\n  return 1")
    True
    """
    lines = filter(None, (line.rstrip() for line in source.splitlines()))
    return hashlib.sha256("\n".join(lines).encode(errors="replace")).hexdigest()[:16]


def saved_function(function: Callable[..., object], source: str, cases: Cases) -> SavedFunction:
    """Call the function on each case. All is strict JSON: infinity and NaN are spelled as text.

    >>> saved_function(lambda d: d.max(), "", [[[1, "inf"]], [[1, 2]]])["results"]
    [{'value': 'inf'}, {'value': 2}]
    """
    results: Results = run(function, cases)
    if len(json.dumps(results)) > MAX_RESULT_CHARACTERS:
        results = [{"error": "ValueError: the result is too large to save"} for _ in results]
    return {"source": source, "results": results, "fingerprint": fingerprint(source)}


def saved_source(source: str, name: str, cases: Cases) -> SavedFunction:
    """The same for the text of an editor, which should define the function ``name``.

    An error in the text itself is raised, for the editor to show.

    >>> saved_source("def double(x):\\n    return 2 * x", "double", [[4]])["results"]
    [{'value': 8}]
    """
    return saved_function(function_in(source, name), source, cases)


def summary(results: Results) -> str:
    """What a student is told of a run. It cannot say whether the results are right.

    >>> summary([{"value": 1}, {"error": "IndexError: too many indices"}])
    'It raised an error on 1 of 2 inputs: IndexError: too many indices'
    """
    errors = Counter(str(result["error"]) for result in results if "error" in result)
    if errors:
        commonest = errors.most_common(1)[0][0]
        return f"It raised an error on {errors.total()} of {len(results)} inputs: {commonest}"
    if all(result.get("value") is None for result in results):
        return "It returned nothing. Does it end with a return statement?"
    return f"It ran on your {len(results)} inputs, and the results are saved."
