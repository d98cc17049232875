"""The pages for several methods: on one table, and as a tally over many tables or costs."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from leastcost.costs.words import in_unit, quoted
from leastcost.evaluation.estimates import Interval, Verdict
from leastcost.evaluation.significance import Record, WinTieLoss
from leastcost.report import charts
from leastcost.report.headline import Headline
from leastcost.report.page import Report


@dataclass(frozen=True)
class Ranked:
    """A method's mean loss, and its `gap` above the best method's, with their intervals."""

    name: str
    cost: float
    interval: Interval | None
    gap: float
    gap_interval: Interval | None
    p_value: float | None
    is_beaten: bool


def comparison_report(
    headline: Headline,
    measure: str,
    ranking: Sequence[Ranked],
    pairs: Sequence[tuple[str, str, Verdict]],
    facts: dict[str, str],
    caveats: list[str],
) -> Report:
    """`ranking` has the best method first, and `pairs` has the verdict on each first method."""
    best, *others = ranking
    scale = max(abs(method.cost) for method in ranking)
    drawn = {
        "ranking": charts.intervals(
            f"The methods by {measure}",
            "Lower is better. Two lines may overlap and still differ, since the methods met the "
            "same cases: the paired chart settles that.",
            in_unit(f"{measure.capitalize()} per case", headline.unit),
            [(method.name, method.cost, method.interval) for method in ranking],
            like=scale,
            zero=False,
        )
    }
    if headline.saving is not None:
        drawn["saving"] = charts.saving(headline.saving, headline.unit, headline.scale)
    if others:
        drawn["differences"] = charts.intervals(
            f"Paired against {quoted(best.name)}",
            "How much each method loses on the same cases. A line that crosses zero shows no "
            "difference.",
            in_unit(f"Extra {measure} per case", headline.unit),
            [(method.name, method.gap, method.gap_interval) for method in others],
            like=scale,
        )
        verdicts = defaultdict[str, list[Verdict]](list)
        for first, second, verdict in pairs:
            verdicts[first].append(verdict)
            verdicts[second].append("dearer" if verdict == "cheaper" else verdict)
        drawn["wins"] = charts.win_tie_loss(
            "Each method against each of the others. A tie is a gap that could be chance.",
            "Other methods",
            {method.name: WinTieLoss.of(verdicts[method.name]) for method in ranking},
        )
    summary = {"headline": headline, "measure": measure, "ranking": ranking, "scale": scale}
    return Report("comparison.html", summary | {"facts": facts, "caveats": caveats}, drawn)


def tally_report(matches: Sequence[Record], facts: dict[str, str], caveats: list[str]) -> Report:
    """The records of methods over many trials, with the most successful method first."""
    totals: dict[str, WinTieLoss] = defaultdict(lambda: WinTieLoss(0, 0, 0))
    for match in matches:
        totals[match.first] += match.trials
        totals[match.second] += match.trials.mirrored
    totals = dict(sorted(totals.items(), key=lambda item: item[1].losses - item[1].wins))
    leader, runner_up = (record.wins - record.losses for record in [*totals.values()][:2])
    drawn = {
        "wins": charts.win_tie_loss(
            "Each method against all the others. A tie is a gap that could be chance.",
            "Trials",
            totals,
        ),
        "pairs": replace(
            charts.win_tie_loss(
                "The first method's record against the second.",
                "Trials",
                {f"{match.first} against {match.second}": match.trials for match in matches},
            ),
            title="Pair by pair",
        ),
    }
    summary = {"leader": next(iter(totals)) if leader > runner_up else None, "totals": totals}
    return Report(
        "tally.html", summary | {"matches": matches, "facts": facts, "caveats": caveats}, drawn
    )
