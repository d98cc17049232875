"""A feed-forward neural network."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from leastcost import progress
from leastcost.errors import require_number
from leastcost.evaluation.folds import Folds
from leastcost.learners.classics.layers import DenseLearner, Layers
from leastcost.learners.scores import class_probabilities
from leastcost.modelfile import stored

# One row in this many is held back to decide when to stop.
_STOPPING_FOLDS = 8
_LEAST_STEPS_AN_EPOCH = 10
_LARGEST_BATCH = 256


@stored("neural-network")
class NeuralNetwork(DenseLearner):
    """A network of rectified units, which scikit-learn trains on log loss with Adam.

    `hidden` is the number of units in one layer, or a list of them (64+32 on the command line).
    `alpha` is the ridge penalty. An eighth of the rows is held back: training stops after
    `patience` epochs without a lower loss on them, or at `max_epochs`, and the best epoch is kept.
    """

    def __init__(
        self,
        hidden: int | Sequence[int] = 64,
        *,
        alpha: float = 0.01,
        learning_rate: float = 0.003,
        max_epochs: int = 200,
        patience: int = 10,
        random_state: Any = 0,
    ) -> None:
        self.hidden = hidden
        self.alpha = alpha
        self.learning_rate = learning_rate
        self.max_epochs = max_epochs
        self.patience = patience
        self.random_state = random_state

    @property
    def _widths(self) -> list[Any]:
        return list(self.hidden) if isinstance(self.hidden, list | tuple) else [self.hidden]

    def _check_settings(self) -> None:
        for width in self._widths:
            require_number("hidden", width, 1, 10_000, whole=True)
        require_number("alpha", self.alpha, 0, 1e6)
        require_number("learning_rate", self.learning_rate, 1e-9, 1)
        require_number("max_epochs", self.max_epochs, 1, whole=True)
        require_number("patience", self.patience, 1, whole=True)

    def _fit_scorer(self, matrix: np.ndarray, y: np.ndarray, weights: np.ndarray) -> Layers:
        """scikit-learn's own early stopping watches accuracy, which is blind to rare classes."""
        rng, classes = self._rng(), np.arange(y.max() + 1)
        train, test = Folds.make(y, rng, _STOPPING_FOLDS).splits[0]
        network, weights = self._network(len(train), rng), weights / weights.mean()
        rows, held_back = matrix[train].astype(np.float32), matrix[test]
        best, least_loss, best_epoch = Layers([], []), np.inf, 0
        with progress.task("Training the network") as advance:
            for epoch in range(self.max_epochs):
                network.partial_fit(rows, y[train], sample_weight=weights[train], classes=classes)
                if len(network.loss_curve_) <= epoch:
                    raise KeyboardInterrupt  # scikit-learn swallowed it, and left the epoch early.
                layers = Layers.of(network.coefs_, network.intercepts_)
                probabilities = class_probabilities(layers.scores(held_back).T, len(classes))
                loss = -weights[test] @ np.log(probabilities[np.arange(len(test)), y[test]] + 1e-15)
                if loss < least_loss:
                    best, least_loss, best_epoch = layers, loss, epoch
                elif epoch - best_epoch >= self.patience:
                    break
                advance(1)
        return best

    def _network(self, n_rows: int, rng: np.random.Generator) -> Any:
        from sklearn.neural_network import MLPClassifier

        return MLPClassifier(
            self._widths,
            alpha=self.alpha,
            learning_rate_init=self.learning_rate,
            batch_size=int(np.clip(n_rows // _LEAST_STEPS_AN_EPOCH, 1, _LARGEST_BATCH)),
            # A plain seed would give every call of partial_fit the same shuffle.
            random_state=np.random.RandomState(rng.integers(2**31)),
        )
