"""Neural networks and a linear model with the costs in their loss."""

from dataclasses import KW_ONLY, dataclass

import numpy as np

from leastcost.engine.threads import parallel_map, row_blocks
from leastcost.errors import require_choice, require_number
from leastcost.evaluation.folds import Folds
from leastcost.learners.classics.layers import Layers
from leastcost.learners.default.smooth.inputs import SmoothInputs
from leastcost.learners.scores import sigmoid, softmax
from leastcost.modelfile import check, check_array, stored
from leastcost.policies.preparing.training import Training
from leastcost.policies.trained.backpropagation import Loss, Network, expected_cost, squared_error
from leastcost.policies.trained.base import TrainedPolicy, weighty_rows
from leastcost.policies.trained.mistakes import (
    action_scores,
    class_means,
    first_scores,
    mistake_costs,
    scaled_regrets,
)
from leastcost.tables.schema import Features
from leastcost.tables.targets import as_counts

VARIANTS = ("criterion", "learning-rate", "output", "decision", "expected-cost")

_ROWS_AT_ONCE = 16_384
_RIDGES = (12.0, 4.0, 1.2, 0.3)
_USUAL_RIDGE = 4.0
_MOST_ROWS_TO_SEARCH = 20_000


@stored("cost-network")
@dataclass(eq=False, repr=False)
class CostNetwork(TrainedPolicy):
    """A network with the costs in its training (after Kukar and Kononenko 1998).

    In their four variants the outputs are sigmoids, the loss is squared error, and v is what
    mistaking a row of a class costs on average.

    Parameters
    ----------
    variant : "criterion" weighs each output's error by the cost of that mistake, and the true
        class's by v. "learning-rate" weighs each row by v. "output" scales each output by v.
        "decision" trains without costs and scales by v afterwards. The last two need costs that
        are the same in every row. "expected-cost" instead minimises the mean cost of a soft
        choice among any number of actions.
    hidden : the number of rectified units in the hidden layer. With 0 the model is linear.
    squared : whether "criterion" squares the costs, as published. That exaggerates them: two
        costs of 1 and 5 act as 1 and 25.
    softness : for "expected-cost", as in `CostBoosting`.
    alpha : the ridge penalty on the weights. By default it is chosen on a held-out third of the
        rows, or is 4 beyond 20,000 rows, where it matters little. `alpha_` holds the one used.
    max_iterations : the most steps of L-BFGS.
    cross_validate : whether to refit on each fold, to estimate the cost.
    """

    _: KW_ONLY
    variant: str = "criterion"
    hidden: int = 16
    squared: bool = False
    softness: float = 0.3
    alpha: float | None = None
    max_iterations: int = 100

    def _check(self, training: Training) -> None:
        require_choice("variant", self.variant, VARIANTS)
        require_choice("squared", self.squared, [True, False])
        require_number("softness", self.softness, 0, 100)
        require_number("hidden", self.hidden, 0, 10_000, whole=True)
        require_number("alpha", 0 if self.alpha is None else self.alpha, 0, 1e9)
        require_number("max_iterations", self.max_iterations, 1, whole=True)
        name = f"The network's variant {self.variant!r}"
        if self.variant != "expected-cost":
            self._refuse_extra_actions(name)
        if self.variant in ("output", "decision"):
            self._refuse_row_costs(name, training, "the variant 'criterion'")

    def _learn(self, training: Training) -> None:
        training = weighty_rows(training)
        self.inputs_, matrix = SmoothInputs.fit(training.features)
        self.scales_ = np.ones(len(self.classes_))
        if self.variant == "expected-cost":
            offsets = first_scores(training.foreseen, self.rates_)
            loss = expected_cost(scaled_regrets(training), offsets, self.softness)
        else:
            loss = self._squared_error(training)
        widths = [self.hidden, self._n_outputs] if self.hidden else [self._n_outputs]
        network = Network(matrix.astype(np.float64), widths, loss)
        weights, seed = as_counts(training.weights), int(training.rng.integers(2**63))
        self.alpha_ = self._ridge(network, weights, training.folds, seed)
        self.layers_ = network.fit(weights, self.alpha_, self.max_iterations, seed)

    def _ridge(self, network: Network, weights: np.ndarray, folds: Folds, seed: int) -> float:
        if self.alpha is not None:
            return float(self.alpha)
        splits = folds.merged(3).splits
        if not splits or len(weights) > _MOST_ROWS_TO_SEARCH:
            return _USUAL_RIDGE
        train, test = (weights * np.bincount(rows, minlength=len(weights)) for rows in splits[-1])

        def held_out_loss(ridge: float) -> float:
            layers = network.fit(train, ridge, self.max_iterations, seed)
            return float((network.loss(layers.scores(network.matrix))[0] * test).sum())

        losses = parallel_map(held_out_loss, _RIDGES, self.n_jobs, "Choosing the ridge")
        return _RIDGES[np.argmin(losses)]

    def _squared_error(self, training: Training) -> Loss:
        """The variant's loss. Sets `scales_` for the variants that scale the outputs."""
        targets = np.eye(len(self.classes_))[training.y]
        mistakes = mistake_costs(training)
        if not (mistakes * training.weights[:, None]).any():
            mistakes = 1 - targets
        v = mistakes @ self.rates_ / ((1 - targets) @ self.rates_)
        factors = np.ones((len(v), 1))
        if self.variant == "criterion":
            factors = (mistakes + targets * v[:, None]) ** (2 if self.squared else 1)
        elif self.variant == "learning-rate":
            factors = v[:, None]
        else:
            self.scales_ = class_means(training, v) / (class_means(training, v).max() or 1)
        # A mean of 1 keeps the ridge's strength from depending on the costs' unit.
        factors = factors / (np.average(factors.mean(axis=1), weights=training.weights) or 1)
        scales = self.scales_ if self.variant == "output" else np.ones(1)
        return squared_error(targets, factors, scales)

    @property
    def _n_outputs(self) -> int:
        return len(self.costs_.actions if self.variant == "expected-cost" else self.classes_)

    def _scores(self, features: Features, costs: np.ndarray) -> np.ndarray:
        sums = np.empty((len(features), self._n_outputs))
        for rows in row_blocks(len(features), _ROWS_AT_ONCE):
            sums[rows] = self.layers_.scores(self.inputs_.matrix(features.block(rows), np.float64))
        if self.variant == "expected-cost":
            return softmax(sums + first_scores(costs, self.rates_))
        return action_scores(self.scales_ * sigmoid(sums), costs)

    def _check_fitted_state(self) -> None:
        super()._check_fitted_state()
        check(isinstance(self.layers_, Layers), "a network has no layers")
        self.inputs_.check_against(self.schema_)
        self.layers_.check_against(self.inputs_.dense.width, self._n_outputs)
        check_array(self.scales_, np.float64, self.classes_.shape, within=(0, 1))
