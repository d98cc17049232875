"""The single tree or rule inside a model, as text or as a picture."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from leastcost.costs import Costs
from leastcost.decisions.base_rates import shifted
from leastcost.errors import InputError
from leastcost.learners.combiners.calibration import Calibrated
from leastcost.learners.trees.drawing import as_svg, as_text
from leastcost.policies import CostPrunedTree, Decider
from leastcost.tables.files.atomic import replacing
from leastcost.workflows.inputs import PathLike


class _Readable(NamedTuple):
    """`adjusted` does to the leaves' probabilities all that the model does before deciding."""

    learner: Any
    costs: Costs | None
    adjusted: Callable[[np.ndarray], np.ndarray]


def tree_lines(model: Any, costs: Costs | None) -> list[str]:
    """The tree's lines, with the cheapest action at each leaf. Other models have none."""
    readable = _readable(model, costs)
    return [] if readable is None else as_text(*readable)


def draw_tree(model: Any, costs: Costs | None, path: PathLike) -> None:
    readable = _readable(model, costs)
    if readable is None:
        raise InputError(
            "This model is not a single tree or rule, so it cannot be drawn. "
            "Fit one with a method such as c45, cart or one-r."
        )
    with replacing(path) as temporary:
        temporary.write_text(as_svg(*readable), encoding="utf-8")


def _readable(model: Any, costs: Costs | None) -> _Readable | None:
    steps: list[Callable[[np.ndarray], np.ndarray]] = []
    if isinstance(model, Decider):
        learner = model.learner_
        steps.append(partial(shifted, trained=model.learned_rates_, true=model.rates_))
    elif isinstance(model, CostPrunedTree):
        learner = model.learner_
    else:  # A learner that trained on the costs has applied them already.
        learner, costs = getattr(model, "sole_learner", model), None
    while isinstance(learner, Calibrated):
        steps.insert(0, learner.calibrator_.calibrated)
        learner = learner.estimator_
    if not hasattr(learner, "outline"):
        return None
    return _Readable(learner, costs, partial(reduce, lambda chances, step: step(chances), steps))
