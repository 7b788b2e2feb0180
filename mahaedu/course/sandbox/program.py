"""Pick out of a notebook's code only what one function needs.

Scratch work, plots and a stray ``exit()`` in another cell are then never run, and cannot cost
the function its marks.
"""

import ast
import re
import threading
import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence

MAX_CELL_CHARACTERS = 200_000
MAX_DEPTH = 100
NAME = re.compile(r"[^\W\d]\w*")

# Neither ast.parse nor the warning filters may be used by two threads at once.
_PARSING = threading.Lock()
_MAGIC = re.compile(r"^([ \t]*)(?:%{1,2}[A-Za-z]|![^=]).*$", re.MULTILINE)
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_MUTATORS = {"append", "extend", "insert", "update", "add", "setdefault", "sort", "fill"}


def parse(cell: str) -> list[ast.stmt] | None:
    """A cell's statements without IPython's ``%`` and ``!`` lines, or None if it is not Python."""
    if len(cell) > MAX_CELL_CHARACTERS:
        return None
    for source in (cell, _MAGIC.sub(r"\1pass", cell)):
        try:
            with _PARSING, warnings.catch_warnings(action="ignore"):  # such as for "\sqrt"
                tree = ast.parse(source)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
        return tree.body if _is_modest(tree) else None
    return None


def _is_modest(tree: ast.AST) -> bool:
    """Whether it is shallow enough to walk, and has no number too long for Python to write."""
    level = [tree]
    for _ in range(MAX_DEPTH):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
        values = (node.value for node in level if isinstance(node, ast.Constant))
        if any(isinstance(value, int) and value.bit_length() > 10_000 for value in values):
            return False
        if not level:
            return True
    return False


def is_stub(statement: ast.stmt) -> bool:
    """Whether this is a function as it was handed out, with nothing in its body."""
    return isinstance(statement, ast.FunctionDef) and all(
        isinstance(step, ast.Pass)
        or (isinstance(step, ast.Expr) and type(step.value) is ast.Constant)
        for step in statement.body
    )


def needed_for(name: str, statements: Sequence[ast.stmt]) -> list[str]:
    """The source of the statements that make ``name``, in their order.

    >>> cell = "import math, os; k = 2; exit()\\ndef f(x): return k * math.sqrt(x)"
    >>> needed_for("f", parse(cell))
    ['import math', 'k = 2', 'def f(x):\\n    return k * math.sqrt(x)']
    """
    statements = [single for statement in statements for single in _split_import(statement)]
    # A function's name is often used again further down, for a value. The function is meant.
    last_def = {s.name: i for i, s in enumerate(statements) if isinstance(s, ast.FunctionDef)}
    binders = defaultdict(list)
    for position, statement in enumerate(statements):
        for bound in bound_by(statement):
            if position <= last_def.get(bound, position):
                binders[bound].append(position)
    wanted, waiting, kept = set(), [name, "*"], set[int]()
    while waiting:
        current = waiting.pop()
        if current not in wanted:
            wanted.add(current)
            for position in set(binders[current]) - kept:
                kept.add(position)
                waiting += _used(statements[position])
    return [ast.unparse(statements[position]) for position in sorted(kept)]


def _split_import(statement: ast.stmt) -> list[ast.stmt]:
    if isinstance(statement, ast.Import):
        return [ast.Import([alias]) for alias in statement.names]
    return [statement]


def bound_by(node: ast.AST) -> set[str]:
    """The global names that a statement sets or changes."""
    if isinstance(node, _SCOPES + _COMPREHENSIONS):
        return {getattr(node, "name", "")}
    if isinstance(node, ast.alias):
        return {(node.asname or node.name).partition(".")[0]}
    if isinstance(getattr(node, "ctx", None), ast.Store) and not isinstance(
        node, ast.Tuple | ast.List | ast.Starred
    ):
        return _root(node)
    names = set().union(*map(bound_by, ast.iter_child_nodes(node)))
    if isinstance(node, ast.Call) and getattr(node.func, "attr", "") in _MUTATORS:
        names |= _root(node.func)
    return names


def _root(node: ast.AST) -> set[str]:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return {node.id} if isinstance(node, ast.Name) else set()


def _used(statement: ast.stmt) -> Iterable[str]:
    """The global names that a statement reads: a function's own variables are not among them."""
    names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
    used = {node.id for node in names}
    if not isinstance(statement, ast.FunctionDef):
        return used
    nodes = list(ast.walk(statement))
    own = {node.arg for node in ast.walk(statement.args) if isinstance(node, ast.arg)}
    own = own.union(*map(_bound_locally, statement.body))
    own -= {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    own -= {node.id for node in ast.walk(statement.args) if isinstance(node, ast.Name)}
    return used - own


def _bound_locally(node: ast.AST) -> set[str]:
    if isinstance(node, _SCOPES + _COMPREHENSIONS):
        return set()
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        return {node.id}
    return set().union(*map(_bound_locally, ast.iter_child_nodes(node)))
