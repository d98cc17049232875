"""The cells of a costs file, whose numbers may be written in any country's way."""

import math
import re
from collections.abc import Sequence

from leastcost.costs.costs import place_of
from leastcost.costs.formula import MAX_LENGTH, QUOTED
from leastcost.errors import InputError, listing
from leastcost.tables.labels import label_text
from leastcost.tables.numerals import Numeral, is_number, numeral

_PART = re.compile(
    rf"{QUOTED}|(?P<open>(?:\b(?:min|max)\s*)?\()|(?P<close>\))|(?P<semicolon>;)"
    r"|(?<![\w.])(?P<number>\d++(?:[.,]\d++)*+)",
    re.IGNORECASE,
)

# A cell in pieces: text to keep, and numbers whose decimal mark is still open.
Pieces = list[str | Numeral]


def plain_cells(
    texts: Sequence[str],
    labels: Sequence[tuple[str, str]],
    are_real: Sequence[bool],
    decimal: str | None,
    separator: str,
) -> tuple[list[str], str]:
    """Each cell with its numbers as Python writes them, and the currency that they named."""
    places = [place_of(*label) for label in labels]
    cells: list[Pieces] = [
        [text] if is_real else _pieces(text, place, separator == ";" or decimal == ",")
        for text, place, is_real in zip(texts, places, are_real, strict=True)
    ]
    numbers = [piece for cell in cells for piece in cell if isinstance(piece, Numeral)]
    currencies = sorted({number.unit for number in numbers} - {"", "%"})
    if len(currencies) > 1:
        raise InputError(f"The costs are in {listing(currencies)}. Convert them to one currency.")
    shown = {"." for number in numbers if math.isnan(number.with_comma)}
    shown |= {"," for number in numbers if math.isnan(number.with_point)}
    mark = decimal or (shown.pop() if len(shown) == 1 else "")
    plain = [
        "".join(_written(piece, mark, separator, text, place) for piece in cell)
        for cell, text, place in zip(cells, texts, places, strict=True)
    ]
    return plain, "".join(currencies)


def _pieces(text: str, place: str, commas_may_be_decimal: bool) -> Pieces:
    text = text.removeprefix("'") if text[1:2] in ("-", "+", "=") else text
    if is_number(text) and not numeral(text).unit_is_word:
        return [numeral(text)]
    if len(text) > MAX_LENGTH:
        return [text]
    pieces: Pieces = []
    in_call, end = [False], 0
    for part in _PART.finditer(text):
        piece: str | Numeral = "," if part["semicolon"] else part[0]
        if part["open"]:
            in_call.append(len(part["open"]) > 1)
        elif part["close"] and len(in_call) > 1:
            in_call.pop()
        elif part["number"] and "," in part[0] and in_call[-1] and ";" not in text:
            if commas_may_be_decimal:
                raise InputError(
                    f"{place} is {text}, in which {part[0]} could be one number or two. Put a "
                    "semicolon between the arguments of min and max, as in max(0,5; amount)."
                )
        elif part["number"] and not part[0].isdecimal() and is_number(part[0]):
            piece = numeral(part[0])
        pieces += [text[end : part.start()], piece]
        end = part.end()
    return [*pieces, text[end:]]


def _written(piece: str | Numeral, mark: str, separator: str, text: str, place: str) -> str:
    if isinstance(piece, str):
        return piece
    values = {value for value in piece[:2] if not math.isnan(value)}
    if len(values) == 1:
        return label_text(values.pop())
    if mark or ("," not in text and separator != ";"):
        return label_text(piece.with_comma if mark == "," else piece.with_point)
    low, high = sorted(values, key=abs)
    raise InputError(
        f"{place} is {text}, which may mean {label_text(low)} or {label_text(high)}, and nothing "
        f"else settles it. Write it as {label_text(high)}, or with a fourth decimal."
    )
