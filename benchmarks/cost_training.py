"""The cost-trained policies against scikit-learn and empulse, on one thread.

Run all three parts, or name some: `python benchmarks/cost_training.py adaboost boosting threshold`.
"""

import warnings
from functools import partial

import numpy as np
import polars as pl
from harness import (
    COST_TABLES,
    COST_TABLES_SET_ASIDE,
    best_times,
    geometric_mean,
    print_header,
    print_row,
    public_table,
    run_parts,
)
from sklearn.ensemble import (
    AdaBoostClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import make_scorer
from sklearn.model_selection import TunedThresholdClassifierCV
from sklearn.preprocessing import scale
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

import leastcost as lc
from leastcost.errors import Notice
from leastcost.learners import AdaBoost
from leastcost.policies import CostAdaBoost, CostBoosting, TunedThreshold

ROW_COSTS = lc.Costs.binary(
    positive=1, negative=0, fp="cost_fp", fn="cost_fn", tp="cost_tp", tn="cost_tn"
)
ROUNDS = 100


def shuffled(name, seed, most_rows):
    return public_table(f"costs/{name}").sample(fraction=1, shuffle=True, seed=seed)[:most_rows]


def as_matrix(table):
    """The features as the peers need them: one-hot, with gaps filled in and marked."""
    features = table.drop("y", pl.selectors.starts_with("cost_"))
    text = [name for name, dtype in features.schema.items() if not dtype.is_numeric()]
    values = features.to_dummies(text).to_numpy().astype(float)
    return SimpleImputer(strategy="median", add_indicator=True).fit_transform(values)


def avoidable(incurred, actions):
    """The cost above perfect foresight, as a share of the best constant action's."""
    least = incurred.min(axis=1).mean()
    spent = incurred[np.arange(len(actions)), actions].mean()
    return (spent - least) / (incurred.mean(axis=0).min() - least)


def adaboost():
    """The same matrix, criterion, depth and rounds. Times are per round, as some stop early."""
    costs = lc.Costs.binary(positive=1, negative=0, fp=1, fn=2)
    rules = ["adacost", "csb2", "sstboost"]
    print_header(
        "Table", "Rows", "Depth", "scikit-learn, s", "AdaBoost", *rules, "adacost with summary"
    )
    ratios = []
    for name, n_rows in [("german_credit", 1000), ("credit_hmeq", 6000), ("credit_taiwan", 10_000)]:
        table = shuffled(name, 0, n_rows)
        X, y = as_matrix(table), table["y"].to_numpy()
        for depth in (1, 3):
            same = {"n_estimators": ROUNDS, "max_depth": depth, "criterion": "gini", "n_jobs": 1}
            peer = AdaBoostClassifier(DecisionTreeClassifier(max_depth=depth), n_estimators=ROUNDS)
            models = {"AdaBoost": AdaBoost(**same)}
            models |= {rule: CostAdaBoost(costs, rule=rule, **same) for rule in rules}
            calls = {key: partial(model.fit, X, y) for key, model in models.items()}
            calls |= {rule: partial(calls[rule], summarise=False) for rule in rules}
            calls["summary"] = partial(models["adacost"].fit, X, y)
            ours = best_times(calls)
            theirs = best_times({"peer": partial(peer.fit, X, y)}, repeats=1)["peer"]
            models["summary"] = models["adacost"]
            ratios.append(
                [
                    theirs / len(peer.estimators_) / seconds * rounds_run(models[key], X, y)
                    for key, seconds in ours.items()
                ]
            )
            print_row(name, len(y), depth, f"{theirs:.2f}", *(f"{r:.1f}x" for r in ratios[-1]))
    means = (f"{geometric_mean(column):.1f}x" for column in zip(*ratios, strict=True))
    print_row("Geometric mean (target 10x)", "", "", "", *means)


def rounds_run(model, X, y):
    if isinstance(model, CostAdaBoost):
        model = CostAdaBoost(**{**model.get_params(), "trim": False}).fit(X, y, summarise=False)
    return len(model.committee_.alphas)


def boosting():
    """Five 60/40 splits of at most 10,000 rows, with each row's published costs."""
    from empulse.models import CSBoostClassifier

    print_header("Table", "CSBoost", "cost-boosting", "Ratio", "cost-logitboost", "Ratio")
    ratios = {}
    for name in COST_TABLES + COST_TABLES_SET_ASIDE:
        shares = []
        for seed in range(5):
            table = shuffled(name, seed, 10_000)
            X, y, cut = as_matrix(table), table["y"].to_numpy(), int(0.6 * len(table))
            train, test = table[:cut], table[cut:]
            cells = {f"{c}_cost": train[f"cost_{c}"].to_numpy() for c in ("tp", "tn", "fp", "fn")}
            actions = [CSBoostClassifier().fit(X[:cut], y[:cut], **cells).predict(X[cut:])]
            for loss in ("expected-cost", "logit"):
                model = CostBoosting(ROW_COSTS, loss=loss, ignore=["cost_*"], n_jobs=1)
                actions.append(model.fit(train, "y", summarise=False).predict(test))
            incurred = ROW_COSTS.incurred(ROW_COSTS.outcome_codes(y[cut:]), test)
            shares.append([avoidable(incurred, taken) for taken in actions])
        peer, ours, logit = np.mean(shares, axis=0)
        ratios[name] = ours / peer, logit / peer
        print_row(name, *(f"{v:.3f}" for v in (peer, ours, ours / peer, logit, logit / peer)))
    for title, names in [("All (target 0.9)", ratios), ("Set aside", COST_TABLES_SET_ASIDE)]:
        ours, logit = (geometric_mean(ratios[name][i] for name in names) for i in (0, 1))
        print_row(title, "", "", f"{ours:.3f}", "", f"{logit:.3f}")


def threshold():
    """Two 60/40 splits of at most 4,000 rows. The costs are each table's mean matrix."""
    learners = {
        "logistic regression": LogisticRegression(),
        "random forest": RandomForestClassifier(30, random_state=0),
        "gradient boosting": HistGradientBoostingClassifier(max_iter=40, random_state=0),
    }
    print_header("Learner", "Speed (target 2x)", "Slowest table", "Avoidable cost (target 1.0)")
    for title, learner in learners.items():
        results = [
            np.mean([tuned(learner, shuffled(name, seed, 4000)) for seed in range(2)], axis=0)
            for name in COST_TABLES + COST_TABLES_SET_ASIDE
        ]
        our_time, their_time, our_cost, their_cost = np.transpose(results)
        speed, cost = their_time / our_time, geometric_mean(our_cost / their_cost)
        print_row(title, f"{geometric_mean(speed):.1f}x", f"{speed.min():.1f}x", f"{cost:.3f}")


def tuned(learner, table):
    """Our time to fit and decide, the peer's, and then the two avoidable costs."""
    X, y, cut = scale(as_matrix(table)), table["y"].to_numpy(), int(0.6 * len(table))
    matrix = ROW_COSTS.array(table[:cut]).mean(axis=0)
    costs = lc.Costs.matrix(matrix, labels=[0, 1], rows="outcome")
    scorer = make_scorer(lambda truth, taken: -matrix[truth, taken].mean())
    models = (
        TunedThreshold(costs, learner, n_jobs=1),
        TunedThresholdClassifierCV(learner, scoring=scorer),
    )
    actions = {}

    def run(model):
        actions[model] = model.fit(X[:cut], y[:cut]).predict(X[cut:])

    times = best_times({model: partial(run, model) for model in models}, repeats=1)
    return [*times.values(), *(avoidable(matrix[y[cut:]], actions[model]) for model in models)]


if __name__ == "__main__":
    warnings.simplefilter("ignore", Notice)
    with threadpool_limits(1):
        run_parts(adaboost, boosting, threshold)
