"""A comparison or a tally, in sentences and tables."""

from functools import partial

from leastcost.cli.printing import print_table, say
from leastcost.costs.words import confidence, money
from leastcost.workflows.comparing import Comparison, Tally


def print_comparison(found: Comparison) -> None:
    rows = [{**_figures(found, k), **_judgement(found, k)} for k in range(len(found.methods))]
    say(f"{found.heading}:")
    print_table(list(rows[0]), [list(row.values()) for row in rows])
    say(*found.conclusions, *found.notes)


def _figures(found: Comparison, rank: int) -> dict[str, str]:
    result = found.methods[rank]
    amount = partial(money, like=max(abs(other.cost) for other in found.methods))
    cells = {"method": f"{rank + 1}. {result.name}", found.measure: amount(result.cost)}
    if interval := result.interval:
        cells[f"{confidence(found.level)} interval"] = (
            f"{amount(interval.low)} to {amount(interval.high)}"
        )
    if found.splits > 1:
        cells["spread"] = amount(result.spread)
    if errors := result.errors:
        cells["absolute error"] = money(errors.mean_absolute)
        cells["relative squared"] = f"{errors.relative_squared:.1%}"
        cells["relative absolute"] = f"{errors.relative_absolute:.1%}"
        cells["correlation"] = f"{errors.correlation:.3f}"
    if found.simplest:
        cells["bits"] = "" if result.bits is None else f"{result.bits:,.0f}"
    return {**cells, "seconds": f"{result.seconds:.1f}"}


def _judgement(found: Comparison, rank: int) -> dict[str, str]:
    if not found.pairs:
        return {}
    if rank == 0:
        return {"p": "", "verdict": ""}
    pair = found.against_best[rank - 1]
    beaten = "dearer" if found.measure == "cost" else "worse"
    return {
        "p": "<0.001" if pair.adjusted_p_value < 0.001 else f"{pair.adjusted_p_value:.3f}",
        "verdict": beaten if pair.verdict == "cheaper" else "cannot tell",
    }


def print_tally(tally: Tally) -> None:
    say(f"{tally.heading}:")
    shown = 5 if len(tally.tables) > 1 else 3
    rows = [(r.first, r.second, r.trials, r.tables, f"{r.p_value:.3f}") for r in tally.records]
    header = ("method", "against", "trials", "tables", "sign test p")
    print_table(header[:shown], [row[:shown] for row in rows], left=2)
