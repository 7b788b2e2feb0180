"""Pick out of a notebook's code only what one function needs.

This is for a function with no saved results, and for the audit of those that have them. Scratch
work, plots and a stray ``exit()`` in another cell are never run. What is picked can differ from
what the student ran, so `stands_alone` says when a wrong result can be believed.
"""

import ast
import re
import threading
import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

MAX_CELL_CHARACTERS = 200_000
MAX_DEPTH = 100
#: The name under which the statements leave the function.
FUNCTION = "_mahaedu_answer"
NAME = re.compile(r"[^\W\d]\w*")

# Neither ast.parse nor the warning filters may be used by two threads at once.
_PARSING = threading.Lock()
_MAGIC = re.compile(
    r"^([ \t]*)(?:(?:%{1,2}[A-Za-z]|![^=]|\?).*|[\w.]+\?{1,2}[ \t]*)$", re.MULTILINE
)
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_ONLY_SHOW = {"print", "display", "answer"}


@lru_cache(maxsize=64)
def parse(cell: str) -> list[ast.stmt] | None:
    """A cell's statements without IPython's %, ! and ? lines, or None if it is not Python."""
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


def defines(cell: str, name: str) -> bool:
    """Whether a cell defines this function with something in it, even in faulty Python.

    >>> defines("def f(x)\\n  return x", "f"), defines("def f(x): ...", "f")
    (True, False)
    """
    word = re.escape(name)
    if not re.search(rf"^[ \t]*def +{word}\b|^{word} *= *lambda\b", cell, re.MULTILINE):
        return False
    return not any(is_stub(s) and getattr(s, "name", "") == name for s in parse(cell) or ()) or (
        cell.count(f"def {name}(") > 1
    )


def stands_alone(statements: Sequence[str]) -> bool:
    """Whether these are only imports, functions and constants, each name being set in one way.

    The order in which the student ran them, and what else they ran, then makes no difference.

    >>> stands_alone(["k = 2", "def f(): return k"]), stands_alone(["w = [1]", "def f(): return w"])
    (True, False)
    """
    names: list[str] = []
    for node in (node for source in set(statements) for node in parse(source) or [ast.Pass()]):
        is_constant = isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant)
        if not is_constant and not isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef):
            return False
        names += bound_by(node)
    return len(names) == len(set(names))


def needed_for(name: str, statements: Sequence[ast.stmt]) -> list[str]:
    """The source of the statements that make ``name``, in their order.

    >>> cell = "import math, os; k = 2; exit()\\ndef f(x): return k * math.sqrt(x)"
    >>> needed_for("f", parse(cell))
    ['import math', 'k = 2', 'def f(x):\\n    return k * math.sqrt(x)']
    """
    statements = [single for statement in statements for single in _split_import(statement)]
    # A function's name is often used again further down, for a value. The function is meant.
    last_def = {s.name: i for i, s in enumerate(statements) if isinstance(s, ast.FunctionDef)}
    definitions = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)
    fixed = {name for s in statements if isinstance(s, definitions) for name in bound_by(s)}
    binders = defaultdict(list)
    for position, statement in enumerate(statements):
        for bound in bound_by(statement) | (_may_change(statement) - fixed):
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
    """The global names that a statement sets, or sets a part of."""
    if isinstance(node, _SCOPES + _COMPREHENSIONS):
        return {getattr(node, "name", "")}
    if isinstance(node, ast.alias):
        return {(node.asname or node.name).partition(".")[0]}
    if isinstance(getattr(node, "ctx", None), ast.Store) and not isinstance(
        node, ast.Tuple | ast.List | ast.Starred
    ):
        return _root(node)
    return set().union(*map(bound_by, ast.iter_child_nodes(node)))


def _may_change(node: ast.AST) -> set[str]:
    """The names in calls made for their effect, as in ``w.sort()`` or ``fill_diagonal(S, 4)``."""
    if isinstance(node, _SCOPES):
        return set()
    if isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
        if getattr(call.func, "id", getattr(call.func, "attr", "")) in _ONLY_SHOW:
            return set()
        arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
        return set().union(*map(_root, [call.func, *arguments]))
    inner = (child for child in ast.iter_child_nodes(node) if isinstance(child, ast.stmt))
    return set().union(*map(_may_change, inner))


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
