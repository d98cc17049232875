"""Learning from the rows of a large table that are not in its sample.

The default method is fitted on the sample as on any table. The other rows give it one more
member, which has never seen the sample, so the pool and the estimated cost stay honest.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import Any

import numpy as np

from leastcost import deadline
from leastcost.costs import Costs
from leastcost.errors import notify
from leastcost.learners.base import Learner
from leastcost.learners.default.boosting import GradientBoosting
from leastcost.learners.default.shards import N_BLOCKS, Packed, Sharding
from leastcost.learners.scores import class_probabilities
from leastcost.policies import Decider
from leastcost.policies.explaining.fingerprint import Digest, Fingerprint, row_hashes
from leastcost.policies.preparing.training import Training
from leastcost.tables.column import Column
from leastcost.tables.files.joining import joined_labels
from leastcost.tables.keys import time_codes
from leastcost.tables.typing import typed
from leastcost.workflows.history import History
from leastcost.workflows.inputs import Rows, clock_readings
from leastcost.workflows.large.batches import Batches
from leastcost.workflows.large.sampling import Draw, Sample

# Under a time budget, the other rows are used if there is time for this many passes over them,
# and get this share of it.
_PASSES_NEEDED = 4
_SHARE_OF_TIME = 0.7


class Population:
    """A table of which a `Decider` sees a sample. `past` is the history of that sample."""

    def __init__(self, batches: Batches, sample: Sample, past: History) -> None:
        self.batches, self.sample, self.past = batches, sample, past
        self.share = len(sample.positions) / sample.counts.total()
        self.latest: float | None = None
        self._fingerprint: Fingerprint | None = None

    def fit(self, model: Decider) -> None:
        past = self.past
        with self.sample.placed():
            model.fit(
                past.table, past.y, self.sample.weights, past.groups, past.time, population=self
            )
        model.transitions_ = None  # Neighbours in a sample did not follow each other.
        if self._fingerprint is not None:
            counts = dict(zip(model.classes_.tolist(), self._counts(model).tolist(), strict=True))
            model.summary_ = replace(
                model.summary_, rows=sum(counts.values()), outcome_counts=counts
            )
            model.fingerprint_ = self._fingerprint

    def member(self, model: Decider, training: Training) -> tuple[Learner, np.ndarray] | None:
        """Boosted trees from the other rows, and their probabilities for the sample."""
        if deadline.seconds_left() < _PASSES_NEEDED * self.sample.seconds:
            notify(
                f"The time budget is too short for all {self.sample.counts.total():,} rows, so the "
                f"model learned from a sample of {len(training.y):,}."
            )
            return None
        dealer = self._dealer(model, training)
        sharding, width = dealer.sharding, self.batches.workers.width
        last = np.full(len(training.y), N_BLOCKS - 1)
        blocks = last if dealer.periods is None else dealer.periods_of(self.sample.rows)
        sample = sharding.packed(training.features, training.y, training.weights, blocks)
        end, n_shards = deadline.end_of_share(_SHARE_OF_TIME), sharding.n_shards
        finishes = [
            partial(_boosted, sharding, sample, seed, end, math.ceil(n_shards / width) - k // width)
            for k, seed in enumerate(training.rng.integers(2**31, size=n_shards).tolist())
        ]
        stages = "Dealing the rows into shards", "Boosting on each shard"
        remarks, results = self.batches.deal(dealer, finishes, stages, count())
        if not any(results):
            notify("The groups or times are too few to hold any out, so only a sample was used.")
            return None
        digests, latest = zip(*remarks, strict=True)
        self._fingerprint = Fingerprint.of_digests(digests)
        self.latest = None if None in latest else max(latest)
        boosters, scores = zip(*filter(None, results), strict=True)
        held_out = class_probabilities(np.mean(scores, axis=0).T, len(training.classes))
        return GradientBoosting.averaged(boosters).set_params(n_jobs=training.n_jobs), held_out

    def _counts(self, model: Decider) -> np.ndarray:
        counts = self.sample.counts
        classes = _classes_of(model)[model.costs_.outcome_codes(list(counts))]
        return np.bincount(classes, list(counts.values())).astype(np.int64)

    def _dealer(self, model: Decider, training: Training) -> "_Dealer":
        periods = None
        if self.past.time is not None and self.past.time.any():
            order = np.argsort(self.past.time)
            firsts = order[np.arange(1, N_BLOCKS) * len(order) // N_BLOCKS]
            periods = typed(self.sample.rows.table.column(self.past.roles["time"])).take(firsts)
        rows = training.features, training.classes, self._counts(model)
        sharding, draw = Sharding.plan(*rows, in_time=periods is not None), self.sample.draw
        lots = draw.keys.lots(self.sample.rows)
        groups = None if lots is None else np.unique(lots)
        return _Dealer(sharding, draw, model.costs_, _classes_of(model), groups, periods)


@dataclass(frozen=True)
class _Dealer:
    """Turns a batch into its parts for the shards, without the sample and its `groups`.

    `classes` holds each outcome's class. `periods` holds the times at which the blocks start.
    """

    sharding: Sharding
    draw: Draw
    costs: Costs
    classes: np.ndarray
    groups: np.ndarray | None
    periods: Column | None

    def __call__(self, rows: Rows, batch: int) -> tuple[tuple[Digest, float | None], list[Packed]]:
        keys, rng = self.draw.keys, self.draw.keys.rng(1, batch)
        features, lots = self.sharding.schema.encode(rows.table), keys.lots(rows)
        y = self.classes[self.costs.outcome_codes(keys.labels(rows))]
        if self.periods is not None:
            blocks = self.periods_of(rows)
        elif lots is not None:  # The sample took the least lots, so these go by later digits.
            blocks = lots * 2**30 % N_BLOCKS
        else:
            blocks = rng.integers(N_BLOCKS, size=len(y))
        taken = self.draw.drawn(rows, batch) if self.groups is None else np.isin(lots, self.groups)  # type: ignore[arg-type]
        packed = self.sharding.packed(features, y, keys.weights(rows), blocks)
        times = clock_readings(rows.table, None if self.periods is None else self.periods.name)
        remark = Digest.of(row_hashes(features, y)), None if times is None else float(times.max())
        return remark, self.sharding.dealt(packed.take(np.flatnonzero(~taken)), rng)

    def periods_of(self, rows: Rows) -> np.ndarray:
        """Each row's block, by its time."""
        periods: Any = self.periods
        times = typed(rows.required(periods.name, "which orders the rows"))
        if periods.kind != "text":
            return np.searchsorted(periods.values, times.values, side="right")
        ranks: Any = time_codes(joined_labels([times.as_text(), periods]))
        own, starts = np.split(ranks, [len(times.values)])
        return np.searchsorted(starts, own, side="right")


def _boosted(
    sharding: Sharding, sample: Packed, seed: int, end: float, turns: int, parts: Iterable[Packed]
) -> tuple[GradientBoosting, np.ndarray] | None:
    """This shard and those that wait for its thread make `turns`, which share the time to `end`."""
    with deadline.at(end), deadline.share(1 / turns):
        return sharding.boosted(parts, sample, seed)


def _classes_of(model: Decider) -> np.ndarray:
    """For each of the costs' outcomes, its position among the model's classes."""
    classes = np.zeros(len(model.costs_.outcomes), dtype=np.int32)
    classes[model.outcomes_] = np.arange(len(model.classes_))
    return classes
