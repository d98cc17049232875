"""The study's tables as Markdown, printed or put between the markers of its page."""

import re

import polars as pl

from benchmarks.study import charts, plan, tally
from benchmarks.study.donations import VOTE
from leastcost.evaluation import WinTieLoss

TREES = ["C4.5", "C4.5 with Laplace leaves", "unpruned tree", "PET", "bagged PETs"]
MEASURED = {
    "tree measures": TREES,
    "lazy measures": ["bagged PETs", "bagged lazy option trees"],
    "forest measures": [
        "bagged PETs",
        "forest of PETs",
        "random forest",
        "calibrated random forest",
        "gradient boosting",
        "the default",
    ],
    "calibration measures": ["bagged PETs", *(f"bagged PETs, {c}" for c in plan.CALIBRATIONS)],
}
CHARTED = ["weights", "lazy", "voting", "adaboost"]


def markdown(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, cells)) + " |" for cells in lines)


def comparison_table(scores):
    header = ["Method", "Against", "Win-tie-loss", "In %", "Tables won-lost", "p", "Regret"]
    rows = [
        [
            *pair,
            score.trials,
            " / ".join(f"{100 * share:.1f}" for share in score.shares),
            f"{score.tables_won}-{score.tables_lost}",
            "<0.001" if score.p_value < 0.001 else f"{score.p_value:.3f}",
            f"{score.ratio:.2f}",
        ]
        for pair, score in scores.items()
    ]
    return markdown(header, rows)


def measure_table(measures, learners):
    """Means over the tables, and on how many each learner does better than bagged PETs."""
    names = ["AUC", "quadratic loss", "information loss"]
    usual, rows = measures.filter(pl.col("learner") == "bagged PETs"), []
    for learner in learners:
        own, cells = measures.filter(pl.col("learner") == learner), [learner]
        for name in names:
            gain = (own[name] - usual[name]) * (1 if name == "AUC" else -1)
            better = (gain > 1e-9).sum()  # Equal means can differ by rounding.
            cells.append(f"{own[name].mean():.3f}" + f" ({better})" * (learner != "bagged PETs"))
        rows.append(cells)
    return markdown(["Learner", "AUC", "Quadratic loss", "Information loss"], rows)


def donations_table(records):
    rows = [
        [
            method,
            f"{own['earned'].mean():.3f}",
            f"{own['mailed'].mean():.0%}",
            "" if method == VOTE else WinTieLoss.of(own["verdict"]),
        ]
        for (method,), own in pl.DataFrame(records).group_by("method", maintain_order=True)
    ]
    return markdown(["Method", "USD per address", "Mailed", "The vote's win-tie-loss"], rows)


def publish(splits, gaussians, donations, page):
    scores, measures = tally.scores(splits), tally.measures(splits)
    grouped = {
        name: {pair: scores[pair] for pair in pairs if pair in scores}
        for name, pairs in plan.COMPARISONS.items()
    }
    tables = {name: comparison_table(group) for name, group in grouped.items()}
    tables |= {name: measure_table(measures, learners) for name, learners in MEASURED.items()}
    header = ["More extreme than the costs", "The same", "Less extreme, or reversed"]
    tables["search"] = markdown(header, [tally.search_outcomes(splits)])
    tables["donations"] = donations_table(donations)
    if page is None:
        print(*(f"\n{name}\n\n{table}" for name, table in tables.items()), sep="\n")
        return

    marked = re.compile(r"(<!-- table: (.+?) -->\n).*?(<!-- end -->)", re.DOTALL)
    text = page.read_text(encoding="utf-8")
    page.write_text(marked.sub(lambda m: f"{m[1]}{tables[m[2]]}\n{m[3]}", text), encoding="utf-8")
    means = pl.DataFrame(gaussians).group_by("learner", "rows", "leaf", maintain_order=True).mean()
    figures = {
        "claims": charts.verdicts({p: s for name in CHARTED for p, s in grouped[name].items()}),
        "ranking": charts.ranking(tally.ranking(splits, "the default")),
        "gaussians": charts.gaussians(means),
    }
    page.with_suffix("").mkdir(exist_ok=True)
    for name, figure in figures.items():
        figure.savefig(
            page.with_suffix("") / f"{name}.svg", metadata={"Date": None, "Creator": None}
        )
