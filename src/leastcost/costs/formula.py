"""A cost that is worked out from a row's own columns.

Python's parser reads the text, and a walk over an allow-list of nodes evaluates it on float64
arrays. Nothing is ever executed. A gap or an undefined step gives NaN, which no comparison hides.
"""

import ast
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import pairwise
from typing import Any

import numpy as np

from leastcost.errors import InputError
from leastcost.modelfile import check, stored
from leastcost.tables.labels import same_category
from leastcost.tables.table import Table
from leastcost.tables.typing import as_kind

MAX_LENGTH = 2_000
MAX_DEPTH = 100

QUOTED = r"""`(?P<name>[^`]+)`|(?P<text>"[^"]*"|'[^']*')"""

# As in a spreadsheet, ^ is a power. The rest are what word processors make of the operators.
_OPERATORS = {
    "^": "**",
    "\N{MULTIPLICATION SIGN}": "*",
    "\N{DIVISION SIGN}": "/",
    "\N{MINUS SIGN}": "-",
    "\N{EN DASH}": "-",
    "\N{LESS-THAN OR EQUAL TO}": "<=",
    "\N{GREATER-THAN OR EQUAL TO}": ">=",
    "\N{NOT EQUAL TO}": "!=",
}
_TOKEN = re.compile(
    rf"""{QUOTED}
    |(?<![\w.])(?P<thousands>[1-9]\d{{0,2}},\d{{3}})(?!\d)
    |(?<![\w.])(?P<percent>\d++(?:\.\d*+)?+|\.\d++)\s*+%
        (?=\s*(?:[-+*/^),<>=!]|$|(?:if|else|and|or)\b))
    |[\s{"".join(_OPERATORS)}]""",
    re.VERBOSE,
)
_QUOTED_NAME = "_quoted_name_"
_ARITHMETIC: dict[type, np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.FloorDiv: np.floor_divide,
    ast.Mod: np.mod,
    ast.Pow: np.power,
}
_COMPARISONS: dict[type, np.ufunc] = {
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
}
_OF_ONE: dict[str, np.ufunc] = {"abs": np.abs, "log": np.log, "exp": np.exp, "sqrt": np.sqrt}
_OF_SEVERAL: dict[str, np.ufunc] = {"min": np.minimum, "max": np.maximum}

Step = Callable[[Table], Any]


@stored("formula")
@dataclass(frozen=True)
class Formula:
    """Arithmetic over a row's columns, such as `0.2 * amount + 10`."""

    text: str

    def __post_init__(self) -> None:
        _parsed(self.text)

    def check_loaded(self) -> None:
        check(self.columns, "a formula reads no column")

    def __str__(self) -> str:
        return self.text

    @property
    def columns(self) -> tuple[str, ...]:
        return _parsed(self.text)[1]

    def evaluate(self, table: Any = None) -> Any:
        """A float for each row, NaN where it is undefined; a scalar if no column is read."""
        with np.errstate(all="ignore"):
            return _parsed(self.text)[0](table)


@lru_cache(maxsize=1024)
def _parsed(text: str) -> tuple[Step, tuple[str, ...]]:
    if len(text) > MAX_LENGTH:
        raise InputError(f"the formula has {len(text):,} characters; the limit is {MAX_LENGTH:,}")
    parser = _Parser()
    source = _TOKEN.sub(parser.python_token, text.strip().removeprefix("=").strip())
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source, mode="eval")
    except (SyntaxError, ValueError, MemoryError, RecursionError):
        raise InputError(
            f"{text!r} is neither a number nor a formula. Write one like 0.2 * amount + 10, "
            "with `backticks` around a name that has spaces"
        ) from None
    return parser.step(tree.body, 0), tuple(parser.columns)


class _Parser:
    """Turns each allowed node into a function of the table, noting the columns that it reads."""

    def __init__(self) -> None:
        self.columns: dict[str, None] = {}
        self.quoted: dict[str, str] = {}

    def python_token(self, token: re.Match[str]) -> str:
        if token["thousands"]:
            raise InputError(
                f"{token[0]} could be one number or two. Leave out the comma between thousands, "
                "or put a space after the comma between two numbers"
            )
        if token["percent"]:
            return f"({token['percent']}e-2)"
        if token["name"] is None:
            return token["text"] or _OPERATORS.get(token[0], " ")
        placeholder = f"{_QUOTED_NAME}{len(self.quoted)}"
        self.quoted[placeholder] = token["name"]
        return f"({placeholder})"

    def column(self, identifier: str) -> str:
        name = self.quoted.get(identifier, identifier)
        self.columns[name] = None
        return name

    def step(self, node: ast.expr, depth: int) -> Step:
        if depth > MAX_DEPTH:
            raise InputError(f"the formula is nested more than {MAX_DEPTH} deep. Simplify it")

        def applied(function: Callable[..., Any], *operands: ast.expr) -> Step:
            steps = [self.step(operand, depth + 1) for operand in operands]
            return lambda table: _finite(function(*(step(table) for step in steps)))

        match node:
            case ast.Constant(value=int() | float() as number):
                constant = _finite(np.float64(number if abs(number) < 1e308 else np.inf))
                return lambda table: constant
            case ast.Name(id=identifier):
                name = self.column(identifier)
                return lambda table: _numbers(table, name)
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
                return applied(np.negative if isinstance(sign, ast.USub) else np.positive, operand)
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return applied(lambda value: 1 - _truth(value), operand)
            case ast.BinOp(op=operator) if type(operator) in _ARITHMETIC:
                return applied(_ARITHMETIC[type(operator)], node.left, node.right)
            case ast.BoolOp(op=operator, values=values):
                combine = np.minimum if isinstance(operator, ast.And) else np.maximum
                return applied(lambda *tests: reduce(combine, map(_truth, tests)), *values)
            case ast.IfExp():
                return applied(_choose, node.test, node.body, node.orelse)
            case ast.Compare(
                left=ast.Name(id=identifier),
                ops=[ast.Eq() | ast.NotEq() as test],
                comparators=[ast.Constant(value=str(category))],
            ):
                name, wanted = self.column(identifier), isinstance(test, ast.Eq)
                return lambda table: _is_category(table, name, category, wanted)
            case ast.Compare(ops=operators) if all(type(op) in _COMPARISONS for op in operators):
                tests = [_COMPARISONS[type(operator)] for operator in operators]
                return applied(lambda *sides: _compare(tests, sides), node.left, *node.comparators)
            case ast.Call(func=ast.Name(id=name), args=[only], keywords=[]) if (
                name.lower() in _OF_ONE
            ):
                return applied(_OF_ONE[name.lower()], only)
            case ast.Call(func=ast.Name(id=name), args=[_, _, *_], keywords=[]) if (
                name.lower() in _OF_SEVERAL
            ):
                return applied(lambda *all_: reduce(_OF_SEVERAL[name.lower()], all_), *node.args)
        raise InputError(
            "a formula holds only numbers, columns, arithmetic, comparisons, 'a if test else b', "
            "min, max, abs, log, exp and sqrt. Write decimals with a point"
        )


def _numbers(table: Table, name: str) -> np.ndarray:
    column = table.column(table.require(name, "which the costs use"))
    return as_kind(column, "number", table.spelling).values


def _is_category(table: Table, name: str, category: str, wanted: bool) -> np.ndarray:
    column = table.column(table.require(name, "which the costs use")).as_text()
    matches = np.array([same_category(level, category) for level in column.levels], dtype=bool)
    return column.recoded((matches == wanted).astype(np.float64), np.nan)


def _finite(values: Any) -> Any:
    """Infinities as NaN, so that `min(1 / x, 5)` cannot hide a division by zero."""
    return np.where(np.isinf(values), np.nan, values)


def _truth(values: Any) -> Any:
    return np.abs(np.sign(values))


def _choose(test: Any, if_true: Any, if_false: Any) -> Any:
    return np.where(np.isnan(test), np.nan, np.where(test != 0, if_true, if_false))


def _compare(tests: list[np.ufunc], sides: tuple[Any, ...]) -> Any:
    results = (
        np.where(np.isnan(left) | np.isnan(right), np.nan, test(left, right))
        for test, (left, right) in zip(tests, pairwise(sides), strict=True)
    )
    return reduce(np.minimum, results)
