"""Which functions can be written in a page, and the code with which their editor starts."""

import ast
import builtins
import sys
from functools import cache

from mahaedu.practice.parts import Part

_PACKAGES = {"numpy", "sympy", "mpmath", "mahaedu", *sys.stdlib_module_names}
# The parts of mahaedu that need nothing else.
_CORE = {"Metric", "SingularCovarianceError", "covariance", "diagnose", "geometry"}
# The names that a model solution may use without importing them.
_IMPORTS = {
    "math": "import math",
    "np": "import numpy as np",
    "sp": "import sympy as sp",
    "sympy": "import sympy",
    "me": "import mahaedu as me",
}


def in_page(part: Part) -> bool:
    """Whether a part can be answered in a page: all can, but a function that needs pandas or SciPy.

    That is judged from its cases and its model solution, so ask before `Question.public`.
    """
    takes_a_table = any(isinstance(argument, dict) for case in part.cases for argument in case)
    return not takes_a_table and _needs_only_the_core(part.source)


def starting_code(part: Part) -> str:
    """The function's empty definition, below the imports that the model solution needs."""
    used = _outside_names(part.source) | {"np"}
    imports = [line for name, line in _IMPORTS.items() if name in used]
    return "\n".join([*imports, "", "", part.starter])


@cache
def _needs_only_the_core(source: str) -> bool:
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Import(names=names):
                if any(alias.name.partition(".")[0] not in _PACKAGES for alias in names):
                    return False
            case ast.ImportFrom(module=str(module)) if module.partition(".")[0] not in _PACKAGES:
                return False
            case ast.Attribute(value=ast.Name(id="me"), attr=name) if name not in _CORE:
                return False
    return _outside_names(source) <= _IMPORTS.keys()


@cache
def _outside_names(source: str) -> frozenset[str]:
    """The names that the code uses, but that neither it nor Python defines."""
    used, defined = set(), set(vars(builtins))
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Name(id=name, ctx=ast.Load()):
                used.add(name)
            case ast.Name(id=name) | ast.arg(arg=name) | ast.FunctionDef(name=name):
                defined.add(name)
            case ast.alias(name=name, asname=alias):
                defined.add(alias or name.partition(".")[0])
    return frozenset(used - defined)
