"""Numbers as people write them: 1,250.50, 1.250,50, (12), 15%, $4 and 3 kg."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

_CURRENCY = (
    r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪₫₦₱฿]|kr\.?|zł|Kč|Rs\.?|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD"
    r"|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|SGD|HKD|KRW|TRY)"
)
_NUMERAL = re.compile(
    rf"""(?P<sign>[-+(]?)\ *(?P<before>{_CURRENCY}?)\ *(?P<inner_sign>[-+(]?)
    (?P<digits>\d(?:[\d.,'\ ]*\d)?\.?|[.,]\d+)(?P<exponent>(?:[eE][-+]?\d{{1,3}})?)
    (?P<inner_end>[-)]?)(?:\ *(?P<after>%|{_CURRENCY})|\ (?P<word>[^\W\d_]{{1,12}}(?:/\w+)?))?
    (?P<end>[-)]?)""",
    re.VERBOSE,
)
# Thousands come in threes, or in twos before the last three as in India.
_DIGITS = {
    mark: re.compile(rf"(\d*|[1-9]\d{{0,2}}([{other}' ])(?:\d{{2,3}}\2)*\d{{3}})(?:[{mark}](\d*))?")
    for mark, other in [(".", ","), (",", ".")]
}
_EVIDENT_POINT = re.compile(r"-?\d+\.(?:\d\d?|\d{4,})")
_PLAIN = re.compile(r"-?[0-9]{1,99}(?:\.[0-9]{1,99})?")
_SIGNS = {"": "", "+": "", "-": "-", "()": "-"}
_PLAIN_CHARACTERS = {
    **{ord(character): " " for character in "\u00a0\u2009\u202f"},
    **{ord(character): "-" for character in "\u2212\u2013"},
    ord("\u2019"): "'",
    **{wide: chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)},
}
_INFINITE = re.compile(r"[-+]?inf(inity)?", re.IGNORECASE)
MOST_EXACT_DIGITS = 15


class Numeral(NamedTuple):
    """A cell's value under each decimal mark, NaN where it makes no sense, and its unit."""

    with_point: float
    with_comma: float
    unit: str = ""
    unit_is_word: bool = False


_NO_NUMBER = Numeral(math.nan, math.nan)


def numeral(text: str) -> Numeral:
    text = text.strip() if text.isascii() else text.translate(_PLAIN_CHARACTERS).strip()
    if text.isdecimal():
        return Numeral(float(text), float(text))
    if _EVIDENT_POINT.fullmatch(text):
        return Numeral(float(text), math.nan)
    found = _NUMERAL.fullmatch(text) if len(text) < 400 else None
    if found is None:
        return Numeral(float(text), float(text)) if _INFINITE.fullmatch(text) else _NO_NUMBER
    sign, before, inner_sign, digits, exponent, inner_end, after, word, end = found.groups("")
    signs = sign + inner_sign + inner_end + end
    if signs not in _SIGNS or (before and (after or word)):
        return _NO_NUMBER
    power = int(exponent[1:] or 0) - (2 if after == "%" else 0)
    with_point, with_comma = (_value(_SIGNS[signs], digits, power, mark) for mark in ".,")
    if before in ("$", "£") and not math.isnan(with_point) and with_point != with_comma:
        with_comma = math.nan  # Those who write $1,250 mean thousands.
    return Numeral(with_point, with_comma, before or after or word, bool(word))


def is_number(text: str) -> bool:
    """Whether a cell is a number under either decimal mark."""
    if _PLAIN.fullmatch(text):
        return True
    found = numeral(text)
    return not (math.isnan(found.with_point) and math.isnan(found.with_comma))


def evident_mark(texts: Iterable[str]) -> str:
    """The decimal mark of the first cell that makes sense under only one, or ""."""
    for found in map(numeral, texts):
        if math.isnan(found.with_point) != math.isnan(found.with_comma):
            return "," if math.isnan(found.with_point) else "."
    return ""


def are_codes(texts: Sequence[str]) -> bool:
    """Whether reading these as numbers would lose leading zeros, or digits of an identifier."""
    whole = [text for text in map(str.strip, texts) if text.isdecimal()]
    if any(len(text) > 1 and text[0] == "0" for text in whole):
        return True
    return len(whole) == len(texts) and any(len(text) > MOST_EXACT_DIGITS for text in whole)


def commas_are_thousands(
    texts: Sequence[str], with_point: np.ndarray, with_comma: np.ndarray
) -> bool:
    """Whether many cells like 950, 1,250 and 12,400 show that their commas separate thousands.

    Whoever keeps the last zero of 1,250 as a decimal would also have written 950,000.
    """
    marked = with_point != with_comma
    keeps_zeros = any(re.search(r",\d\d0", text) for text in texts)
    bare = np.abs(with_point[~marked])
    return bool(marked.sum() >= 10 and keeps_zeros and bare.any() and bare.max() < 1000)


def _value(sign: str, digits: str, power: int, mark: str) -> float:
    found = _DIGITS[mark].fullmatch(digits)
    if found is None:
        return math.nan
    whole, separator, fraction = found.groups("")
    return float(f"{sign}{whole.replace(separator, '')}.{fraction}0e{power}")
