"""What a caller can say about a file that the file itself leaves open."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, get_args

from leastcost.errors import InputError, require_choice, require_number, suggestion
from leastcost.tables.column import Kind
from leastcost.tables.spelling import DATE_ORDERS, DECIMAL_MARKS


@dataclass(frozen=True)
class Options:
    """The options of `read_table`, which describes them."""

    types: Mapping[str, Kind] = field(default_factory=dict)
    sheet: str | int | None = None
    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None
    decimal: str | None = None
    date_order: str | None = None
    missing: Sequence[str] = ()
    totals: str | None = None

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "Options":
        known = [option.name for option in fields(cls)]
        for name in given.keys() - known:
            raise InputError(f"There is no reading option {name!r}. {suggestion(name, known)}")
        return cls(**{name: value for name, value in given.items() if value is not None})

    def __post_init__(self) -> None:
        for name, kind in self.types.items():
            require_choice(f"The type of column {name!r}", kind, get_args(Kind))
        if self.header_row is not None:
            require_number("The header row", self.header_row, 0, whole=True)
        for setting, value, choices in [
            ("The decimal mark", self.decimal, DECIMAL_MARKS),
            ("The date order", self.date_order, DATE_ORDERS),
            ("totals", self.totals, ["drop", "keep"]),
        ]:
            if value is not None:
                require_choice(setting, value, choices)
        if self.separator is not None and not re.fullmatch(r"[\t !#-~]", self.separator):
            raise InputError(f"The separator is {self.separator!r}. Give one character, such as ;")
        if isinstance(self.missing, str):
            raise InputError(f"missing takes a list, such as [{self.missing!r}].")
