"""The study's charts, as small SVG files that come out the same for the same results."""

import matplotlib
import numpy as np
import polars as pl
from matplotlib.figure import Figure

BLUE, GREY, ORANGE = "#2b6cb0", "#d5d9de", "#dd6b20"

matplotlib.rcParams.update(
    {
        "svg.fonttype": "none",
        "svg.hashsalt": "study",
        "font.size": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
)


def _bars(labels):
    figure = Figure(figsize=(8, 0.9 + 0.23 * len(labels)), layout="constrained")
    axes = figure.subplots()
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    return figure, axes


def verdicts(scores):
    figure, axes = _bars([f"{method} against {rival}" for method, rival in scores])
    shares = 100 * np.array([score.shares for score in scores.values()])
    starts = shares.cumsum(axis=1) - shares
    for part, (name, colour) in enumerate([("wins", BLUE), ("ties", GREY), ("losses", ORANGE)]):
        axes.barh(
            range(len(shares)), shares[:, part], left=starts[:, part], color=colour, label=name
        )
    axes.set(xlim=(0, 100), xlabel="% of trials")
    figure.legend(loc="outside upper right", ncols=3, frameon=False)
    return figure


def ranking(ratios):
    figure, axes = _bars(list(ratios))
    bars = axes.barh(range(len(ratios)), list(ratios.values()), color=BLUE)
    axes.bar_label(bars, fmt="%.2f", padding=3)
    axes.set_xlabel("Regret, as a multiple of the default's")
    return figure


def gaussians(means):
    """`means` has a row for each learner, sample size and leaf size."""
    figure, sizes = Figure(figsize=(8, 4), layout="constrained"), means["rows"].unique().sort()
    grid = figure.subplots(2, len(sizes), sharex=True, sharey="row")
    for row, measure in zip(grid, ["AUC", "calibration error"], strict=True):
        row[0].set_ylabel(measure)
        for axes, size in zip(row, sizes, strict=True):
            learners = means["learner"].unique(maintain_order=True)
            for learner, colour in zip(learners, (BLUE, ORANGE), strict=True):
                line = means.filter(pl.col("learner") == learner, pl.col("rows") == size)
                axes.plot(line["leaf"].cast(str), line[measure], "o-", color=colour, label=learner)
    for top, bottom, size in zip(*grid, sizes, strict=True):
        top.set_title(f"{size:,} rows")
        bottom.set_xlabel("least rows in a leaf")
    legend = grid[0, 0].get_legend_handles_labels()
    figure.legend(*legend, loc="outside upper right", ncols=2, frameon=False)
    return figure
