"""The table of method names, and the building of a model from a name and its parameters.

A method is written `NAME` or `NAME:parameter=value,parameter=value`. A parameter that takes a
learner takes a method's name, and several are joined by `+`. That learner's own parameters follow
scikit-learn's spelling: `bagging:estimator=c45,estimator__pruning=none`.
"""

import inspect
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any

from leastcost.errors import InputError, listing, suggestion

_WEKA_NAMES = {
    "j48": "c45",
    "ibk": "knn",
    "oner": "one-r",
    "smo": "svm",
    "bayesnet": "tan",
    "multilayerperceptron": "network",
    "randomforest": "forest",
}


@dataclass(frozen=True)
class Method:
    """A name for a learner or a policy, with the parameters that the name fixes.

    Classes are given by their paths within the package, and imported only when they are used.
    `for_outcomes` is a learner or a policy, and `for_numbers` is a regressor.
    """

    name: str
    summary: str
    for_outcomes: str | None
    for_numbers: str | None = None
    preset: Mapping[str, Any] = field(default_factory=dict)

    @property
    def targets(self) -> str:
        kinds = {"outcomes": self.for_outcomes, "numbers": self.for_numbers}
        return ", ".join(kind for kind, path in kinds.items() if path)

    def model_class(self, numeric: bool = False) -> Any:
        path = self.for_numbers if numeric else self.for_outcomes
        if path is None:
            kind = "numbers" if numeric else "outcomes"
            able = [name for name, method in METHODS.items() if kind in method.targets]
            raise InputError(
                f"The method {self.name!r} does not predict {kind}. These do: {listing(able)}."
            )
        return resolve_name(f"leastcost.{path}")

    def parameters(self) -> dict[str, Any]:
        """What can be set after the name, with the defaults."""
        model = self.model_class(numeric=self.for_outcomes is None)()
        return {name: self.preset.get(name, value) for name, value in _settable(model).items()}

    def manual(self) -> str:
        return inspect.getdoc(self.model_class(numeric=self.for_outcomes is None)) or ""


_ROWS = [
    Method(
        "auto",
        "A calibrated pool of boosted trees, forests and logistic models (the default)",
        "learners:Blend",
        "learners:GradientBoostingRegressor",
    ),
    Method("forest", "A random forest", "learners:Forest"),
    Method(
        "boosting",
        "Gradient-boosted trees",
        "learners:GradientBoosting",
        "learners:GradientBoostingRegressor",
    ),
    # Single trees and probability trees.
    Method("id3", "ID3: an unpruned tree on categories", "learners:ID3"),
    Method("c45", "C4.5: a pruned tree, as Weka's J48", "learners:C45"),
    Method("cart", "CART: a binary tree", "learners:CART", "learners:CARTRegressor"),
    Method("pet", "An unpruned tree with smoothed probabilities", "learners:PET"),
    Method("option-tree", "A probability tree with options near the top", "learners:OptionTree"),
    Method("bagged-pets", "Bagged probability trees", "learners:BaggedPETs"),
    Method("lazy-tree", "A path grown for each row", "learners:LazyTree"),
    Method("lot", "A lazy option tree: several paths for each row", "learners:LazyOptionTree"),
    Method("bagged-lots", "Bagged lazy option trees", "learners:BaggedLazyOptionTrees"),
    Method("cost-pruned", "A tree pruned by the cost of its decisions", "policies:CostPrunedTree"),
    # The classics.
    Method("one-r", "1R: the best rule on a single column", "learners:OneR"),
    Method("naive-bayes", "Naive Bayes, with normal or kernel densities", "learners:NaiveBayes"),
    Method("tan", "Tree-augmented naive Bayes", "learners:TreeAugmentedNaiveBayes"),
    Method("knn", "Nearest neighbours on mixed columns", "learners:NearestNeighbors"),
    Method("logistic", "Logistic regression", "learners:LogisticRegression"),
    Method("svm", "A support vector machine", "learners:SupportVectorMachine"),
    Method("network", "A feed-forward neural network", "learners:NeuralNetwork"),
    # Combiners.
    Method(
        "bagging",
        "Any learner on bootstrap samples, averaged or voting",
        "learners:Bagging",
        "learners:BaggingRegressor",
    ),
    Method("stacking", "Any learners, combined on their held-out rows", "learners:Stacking"),
    Method("calibrated", "Any learner, with a choice of calibration", "learners:Calibrated"),
    Method("adaboost", "AdaBoost.M1 over stumps or any learner", "learners:AdaBoost"),
    # Policies that train on the costs.
    Method("weighted", "Any learner on rows weighted by cost", "policies:Weighted"),
    Method("resampled", "Any learner on rows drawn by cost", "policies:Resampled"),
    Method(
        "costing",
        "Any learner on rows kept by cost, without repeats",
        "policies:Resampled",
        preset={"sampling": "costing"},
    ),
    Method("metacost", "One learner on rows relabelled by a bagged one", "policies:MetaCost"),
    Method("threshold", "The cheapest cut on any scorer's ROC hull", "policies:TunedThreshold"),
    Method("vote", "A vote among the decisions of bagged trees", "policies:DecisionVote"),
    *(
        Method(
            name.lower(),
            f"AdaBoost with the cost rule of {name}",
            "policies:CostAdaBoost",
            preset={"rule": name.lower()},
        )
        for name in ("AdaCost", "CSB0", "CSB1", "CSB2", "SSTBoost")
    ),
    Method("cost-boosting", "Gradient boosting on expected cost", "policies:CostBoosting"),
    Method(
        "cost-logitboost",
        "Cost-sensitive LogitBoost",
        "policies:CostBoosting",
        preset={"loss": "logit"},
    ),
    Method("cost-net", "A neural network with the costs in its error", "policies:CostNetwork"),
    Method(
        "cost-linear",
        "A linear model on expected cost",
        "policies:CostNetwork",
        preset={"variant": "expected-cost", "hidden": 0},
    ),
    Method(
        "selective-bayes",
        "Naive Bayes on the columns that lower the cost",
        "policies:SelectiveBayes",
    ),
]
METHODS = {method.name: method for method in _ROWS}

# These have options of their own, and mean the same for every method.
_SHARED = {
    "costs": "--costs",
    "ignore": "--ignore",
    "keep": "--keep",
    "realised": "--realised",
    "known": "--known",
    "base_rates": "--base-rate",
    "n_jobs": "--jobs",
    "random_state": "--seed",
    "time_budget": "--time-budget",
}
_WORDS = {"true": True, "false": False, "none": None}


def find_method(name: str) -> Method:
    method = METHODS.get(name.strip().lower().replace("_", "-"))
    if method is None:
        here = _WEKA_NAMES.get(name.strip().lower())
        hint = f"Here it is called {here!r}." if here else suggestion(name, METHODS)
        raise InputError(f"There is no method {name!r}. {hint} `leastcost methods` lists them all.")
    return method


def build_model(
    method: str = "auto",
    costs: Any = None,
    *,
    numeric: bool = False,
    calibrate: bool = True,
    **shared: Any,
) -> Any:
    """An unfitted policy, or with `numeric` a regressor, from a method as the user writes it.

    A learner goes inside a `Decider`. `shared` holds any of `ignore`, `keep`, `realised`,
    `known`, `base_rates`, `n_jobs` and `random_state`; a regressor takes just the last two.
    """
    from leastcost.policies import Decider
    from leastcost.policies.base import Policy

    model = _configured(method, numeric)
    if not numeric and not isinstance(model, Policy):
        model = Decider(estimator=model, calibration="auto" if calibrate else "none")
    elif not calibrate and not numeric:
        raise InputError(
            f"--no-calibration is for learners, and {method!r} trains on the costs. Leave it out."
        )
    if not numeric:
        model.set_params(costs=costs, **shared)
    for name in model.get_params():
        last = name.rpartition("__")[2]
        if last in ("n_jobs", "random_state") and last in shared:
            model.set_params(**{name: shared[last]})
    return model


def _configured(written: str, numeric: bool) -> Any:
    name, _, rest = written.partition(":")
    method = find_method(name)
    model = method.model_class(numeric)()
    settings = {**method.preset, **_settings(rest, method.name)}
    for parameter in sorted(settings, key=lambda parameter: parameter.count("__")):
        known = _settable(model)
        if parameter not in known:
            hint = suggestion(parameter, known) if known else "It has none."
            if (shared := parameter.rpartition("__")[2]) in _SHARED:
                hint = f"Use {_SHARED[shared]}."
            raise InputError(f"The method {method.name!r} has no parameter {parameter!r}. {hint}")
        model.set_params(**{parameter: _with_learners(parameter, settings[parameter], numeric)})
    return model


def _settable(model: Any) -> dict[str, Any]:
    parameters = model.get_params().items()
    return {name: value for name, value in parameters if name.rpartition("__")[2] not in _SHARED}


def _settings(written: str, method: str) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for pair in written.split(",") if written.strip() else ():
        name, _, value = (part.strip() for part in pair.partition("="))
        name = name.replace("-", "_")
        if not name or not value or name in settings:
            raise InputError(
                f"The method {method!r} is followed by {pair!r}. Give each parameter once, "
                f"like {method}:NAME=VALUE,NAME=VALUE."
            )
        settings[name] = _value(value)
    return settings


def _value(text: str) -> Any:
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    if "+" in text:
        return [_value(part) for part in text.split("+")]
    return _WORDS.get(text.lower(), text)


def _with_learners(parameter: str, value: Any, numeric: bool) -> Any:
    """The value, or the learners that it names if the parameter takes learners."""
    if parameter.endswith("estimator") and value is not None:
        return _configured(str(value), numeric)
    if parameter.rpartition("__")[2] == "estimators":
        names = value if isinstance(value, list) else [value]
        return [_configured(str(name), numeric) for name in names]
    return value
