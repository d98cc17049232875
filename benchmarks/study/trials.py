"""One split of one UCI table: every method's decisions under every matrix, and the tests."""

import zlib

import numpy as np
import polars as pl
from sklearn.base import clone

from benchmarks.harness import public_table, uci_tables
from benchmarks.study import plan
from leastcost.costs.costs import normal_form
from leastcost.decisions.rule import expected_costs
from leastcost.evaluation import hand_till, information_loss, quadratic_loss, random_costs
from leastcost.evaluation.folds import Folds
from leastcost.evaluation.intervals import coded_difference
from leastcost.learners import C45, Calibrated
from leastcost.learners.base import Learner
from leastcost.policies.trained.mistakes import action_scores
from leastcost.policies.trained.vote import vote_shares
from leastcost.tables.schema import Schema
from leastcost.tables.table import Table


def table_names():
    names = (name for name in uci_tables() if name not in plan.REPEATS_ANOTHER)
    return [n for n in names if public_table(f"uci/{n}")["y"].n_unique() <= plan.MOST_CLASSES]


class Given(Learner):
    """Hands back its features as probabilities, so that one fit serves several calibrations."""

    def _fit(self, features, y, weights):
        pass

    def _predict_proba(self, features):
        return features.columns.T


class Split:
    """Two thirds of at most `MOST_ROWS` rows to train on, stratified, and the rest to test."""

    def __init__(self, name, number):
        table = public_table(f"uci/{name}")
        text = [column for column in table.drop("y") if column.dtype == pl.String]
        table = table.with_columns(c.cast(pl.Enum(c.drop_nulls().unique().sort())) for c in text)
        key, self.number = zlib.crc32(name.encode()), number
        labels = table["y"].to_numpy()
        self.rng = np.random.default_rng([key, number])
        rows = self.rng.permutation(len(table))[: plan.MOST_ROWS]
        train, test = (rows[side] for side in Folds.make(labels[rows], self.rng, 3).splits[0])
        self.classes, self.y = np.unique(labels[train], return_inverse=True)
        test = test[np.isin(labels[test], self.classes)]
        self.truth = np.searchsorted(self.classes, labels[test])
        self.train, self.test = (Table.of(table[side].drop("y")) for side in (train, test))
        self.features = Schema.learn(self.train)
        self.queries = self.features.schema.encode(self.test)
        self.matrices = [
            random_costs(
                labels[train],
                plan.N_MATRICES,
                model=model,
                scale=scale,
                diagonal=diagonal,
                random_state=self.rng,
            )
            for model, scale, diagonal in plan.COST_MODELS
        ]

    def rows(self, weights=None):
        weights = np.ones(len(self.y)) if weights is None else weights
        return self.features, self.y.astype(np.int32), weights, self.classes

    def seeded(self, model, **settings):
        model = clone(model).set_params(random_state=self.number, **settings)
        return model.set_params(n_jobs=1) if "n_jobs" in model.get_params() else model


def run_split(name, number):
    """Plain data: each learner's measures, and each pair's verdicts and costs."""
    split = Split(name, number)
    probabilities, likeliest, members = fit_learners(split)
    pairs = list(dict.fromkeys(pair for table in plan.COMPARISONS.values() for pair in table))
    verdicts, log_weights = [], []
    for model, matrices in enumerate(split.matrices):
        for position, costs in enumerate(matrices):
            array = costs.array()
            actions = {k: expected_costs(p, array).argmin(1) for k, p in probabilities.items()}
            actions |= {k: action_scores(p, array).argmax(1) for k, p in likeliest.items()}
            actions |= {k: vote_shares(each, array).argmax(1) for k, each in members.items()}
            if position == 0:
                policies = refit_policies(split, model, costs)
                for key, policy in policies.items():
                    actions[key] = costs.action_codes(policy.predict(split.test))
                log_weights += searched_log_weights(policies, array[0])
            verdicts += [
                [a, b, model, *tested(array, split.truth, actions[a], actions[b])]
                for a, b in pairs
                if a in actions and b in actions
            ]
    measures = {key: measured(split, p) for key, p in probabilities.items()}
    return {"table": name, "measures": measures, "verdicts": verdicts, "log_weights": log_weights}


def fit_learners(split):
    """Probabilities for the least expected cost, others for the likeliest class, and voters'."""
    probabilities, members, folds = {}, {}, Folds.make(split.y, split.rng, 3)
    for name, unfitted in plan.fitted_once(len(split.classes)).items():
        learner, calibrations = split.seeded(unfitted), {}
        if name == "bagged PETs":
            calibrations = {f"{name}, {method}": method for method in plan.CALIBRATIONS}
        elif name == "random forest":
            calibrations = {f"calibrated {name}": "auto"}
        if calibrations:
            out_of_bag = learner.fit_held_out(*split.rows(), folds)
        else:
            learner.fit_encoded(*split.rows())
        probabilities[name] = learner.predict_proba(split.queries)
        for key, method in calibrations.items():
            calibrated = Calibrated(Given(), method).fit(out_of_bag, split.y)
            probabilities[key] = calibrated.predict_proba(probabilities[name])
        if name in ("bagged PETs", "forest of PETs"):
            members[f"vote of {name}"] = learner.member_probabilities(split.queries)

    plain = ["Gini tree", "bagged PETs", "random forest"]
    likeliest = {f"plain {name}": probabilities[name] for name in plain}
    likeliest["plain AdaBoost"] = probabilities["AdaBoost's probabilities"]
    balanced = len(split.y) / len(split.classes) / np.bincount(split.y)[split.y]
    tree = C45().fit_encoded(*split.rows(balanced))
    likeliest["frequency-weighted C4.5"] = tree.predict_proba(split.queries)
    return probabilities, likeliest, members


def refit_policies(split, cost_model, costs):
    policies = plan.quick_to_refit(len(split.classes))
    if plan.refits_slow_ones(split.number, cost_model):
        policies |= plan.slow_to_refit(len(split.classes))
    labels = split.classes[split.y]
    return {
        name: split.seeded(policy, costs=costs).fit(split.train, labels, summarise=False)
        for name, policy in policies.items()
    }


def searched_log_weights(policies, matrix):
    """The logs of the cost ratio and of the searched one, for two classes with real mistakes."""
    stakes = normal_form(matrix).sum(axis=1)
    searched = policies.get("search-weighted C4.5")
    if searched is None or len(matrix) > 2 or matrix[0].argmin() == matrix[1].argmin():
        return []
    return [[float(np.diff(np.log(values))[0]) for values in (stakes, searched.class_weights_)]]


def tested(costs, truth, first, second):
    """BDELTACOST's verdict on the first, and each one's regret as a share of a random guess's."""
    verdict = coded_difference(costs, truth, first, second, method="percentile").verdict
    regrets = normal_form(costs[0])
    scale = regrets[truth].mean()
    return verdict, *(float(regrets[truth, taken].mean() / scale) for taken in (first, second))


def measured(split, probabilities):
    judged = (split.truth, probabilities)
    labels = list(range(len(split.classes)))
    return {
        "AUC": hand_till(*judged, labels=labels).estimate,
        "quadratic loss": quadratic_loss(*judged, labels=labels),
        "information loss": information_loss(*judged, labels=labels, floor=1e-3),
    }
