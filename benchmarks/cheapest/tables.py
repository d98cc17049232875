"""Ratios of avoidable cost, with intervals from resampling each table's rows."""

from typing import NamedTuple

import numpy as np
from harness import geometric_mean, print_header, print_row
from scipy.stats import norm

from cheapest.running import result_path

_RESAMPLES = 400


class Ratio(NamedTuple):
    """Our avoidable cost over a peer's on one table, over the splits that both have run."""

    cost: float
    resampled: np.ndarray
    speed: float
    splits: int


def ratios_on(folder, task, peers, repeats):
    def results(method):
        paths = {r: result_path(folder, task, method, r) for r in range(repeats)}
        return {repeat: dict(np.load(path)) for repeat, path in paths.items() if path.exists()}

    def totals(found, shared):
        # A row keeps its resampled weight in every split that tests it.
        by_row = np.zeros(n_rows)
        for repeat in shared:
            test = task.split(repeat)[1]
            by_row[test] += task.avoidable(test, found[repeat]["predictions"])
        return by_row.sum(), weights @ by_row, sum(found[r]["seconds"] for r in shared)

    n_rows, ours, ratios = len(task.data[1]), results("Decider"), {}
    weights = np.random.default_rng(n_rows).exponential(size=(_RESAMPLES, n_rows))
    for peer in peers:
        theirs = results(peer)
        if shared := sorted(ours.keys() & theirs.keys()):
            a, b = totals(ours, shared), totals(theirs, shared)
            ratios[peer] = Ratio(a[0] / b[0], a[1] / b[1], b[2] / a[2], len(shared))
    return ratios


def pooled(ratios):
    """The geometric mean over tables, and its 95% interval."""
    resampled = np.exp(np.mean([np.log(ratio.resampled) for ratio in ratios], axis=0))
    return geometric_mean(r.cost for r in ratios), *np.percentile(resampled, [2.5, 97.5])


def _summary(ratios):
    return "{:.3f} ({:.3f} to {:.3f})".format(*pooled(ratios)) if ratios else "n/a"


def print_suite(found, tasks, peers, by_table):
    """`found` maps each table's name to its `ratios_on`."""
    print_header(
        "Peer", "Tables x splits", "All", "Set aside", "Median", "Fit speed", "Least fit speed"
    )
    for peer in peers:
        ratios = {t.name: found[t.name][peer] for t in tasks if peer in found[t.name]}
        if ratios:
            aside = [ratios[t.name] for t in tasks if t.set_aside and t.name in ratios]
            speeds = [ratio.speed for ratio in ratios.values()]
            print_row(
                peer,
                f"{len(ratios)} x {min(ratio.splits for ratio in ratios.values())}",
                _summary(list(ratios.values())),
                _summary(aside),
                f"{np.median([ratio.cost for ratio in ratios.values()]):.3f}",
                f"{geometric_mean(speeds):.2f}x",
                f"{min(speeds):.2f}x",
            )
    if by_table:
        print_header("Table", *peers)
        for name, row in found.items():
            print_row(name, *(f"{row[peer].cost:.3f}" if peer in row else "" for peer in peers))
    _print_worst({(name, peer): r for name, row in found.items() for peer, r in row.items()})


def _print_worst(ratios):
    """The tables where a peer is furthest ahead, with a Bonferroni test over every comparison."""
    critical = norm.isf(0.05 / len(ratios))
    z = {key: np.log(r.cost) / (np.log(r.resampled).std() + 1e-12) for key, r in ratios.items()}
    worst = sorted(ratios, key=lambda key: -ratios[key].cost)[:3]
    print_header("Worst tables", "Peer", "Ratio", f"Significant among {len(ratios)} comparisons")
    for key in dict.fromkeys([*worst, *(key for key in ratios if z[key] > critical)]):
        print_row(*key, f"{ratios[key].cost:.3f}", "yes" if z[key] > critical else "no")
