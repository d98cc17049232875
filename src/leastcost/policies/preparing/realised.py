"""Costs that are known only afterwards: forecasting them, so as to decide on what is expected."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np

from leastcost.costs import Costs
from leastcost.engine.threads import row_blocks
from leastcost.evaluation.folds import Folds
from leastcost.learners.base import Regressor
from leastcost.learners.default.boosting import GradientBoostingRegressor
from leastcost.modelfile import check, check_array, stored
from leastcost.tables.column import Column
from leastcost.tables.labels import UNMATCHED, match_labels
from leastcost.tables.schema import Features
from leastcost.tables.table import Table
from leastcost.tables.typing import as_kind

# A formula such as max(loss - 500, 0) is averaged over this many values around the forecast.
_N_SCENARIOS = 32
_FEWEST_ROWS = 30
_BLOCK_ROWS = 4_096


@stored("realised-forecast")
@dataclass(frozen=True)
class Forecast:
    """A realised column under one outcome: its expected value, and the spread around that.

    Without a regressor the forecast is `mean`. `spread` holds equally likely multiples of the
    forecast, which average 1, or where the column can be negative, offsets that average 0.
    """

    regressor: Regressor | None
    mean: float
    low: float
    high: float
    spread: np.ndarray

    def expected(self, features: Features) -> np.ndarray:
        if self.regressor is None:
            return np.full(len(features), self.mean)
        return np.clip(self.regressor.predict(features), self.low, self.high)

    def scenarios(self, expected: np.ndarray) -> np.ndarray:
        """Equally likely values, as (rows, scenarios)."""
        combine = np.add if self.low < 0 else np.multiply
        return combine(expected[:, None], self.spread)

    def check_loaded(self) -> None:
        check(all(isinstance(v, float) for v in (self.mean, self.low, self.high)), "bad forecast")
        check_array(self.spread, np.float64, (_N_SCENARIOS,))


# For each class, each realised column's expected value in each row.
Expectations = list[dict[str, np.ndarray]]


@stored("realised-forecasts")
@dataclass(frozen=True)
class Forecasts:
    """For each class, the forecast of each realised column. Most policies have no such column."""

    by_class: list[dict[str, Forecast]]

    @classmethod
    def learn(
        cls,
        columns: list[Column],
        features: Features,
        y: np.ndarray,
        weights: np.ndarray,
        folds: Folds,
        prepared: Callable[[Regressor], Regressor],
    ) -> tuple["Forecasts", Expectations]:
        """The forecasts, and those for the training rows from regressors that never saw them."""
        by_class: list[dict[str, Forecast]] = [{} for _ in range(y.max() + 1)]
        held_out: Expectations = [{} for _ in by_class]
        for column, position in product(columns, range(len(by_class))):
            values = as_kind(column, "number").values
            usable = (y == position) & np.isfinite(values) & (weights > 0)
            learned = _learn(values, usable, features, weights, folds, prepared)
            by_class[position][column.name], held_out[position][column.name] = learned
        return cls(by_class), held_out

    def used_in(self, costs: Costs) -> dict[str, str]:
        """The realised columns that the formulas read, by the formulas' own spellings."""
        names = list(self.by_class[0])
        pairs = zip(costs.columns, match_labels(costs.columns, names), strict=True) if names else ()
        return {spelt: names[position] for spelt, position in pairs if position != UNMATCHED}

    def foreseen(
        self,
        costs: Costs,
        outcomes: np.ndarray,
        table: Table,
        features: Features,
        held_out: Expectations | None = None,
    ) -> np.ndarray:
        """The costs as (rows or 1, classes, actions). `outcomes` places the classes in the costs.

        Forecasts stand in for the realised columns, which are not read even if they are there.
        """
        used = self.used_in(costs)
        if not used:
            return costs.array(table).take(outcomes, axis=1)
        array = np.empty((len(table), len(outcomes), len(costs.actions)))
        for position, forecasts in enumerate(self.by_class):
            expected = (
                held_out[position]
                if held_out
                else {name: forecasts[name].expected(features) for name in used.values()}
            )
            stand_ins = {spelt: (forecasts[name], expected[name]) for spelt, name in used.items()}
            array[:, position] = _mean_costs(costs, outcomes[position], table, stand_ins)
        return array

    def check_loaded(self) -> None:
        for forecasts in self.by_class:
            check(list(forecasts) == list(self.by_class[0]), "forecasts differ by outcome")


def _mean_costs(
    costs: Costs, outcome: int, table: Table, stand_ins: dict[str, tuple[Forecast, np.ndarray]]
) -> np.ndarray:
    """Each action's cost under one outcome, averaged over scenarios around the expected values."""
    varies = any(np.ptp(forecast.spread) for forecast, _ in stand_ins.values())
    count = _N_SCENARIOS if varies else 1
    means = np.empty((len(table), len(costs.actions)))
    for block in row_blocks(len(table), _BLOCK_ROWS):
        rows = np.repeat(np.arange(block.start, block.stop), count)
        scenarios = {
            name: Column(name, "number", forecast.scenarios(expected[block])[:, :count].ravel())
            for name, (forecast, expected) in stand_ins.items()
        }
        imagined = table.take(rows).with_columns(scenarios)
        incurred = costs.incurred(np.full(len(rows), outcome), imagined)
        means[block] = incurred.reshape(-1, count, len(costs.actions)).mean(axis=1)
    return means


def _learn(
    values: np.ndarray,
    usable: np.ndarray,
    features: Features,
    weights: np.ndarray,
    folds: Folds,
    prepared: Callable[[Regressor], Regressor],
) -> tuple[Forecast, np.ndarray]:
    def fitted(rows: np.ndarray) -> Regressor:
        regressor = prepared(GradientBoostingRegressor())
        return regressor.fit_encoded(features.take(rows), values[rows], weights[rows])

    rows = np.flatnonzero(usable)
    if not rows.size:
        blank = Forecast(None, np.nan, np.nan, np.nan, np.ones(_N_SCENARIOS))
        return blank, blank.expected(features)
    low, high = float(values[rows].min()), float(values[rows].max())
    mean = float(np.clip(np.average(values[rows], weights=weights[rows]), low, high))
    held_out = np.full(len(values), mean)
    is_learnable = low < high and len(rows) >= _FEWEST_ROWS
    for train, test in folds.splits if is_learnable else ():
        if usable[train].sum() >= _FEWEST_ROWS // 2:
            predicted = fitted(train[usable[train]]).predict(features.take(test))
            held_out[test] = np.clip(predicted, low, high)
    spread = _spread(values[rows], held_out[rows], weights[rows])
    return Forecast(fitted(rows) if is_learnable else None, mean, low, high, spread), held_out


def _spread(values: np.ndarray, expected: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The mean error in each of equally heavy slices of the errors.

    The slices are put in the order of the same few rows' errors for every column, so that columns
    which rise together, such as an exposure and the share of it lost, do so in the scenarios.
    """
    is_signed = values.min() < 0
    if np.ptp(values) == 0:
        return np.full(_N_SCENARIOS, 0.0 if is_signed else 1.0)
    errors = values - expected if is_signed else values / np.maximum(expected, values.mean() / 10)
    order = np.argsort(errors)
    mass = np.r_[0, np.cumsum(weights[order])] / weights.sum()
    total = np.r_[0, np.cumsum((weights * errors)[order])] / weights.sum()
    slices = np.diff(np.interp(np.linspace(0, 1, _N_SCENARIOS + 1), mass, total)) * _N_SCENARIOS
    slices = slices - slices.mean() if is_signed else slices / slices.mean()
    examples = errors[np.linspace(0, len(errors) - 1, _N_SCENARIOS).astype(np.intp)]
    return slices[np.argsort(np.argsort(examples, kind="stable"))]
