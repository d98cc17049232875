"""What the study compares, and under which costs."""

from leastcost import learners
from leastcost.policies import CostAdaBoost, CostBoosting, CostNetwork, MetaCost, Weighted

N_SPLITS = 10
N_MATRICES = 10
MOST_ROWS = 1_000
MOST_CLASSES = 7
REPEATS_ANOTHER = {"anneal-orig"}

# As `random_costs` takes them: the model, its scale, and the most that a right answer costs.
COST_MODELS = [
    ("uniform", 1000, 0),
    ("uniform", 1000, 100),
    ("uniform", 1000, 1000),
    ("rare", 1000, 0),
    ("rare", 1000, 100),
    ("rare", 2000, 1000),
    ("common", 1000, 0),
    ("common", 2000, 1000),
]

GINI_TREE = learners.C45(criterion="gini", smoothing="laplace")
CALIBRATIONS = ["logistic", "isotonic", "histogram", "temperature", "flexible"]


def depth_for(n_classes):
    """The cost variants' default, given to plain AdaBoost too."""
    return 2 * (n_classes - 1).bit_length()


def fitted_once(n_classes):
    """Learners whose probabilities meet every matrix through the least expected cost."""
    adaboost = learners.AdaBoost(max_depth=depth_for(n_classes), confidence_rated=True)
    return {
        "C4.5": learners.C45(),
        "C4.5 with Laplace leaves": learners.C45(smoothing="laplace"),
        "unpruned tree": learners.PET(smoothing=0),
        "PET": learners.PET(),
        "Gini tree": GINI_TREE,
        "bagged PETs": learners.BaggedPETs(),
        "bagged lazy option trees": learners.BaggedLazyOptionTrees(),
        "random forest": learners.Forest(),
        "forest of PETs": learners.BaggedPETs(max_features="sqrt"),
        "AdaBoost's probabilities": adaboost,
        "calibrated AdaBoost": learners.Calibrated(adaboost, n_folds=3),
        "gradient boosting": learners.GradientBoosting(),
        "the default": learners.Blend(),
    }


def quick_to_refit(n_classes):
    """Policies that are refitted in each split for one matrix of each cost model."""
    rules = {"AdaCost": "adacost", "CSB2": "csb2"}
    return {
        "cost-weighted C4.5": Weighted(None, learners.C45()),
        "cost-weighted Gini tree": Weighted(None, GINI_TREE),
        **{name: CostAdaBoost(rule=rule) for name, rule in rules.items()},
    }


def slow_to_refit(n_classes):
    """Policies that are refitted in each split for one matrix of two cost models, in turn."""
    policies = {
        "search-weighted C4.5": Weighted(None, learners.C45(), weights="searched", max_trials=25),
        "cost-weighted bagged PETs": Weighted(None, learners.BaggedPETs()),
        "cost-weighted forest": Weighted(None, learners.Forest()),
        "MetaCost": MetaCost(n_estimators=30),
        "CSB0": CostAdaBoost(rule="csb0"),
        "CSB1": CostAdaBoost(rule="csb1"),
        "untrimmed AdaCost": CostAdaBoost(trim=False),
        "untrimmed CSB2": CostAdaBoost(rule="csb2", trim=False),
        "expected-cost boosting": CostBoosting(),
        "unsoftened expected-cost boosting": CostBoosting(softness=0),
        "cost network": CostNetwork(),
    }
    if n_classes == 2:
        policies["SSTBoost"] = CostAdaBoost(rule="sstboost")
        policies["cost-sensitive LogitBoost"] = CostBoosting(loss="logit")
    return policies


def refits_slow_ones(split, cost_model):
    """Two cost models in each split, so that each has two or three turns in ten."""
    return cost_model in (split % 4, 7 - (split + 2) % 4)


def against(rival, *methods):
    return [(method, rival) for method in methods]


VARIANTS = ["AdaCost", "CSB0", "CSB1", "CSB2", "SSTBoost", "untrimmed AdaCost", "untrimmed CSB2"]
DERIVED = [
    "expected-cost boosting",
    "unsoftened expected-cost boosting",
    "cost-sensitive LogitBoost",
]

# Pairs to test, under the name of the table that shows them.
COMPARISONS = {
    "weights": [
        *against("search-weighted C4.5", "frequency-weighted C4.5", "cost-weighted C4.5"),
        *against("bagged PETs", "frequency-weighted C4.5", "search-weighted C4.5", "MetaCost"),
    ],
    "lazy": against("bagged PETs", "bagged lazy option trees"),
    "voting": [
        *against("bagged PETs", "vote of bagged PETs", "vote of forest of PETs"),
        ("vote of forest of PETs", "forest of PETs"),
    ],
    "adaboost": [
        *against("plain AdaBoost", *VARIANTS),
        *against("calibrated AdaBoost", *VARIANTS),
    ],
    "forests": against("bagged PETs", "random forest", "calibrated random forest"),
    "weighting": [
        ("cost-weighted Gini tree", "plain Gini tree"),
        ("cost-weighted Gini tree", "Gini tree"),
        ("cost-weighted bagged PETs", "plain bagged PETs"),
        ("cost-weighted bagged PETs", "bagged PETs"),
        ("cost-weighted forest", "plain random forest"),
        ("cost-weighted forest", "random forest"),
    ],
    "calibration": against("bagged PETs", *(f"bagged PETs, {name}" for name in CALIBRATIONS)),
    "derived": [
        *against("AdaCost", *DERIVED),
        *against("CSB2", *DERIVED),
        *against("gradient boosting", *DERIVED),
    ],
    "default": against(
        "the default", "gradient boosting", "bagged PETs", "expected-cost boosting", "cost network"
    ),
}
