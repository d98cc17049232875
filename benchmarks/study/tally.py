"""The finished splits, added up."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import polars as pl

from benchmarks.harness import geometric_mean
from benchmarks.study import plan
from leastcost.evaluation import WinTieLoss, sign_test

# Added to both sides of a ratio of regrets, since some tables can be decided without error.
_FLOOR = 0.005


@dataclass(frozen=True)
class Score:
    """A method against a rival: over all trials, and over the tables' mean regrets."""

    trials: WinTieLoss
    tables_won: int
    tables_lost: int
    ratio: float

    @property
    def shares(self):
        counts = np.array([self.trials.wins, self.trials.ties, self.trials.losses])
        return counts / counts.sum()

    @property
    def p_value(self):
        return sign_test(self.tables_won, self.tables_lost)


def scores(splits):
    """A `Score` for each pair that met."""
    verdicts, regrets = defaultdict(list), defaultdict(lambda: defaultdict(list))
    for split in splits:
        for method, rival, _, verdict, *pair in split["verdicts"]:
            verdicts[method, rival].append(verdict)
            regrets[method, rival][split["table"]].append(pair)
    found = {}
    for pair, by_table in regrets.items():
        own, other = np.transpose([np.mean(trials, axis=0) for trials in by_table.values()])
        ratio = geometric_mean((own + _FLOOR) / (other + _FLOOR))
        tables = int((own < other).sum()), int((own > other).sum())
        found[pair] = Score(WinTieLoss.of(verdicts[pair]), *tables, ratio)
    return found


def ranking(splits, reference):
    """Each method's regret over the reference's, on the trials in which every method ran."""
    by_table = defaultdict(lambda: defaultdict(list))
    for split in splits:
        on_first_matrix = defaultdict(dict)
        for method, rival, model, _, own, other in reversed(split["verdicts"]):
            on_first_matrix[model] |= {method: own, rival: other}
        for regrets in on_first_matrix.values():
            if regrets.keys() >= plan.slow_to_refit(plan.MOST_CLASSES).keys():
                for method, regret in regrets.items():
                    by_table[method][split["table"]].append([regret, regrets[reference]])
    ratios = {
        method: geometric_mean(np.divide(*np.mean(t, axis=0) + _FLOOR) for t in tables.values())
        for method, tables in by_table.items()
        if len(tables) == len(by_table[reference])
    }
    return dict(sorted(ratios.items(), key=lambda item: item[1]))


def measures(splits):
    """Each learner's mean AUC and losses on each table."""
    rows = [
        {"table": split["table"], "learner": learner, **values}
        for split in splits
        for learner, values in split["measures"].items()
    ]
    return pl.DataFrame(rows).group_by("learner", "table").mean().sort("table")


def search_outcomes(splits):
    """How often the searched weights were more extreme than the costs, the same, or less."""
    given, found = np.reshape([pair for s in splits for pair in s["log_weights"]], (-1, 2)).T
    beyond = (found - given) * np.sign(given)
    return int((beyond > 1e-6).sum()), int((abs(beyond) <= 1e-6).sum()), int((beyond < -1e-6).sum())
