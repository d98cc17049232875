"""The arguments and options that several commands share, and the parsing of their values."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from leastcost.errors import InputError


def option(name: str, metavar: str, help: str) -> Any:
    return typer.Option(name, metavar=metavar, help=help, show_default=False)


def column_option(name: str, help: str) -> Any:
    return option(name, "COL", help)


def output_option(metavar: str, help: str) -> Any:
    return typer.Option("--output", "-o", metavar=metavar, help=help)


Data = Annotated[
    Path,
    typer.Argument(
        metavar="DATA",
        help="A CSV, TSV, Excel, Parquet or ARFF file, a folder or quoted pattern of them, or - "
        "for standard input.",
    ),
]
ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="A model file written by fit.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Target = Annotated[
    str | None, column_option("--target", "The column of outcomes. In ARFF, the last by default.")
]
CostsFile = Annotated[
    Path | None,
    typer.Option("--costs", metavar="FILE", help="A costs file. Without one, every error costs 1."),
]
OtherCosts = Annotated[
    Path | None,
    typer.Option("--costs", metavar="FILE", help="Costs to use in place of the model's own."),
]
Report = Annotated[
    Path | None, typer.Option(metavar="FILE.html", help="Write a page that works offline.")
]
Trust = Annotated[
    bool,
    typer.Option("--trust", help="Open a model of yours that holds another library's estimator."),
]
Ignore = Annotated[
    list[str] | None, column_option("--ignore", "A column not to learn from. Repeat for more.")
]
Keep = Annotated[
    list[str] | None, column_option("--keep", "Learn from it, though it looks like an identifier.")
]
Realised = Annotated[
    list[str] | None, column_option("--realised", "A cost column that is known only afterwards.")
]
Known = Annotated[
    list[str] | None, column_option("--known", "A cost column that is known when deciding.")
]
Group = Annotated[
    str | None, column_option("--group", "Marks rows that belong together, as a customer's do.")
]
Time = Annotated[str | None, column_option("--time", "The dates or numbers that order the rows.")]
Weight = Annotated[str | None, column_option("--weight", "How many cases each row stands for.")]
BaseRates = Annotated[
    list[str] | None,
    typer.Option(
        "--base-rate",
        metavar="OUTCOME=RATE",
        help="An outcome's true rate, such as fraud=1%, if the rows were sampled by outcome.",
    ),
]
Limits = Annotated[
    list[str] | None,
    typer.Option(
        "--limit", metavar="ACTION=N", help="At most N rows, or a share such as 5%, get ACTION."
    ),
]
Per = Annotated[
    list[str] | None, column_option("--per", "Count the limits for each value, such as each day.")
]
Sequence = Annotated[
    bool,
    typer.Option("--sequence", help="The rows of each --group follow each other in --time."),
]
Transitions = Annotated[
    Path | None,
    typer.Option(
        "--transitions", metavar="FILE", help="The chance of each outcome after each, in sequences."
    ),
]
Switching = Annotated[
    str | None,
    typer.Option("--switching", metavar="COST|FILE", help="What a change of action costs."),
]
PastOnly = Annotated[
    bool, typer.Option("--past-only", help="In sequences, decide without the later rows.")
]
Calibration = Annotated[
    bool,
    typer.Option(
        "--calibration/--no-calibration",
        help="Calibrate the learner's probabilities, or take them as they are.",
    ),
]
Numeric = Annotated[
    bool | None,
    typer.Option(
        "--numeric/--no-numeric",
        help="Whether the target is a number to predict. By default its values tell.",
        show_default=False,
    ),
]
Jobs = Annotated[
    int | None, typer.Option("--jobs", metavar="N", help="Threads to use. All cores by default.")
]
Scheduler = Annotated[
    str | None,
    typer.Option("--scheduler", metavar="ADDRESS", help="Share the work on this Dask cluster."),
]
Seed = Annotated[
    int,
    typer.Option("--seed", metavar="N", min=0, max=2**32 - 1, help="Fixes every random choice."),
]


def parse_limits(given: Iterable[str] | None) -> dict[str, int | str] | None:
    """`review=200` and `block=5%`, as the library's limits."""
    limits: dict[str, int | str] = {}
    for action, text in _pairs(given, "--limit", "review=200 or review=5%").items():
        if not text.endswith("%") and not (text.isdecimal() and len(text) < 19):
            raise InputError(
                f"--limit gives {text!r} for {action!r}. Give a whole number of rows, such as "
                "200, or a share, such as 5%."
            )
        limits[action] = text if text.endswith("%") else int(text)
    return limits or None


def parse_rates(given: Iterable[str] | None) -> dict[str, float] | None:
    """`fraud=0.01` or `fraud=1%`, as the library's base rates."""
    rates = {}
    for outcome, text in _pairs(given, "--base-rate", "fraud=0.01 or fraud=1%").items():
        try:
            rates[outcome] = float(text[:-1]) / 100 if text.endswith("%") else float(text)
        except ValueError:
            raise InputError(
                f"--base-rate gives {text!r} for {outcome!r}. Give a rate such as 0.01 or 1%."
            ) from None
    return rates or None


def parse_sequences(
    asked: bool, transitions: Path | None, switching: str | None, past_only: bool
) -> Any:
    """The library's `Sequences` if any of their options is given, or else None."""
    if not (asked or transitions or switching or past_only):
        return None
    from leastcost.decisions import Sequences

    try:
        cost: float | Path = float(switching or 0)
    except ValueError:
        cost = Path(switching or "")
    return Sequences(transitions=transitions, switching=cost, past_only=past_only)


def _pairs(given: Iterable[str] | None, option: str, example: str) -> dict[str, str]:
    pairs = {}
    for text in given or ():
        # The last sign divides them, since a label such as <=50K has one of its own.
        name, _, value = (part.strip() for part in text.rpartition("="))
        if not name or not value:
            raise InputError(f"{option} is {text!r}. Write it like {example}.")
        if name in pairs:
            raise InputError(f"{option} names {name!r} twice. Keep one.")
        pairs[name] = value
    return pairs
