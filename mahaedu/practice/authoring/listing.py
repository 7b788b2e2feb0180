"""The source of a model solution, as a student should see it."""

import ast
import inspect
import textwrap
from functools import cache
from types import CodeType


@cache
def listing(code: CodeType) -> tuple[str, str]:
    """The function with its body left out, and in full. Neither has type annotations."""
    source = textwrap.dedent(inspect.getsource(code))
    node = ast.parse(source).body[0]
    assert isinstance(node, ast.FunctionDef)
    for argument in ast.walk(node.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    header = f"def {node.name}({ast.unparse(node.args)}):"
    lines, first = source.splitlines(), node.body[0]
    start = first.lineno - 1
    while lines[start - 1].lstrip().startswith("#"):
        start -= 1
    docstring = lines[start : first.end_lineno] if ast.get_docstring(node) else []
    body = lines[start:] if start else [f"    {ast.unparse(step)}" for step in node.body]
    return "\n".join([header, *docstring, "    ..."]), "\n".join([header, *body])
