"""Which columns move the decisions, found by changing one column and deciding again.

That works for any model, and sees an amount in a formula as it sees a risk.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from leastcost import progress
from leastcost.decisions.result import Decisions
from leastcost.engine.threads import row_blocks
from leastcost.errors import InputError
from leastcost.policies.explaining.profile import ColumnProfile, Profile, replaced
from leastcost.tables.column import Column
from leastcost.tables.schema import Features
from leastcost.tables.table import Table

# Each row's reasons are sought among this many columns, which bounds their time.
SHORTLIST = 6
DEFAULT_REASONS = 3

# A column that argued against the decision counts for less than one that argued for it.
_AGAINST = 0.4
_BLOCK_ROWS = 65_536
# Measuring importance predicts about this many rows for each training row, within bounds.
_PROBES_PER_ROW = 0.5
_PROBES = (3_000, 30_000)


class _Probe(NamedTuple):
    actions: np.ndarray
    losses: np.ndarray | None


@dataclass(frozen=True)
class Trial:
    """Some rows, and the way to decide on them, given their cost columns and their features."""

    table: Table
    features: Features
    decide: Callable[[Table, Features], Decisions]

    def take(self, rows: np.ndarray) -> "Trial":
        return replace(self, table=self.table.take(rows), features=self.features.take(rows))

    def with_column(self, profile: ColumnProfile, column: Column) -> Decisions:
        """The decisions, were a column to hold other values."""
        table, features = replaced(self.table, self.features, profile, column)
        try:
            return self.decide(table, features)
        except InputError:  # A formula such as log(limit - balance) fails on mixed rows.
            return self.decide(self.table, features)

    def probed(self, rows: np.ndarray, swaps: dict[str, np.ndarray]) -> list[_Probe]:
        """The decisions on `rows`, and then with each named column taken from other rows.

        They are made in one call, since a model's time for each call outweighs a few rows.
        """
        sources = np.tile(rows, (1 + len(swaps), 1))
        whole, changed = self.take(sources.ravel()), {}
        features, types = whole.features, self.features.schema.feature_types
        for turn, (name, donors) in enumerate(swaps.items(), start=1):
            mixed, own = sources.copy(), self.table.require(name, "which deciding reads")
            mixed[turn] = donors
            changed[own] = self.table.column(own).take(mixed.ravel())
            for feature in np.flatnonzero([type.name == name for type in types]):
                features.columns[feature] = self.features.columns[feature, mixed.ravel()]
        if features.source is not None:
            read = {name: changed[name] for name in features.source.names if name in changed}
            features = replace(features, source=features.source.with_columns(read))
        try:
            made = self.decide(whole.table.with_columns(changed), features)
        except InputError:  # As in `with_column`, and only for the columns that are to blame.
            if len(swaps) > 1:
                each = [self.probed(rows, {name: donors}) for name, donors in swaps.items()]
                return [each[0][0], *(probe for _, probe in each)]
            made = self.decide(whole.table, features)
        losses, blocks = made.losses, row_blocks(sources.size, len(rows))
        return [_Probe(made.actions[b], None if losses is None else losses[b]) for b in blocks]


def measure_columns(
    trial: Trial,
    profile: Profile,
    measured: list[int],
    losses: np.ndarray,
    weights: np.ndarray,
    rng: np.random.Generator,
) -> tuple[Profile, dict[str, float]]:
    """The profile with its `measured` columns' influence, and what each is worth per case.

    A column's worth is what the decisions would cost more if it held other rows' values. `losses`
    is the best account of what each action costs in each row, and NaN for a row with none.
    """
    n_probes = int(np.clip(_PROBES_PER_ROW * len(weights), *_PROBES)) // len(measured)
    rows, stand_for = _sample(_stakes(losses), weights, min(n_probes, len(weights)), rng)
    values, columns, worth = profile.values(trial.table, trial.features), list(profile.columns), {}
    draws = [_sample(_rarity(columns[i], values[i]), weights, len(rows), rng) for i in measured]
    swaps = {columns[i].name: donors for i, (donors, _) in zip(measured, draws, strict=True)}
    usual, *changes = trial.probed(rows, swaps)
    regrets = losses[rows] - losses[rows, usual.actions][:, None]
    for position, (_, likelihood), changed in zip(measured, draws, changes, strict=True):
        column, regret = columns[position], regrets[np.arange(len(rows)), changed.actions]
        worth[column.name] = max(0.0, float(np.mean(regret * stand_for * likelihood)))
        columns[position] = replace(column, influence=_movement(usual, changed))
    return replace(profile, columns=columns), dict(sorted(worth.items(), key=lambda pair: -pair[1]))


def reason_columns(
    trial: Trial, profile: Profile, rates: np.ndarray, decisions: Decisions, n_reasons: int
) -> dict[str, Any]:
    """Columns for a frame: the runner-up, the margin over it, and the reasons in order.

    A reason's effect is how much smaller the margin would be, were the column typical.
    """
    losses = decisions.losses
    if losses is None or losses.shape[1] < 2:
        raise InputError(
            "Reasons need a method that ranks two or more actions, such as the default."
        )
    is_chosen = np.arange(losses.shape[1]) == decisions.actions[:, None]
    runners_up = np.where(is_chosen, np.inf, losses).argmin(axis=1)
    pairs = np.c_[decisions.actions, runners_up]
    margins = _margins(losses, pairs)
    n_reasons = min(n_reasons, len(profile.columns))
    causes, effects = np.zeros((len(pairs), n_reasons), np.int32), np.zeros((len(pairs), n_reasons))
    with progress.task("Finding reasons", len(pairs)) as advance:
        for block in row_blocks(len(pairs), _BLOCK_ROWS):
            part = trial.take(np.arange(block.start, block.stop))
            every = _effects(part, profile, rates, pairs[block], margins[block])
            order = np.argsort(-np.maximum(every, -_AGAINST * every), axis=1, kind="stable")
            causes[block] = order[:, :n_reasons]
            effects[block] = np.take_along_axis(every, order[:, :n_reasons], axis=1)
            advance(len(every))
    columns = {"runner_up": decisions.named(runners_up), "margin": margins}
    names = [column.name for column in profile.columns]
    for rank in range(n_reasons):
        cause = np.where(effects[:, rank] == 0, len(names), causes[:, rank])
        columns[f"reason_{rank + 1}"] = Column("", "text", cause, (*names, ""))
        columns[f"reason_{rank + 1}_value"] = _values(trial.table, names, cause)
        columns[f"reason_{rank + 1}_effect"] = effects[:, rank]
    return columns


def _effects(
    trial: Trial, profile: Profile, rates: np.ndarray, pairs: np.ndarray, margins: np.ndarray
) -> np.ndarray:
    """As (rows, columns). Only each row's likeliest few are measured, and the rest are 0."""
    values = profile.values(trial.table, trial.features)
    promise = np.transpose(
        [
            (column.influence + 1e-300) * column.oddness(own, rates)
            for column, own in zip(profile.columns, values, strict=True)
        ]
    )
    if promise.shape[1] > SHORTLIST:
        passed_over = np.argpartition(-promise, SHORTLIST, axis=1)[:, SHORTLIST:]
        np.put_along_axis(promise, passed_over, 0, axis=1)
    effects = np.zeros(promise.shape)
    for position in np.flatnonzero(promise.any(axis=0)).tolist():
        rows, column = np.flatnonzero(promise[:, position]), profile.columns[position]
        typical = trial.take(rows).with_column(column, column.typical_column(len(rows)))
        effects[rows, position] = margins[rows] - _margins(typical.losses, pairs[rows])
    return np.where(np.abs(effects) > 1e-9 * np.abs(margins[:, None]), effects, 0)


def _margins(losses: Any, pairs: np.ndarray) -> np.ndarray:
    """How much more each row's second action loses than its first."""
    return np.diff(np.take_along_axis(losses, pairs, axis=1))[:, 0]


def _values(table: Table, names: list[str], causes: np.ndarray) -> Column:
    """Each row's value in the column that is its cause, as text. A gap or no cause is empty."""
    codes, levels = np.zeros(len(causes), dtype=np.int32), [""]
    for position, name in enumerate(names):
        if (rows := np.flatnonzero(causes == position)).size:
            cells = table.column(table.require(name, "")).take(rows).as_text()
            codes[rows] = np.where(cells.gaps, 0, cells.values + len(levels))
            levels += cells.levels
    return Column("", "text", codes, tuple(levels))


def _stakes(losses: np.ndarray) -> np.ndarray:
    """About what a wrong decision would cost in each row."""
    ordered = np.sort(losses, axis=1)
    margins = ordered[:, min(1, losses.shape[1] - 1)] - ordered[:, 0]
    return np.nan_to_num(margins + (np.nanmean(margins) or 1) / 2)


def _rarity(column: ColumnProfile, values: np.ndarray) -> np.ndarray:
    """Odds of being drawn that give every bin a turn, so that a rare flag shows its influence."""
    bins = column.bins(values)
    counts = np.bincount(bins)
    return 1 + len(bins) / np.count_nonzero(counts) / counts[bins]


def _sample(
    odds: np.ndarray, weights: np.ndarray, size: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Rows drawn by weight times odds, and the factors that undo the odds in a mean."""
    mass = np.cumsum(odds * weights)
    rows = np.searchsorted(mass, (rng.permutation(size) + rng.random(size)) / size * mass[-1])
    rows = np.minimum(rows, len(mass) - 1)
    return rows, mass[-1] / weights[odds > 0].sum() / odds[rows]


def _movement(usual: _Probe, changed: _Probe) -> float:
    if usual.losses is None or changed.losses is None:
        return float(np.mean(usual.actions != changed.actions))
    return float(np.ptp(changed.losses - usual.losses, axis=1).mean())
