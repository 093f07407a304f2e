"""Arithmetic over columns, as contracts write it. A name that is not one word goes in quotes."""

import ast
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from ..errors import SettingsError

_Term = Callable[[Mapping[str, np.ndarray]], Any]
_LONGEST = 500
_OPERATORS: dict[type, np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}


def evaluate(formula: str, columns: Mapping[str, np.ndarray]) -> np.ndarray:
    """The formula's value for each row. What has no finite answer, such as 1 / 0, is missing."""
    with np.errstate(all="ignore"):
        result = _compiled(formula)[0](columns)
    # Tree libraries hold features as float32, where anything larger is infinite.
    return np.where(np.abs(result) <= 1e38, result, np.nan)


def names_in(formula: str) -> tuple[str, ...]:
    """The columns that a formula reads. Raises SettingsError unless it is plain arithmetic."""
    return _compiled(formula)[1]


@lru_cache(maxsize=1024)
def _compiled(formula: str) -> tuple[_Term, tuple[str, ...]]:
    names: dict[str, None] = {}

    def term(node: ast.expr) -> _Term:
        match node:
            case ast.Name(id=name) | ast.Constant(value=str(name)):
                names[name] = None
                return lambda columns: np.asarray(columns[name], dtype=float)
            case ast.Constant(value=int(value) | float(value)) if not isinstance(value, bool):
                number = float(value)
                return lambda _: number
            case ast.UnaryOp() if type(node.op) in _OPERATORS:
                sign, inner = _OPERATORS[type(node.op)], term(node.operand)
                return lambda columns: sign(inner(columns))
            case ast.BinOp() if type(node.op) in _OPERATORS:
                operator, left, right = _OPERATORS[type(node.op)], term(node.left), term(node.right)
                return lambda columns: operator(left(columns), right(columns))
        raise SyntaxError

    if len(formula) > _LONGEST:
        raise SettingsError(f"a formula may have at most {_LONGEST} characters")
    try:
        root = term(ast.parse(formula.strip(), mode="eval").body)
    except (SyntaxError, ValueError, OverflowError, RecursionError):
        raise SettingsError(f"{formula!r} may hold only columns, numbers, brackets and + - * / **") from None
    if not names:
        raise SettingsError(f"{formula!r} names no column")
    return root, tuple(names)
