"""Arithmetic and conditions over columns, as contracts write it. A name that is not one word goes in quotes."""

import ast
import math
import operator
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, reduce
from typing import Any

import numpy as np

from ..errors import SettingsError
from .letter_case import loosely

_Term = Callable[[Mapping[str, np.ndarray]], Any]
_LONGEST = 500
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_COMPARISONS: dict[type, Callable[..., Any]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
UNKNOWN = 0.5


def evaluate(formula: str, columns: Mapping[str, np.ndarray]) -> np.ndarray:
    """The formula's value for each row. What has no finite answer, such as 1 / 0, is missing."""
    with np.errstate(all="ignore"):
        result = _compiled(formula)[0](columns)
    # Tree libraries hold features as float32, where anything larger is infinite.
    return np.where(abs(result) <= 1e38, result, np.nan).reshape(-1)


def names_in(formula: str) -> tuple[str, ...]:
    """The columns that a formula reads. Raises SettingsError unless it is plain arithmetic."""
    return tuple(_compiled(formula)[1])


def truths(conditions: Sequence[str], columns: Mapping[str, np.ndarray]) -> np.ndarray:
    """Condition by row: 1 where it holds, 0 where it fails, and UNKNOWN where a gap leaves that open."""
    found = np.empty((len(conditions), len(next(iter(columns.values())))), np.float32)
    with np.errstate(all="ignore"):
        for at, condition in enumerate(conditions):
            found[at] = _compiled(condition, True)[0](columns)
    return found


def kinds_in(condition: str) -> Mapping[str, str]:
    """The columns that a condition reads, each as a number or a category. Raises SettingsError if it is none."""
    return _compiled(condition, True)[1]


@lru_cache(maxsize=1024)
def _compiled(text: str, is_condition: bool = False) -> tuple[_Term, dict[str, str]]:
    if len(text) > _LONGEST:
        raise SettingsError(f"a formula may have at most {_LONGEST} characters")
    kinds: dict[str, str] = {}
    try:
        root = (_condition if is_condition else _number)(ast.parse(text.strip(), mode="eval").body, kinds)
    except (SyntaxError, ValueError, OverflowError, RecursionError):
        if is_condition:
            raise SettingsError(f"{text!r} must be comparisons such as `a < 100`, joined by and, or, not") from None
        raise SettingsError(f"{text!r} may hold only columns, numbers, brackets and + - * / **") from None
    if not kinds:
        raise SettingsError(f"{text!r} names no column")
    return root, kinds


def _number(node: ast.expr, kinds: dict[str, str]) -> _Term:
    match node:
        case ast.Name(id=name) | ast.Constant(value=str(name)):
            kinds[name] = "number"
            return lambda columns: _numbers(columns[name])
        case ast.Constant(value=int(value) | float(value)) if not isinstance(value, bool):
            number = np.float64(value)
            return lambda _: number
        case ast.UnaryOp() if type(node.op) in _OPERATORS:
            sign, inner = _OPERATORS[type(node.op)], _number(node.operand, kinds)
            return lambda columns: sign(inner(columns))
        case ast.BinOp() if type(node.op) in _OPERATORS:
            apply, left, right = _OPERATORS[type(node.op)], _number(node.left, kinds), _number(node.right, kinds)
            return lambda columns: apply(left(columns), right(columns))
    raise SyntaxError


def _condition(node: ast.expr, kinds: dict[str, str]) -> _Term:
    """In Kleene's logic, where `and` is the least of its parts and `or` the greatest."""
    match node:
        case ast.BoolOp():
            join = np.minimum if isinstance(node.op, ast.And) else np.maximum
            parts = [_condition(part, kinds) for part in node.values]
            return lambda columns: reduce(join, (part(columns) for part in parts))
        case ast.UnaryOp(op=ast.Not()):
            inner = _condition(node.operand, kinds)
            return lambda columns: 1 - inner(columns)
        case ast.Compare(left, [first, *others], [middle, *rest]) if others:
            return _condition(
                ast.BoolOp(ast.And(), [ast.Compare(left, [first], [middle]), ast.Compare(middle, others, rest)]), kinds
            )
        case ast.Compare(
            ast.Name(id=name) | ast.Constant(value=str(name)),
            [ast.Eq() | ast.NotEq() as op],
            [ast.Constant(value=str(level))],
        ):
            kinds[name] = "category"
            return lambda columns: _is_level(columns[name], level, isinstance(op, ast.Eq))
        case ast.Compare(left, [op], [right]) if type(op) in _COMPARISONS:
            compare, one, other = _COMPARISONS[type(op)], _number(left, kinds), _number(right, kinds)
            return lambda columns: _compared(compare, one(columns), other(columns))
    raise SyntaxError


def _numbers(column: np.ndarray) -> Any:
    """One row is computed in scalars, which takes a fifth of the time."""
    return np.float64(column[0]) if len(column) == 1 else np.asarray(column, dtype=float)


def _compared(compare: Callable[..., Any], one: Any, other: Any) -> Any:
    gap = one - other
    if isinstance(gap, float):
        return UNKNOWN if math.isnan(gap) else float(compare(gap, 0))
    return np.where(np.isnan(gap), UNKNOWN, compare(gap, 0))


def _is_level(levels: np.ndarray, level: str, wanted: bool) -> np.ndarray:
    found = {one: UNKNOWN if one is None else (loosely(one) == loosely(level)) == wanted for one in set(levels)}
    return np.fromiter(map(found.get, levels), float, len(levels))
