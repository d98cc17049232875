"""Recognising the training rows again, in any order or file format, without keeping them."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from leastcost.modelfile import check, check_array, stored
from leastcost.tables.column import Column
from leastcost.tables.labels import folded
from leastcost.tables.schema import Features

_SAMPLE_SIZE = 1_024
# Beyond this share of repeated training rows, a match says nothing about where a row came from.
_MOST_REPEATED = 0.5


class Digest(NamedTuple):
    """What a fingerprint needs of some rows: their hashes' sum, and the least with any repeats."""

    total: int
    least: np.ndarray

    @classmethod
    def of(cls, hashes: np.ndarray) -> "Digest":
        bound = np.unique(hashes)[:_SAMPLE_SIZE][-1]
        return cls(int(hashes.sum(dtype=np.uint64)), hashes[hashes <= bound])


@stored("fingerprint")
@dataclass(frozen=True)
class Fingerprint:
    """The sum of all the rows' 32-bit hashes, and the least of them as a sample.

    `repeated` is the share of rows that have a twin, which is about the chance that a fresh row
    equals a training row.
    """

    total: int
    sample: np.ndarray
    repeated: float

    @classmethod
    def of(cls, features: Features, y: np.ndarray) -> "Fingerprint":
        hashes = row_hashes(features, y)
        distinct, counts = np.unique(hashes, return_counts=True)
        repeated = float(counts[counts > 1].sum() / len(hashes))
        return cls(int(hashes.sum(dtype=np.uint64)), distinct[:_SAMPLE_SIZE].copy(), repeated)

    @classmethod
    def of_digests(cls, batches: Sequence[Digest]) -> "Fingerprint":
        """Of a table in batches. The least hashes are a fair sample for `repeated`."""
        least = Digest.of(np.concatenate([batch.least for batch in batches])).least
        distinct, counts = np.unique(least, return_counts=True)
        total = sum(batch.total for batch in batches) % 2**64
        return cls(total, distinct, float(counts[counts > 1].sum() / len(least)))

    def share_in(self, hashes: np.ndarray) -> float:
        """1 for the training table; otherwise the share of rows from it, or 0 if within chance."""
        if int(hashes.sum(dtype=np.uint64)) == self.total:
            return 1.0
        if len(self.sample) == _SAMPLE_SIZE:
            hashes = hashes[hashes <= self.sample[-1]]
        if not len(hashes) or self.repeated > _MOST_REPEATED:
            return 0.0
        excess = np.isin(hashes, self.sample).mean() - self.repeated
        chance = max(self.repeated, 1 / len(self.sample))
        noise = np.sqrt(chance * (1 / len(hashes) + 2 / len(self.sample)))
        return float(excess / (1 - self.repeated)) if excess > 4 * noise else 0.0

    def check_loaded(self) -> None:
        check_array(self.sample, np.uint32, (None,))
        check(len(self.sample) and 0 <= self.repeated <= 1, "bad fingerprint")


def row_hashes(features: Features, y: np.ndarray) -> np.ndarray:
    """Numbers are hashed as float32, since text formats keep fewer digits than a float64 has."""
    hashes = y.astype(np.uint64) + np.uint64(1)
    with np.errstate(over="ignore"):
        for column in features.columns:
            # Adding zero turns -0.0 into 0.0, and gaps come with many bit patterns.
            cells = np.where(np.isnan(column), np.inf, column + 0.0).astype(np.float32)
            hashes *= np.uint64(0x9E3779B97F4A7C15)
            hashes ^= hashes >> np.uint64(29)
            hashes += cells.view(np.uint32)
    return (hashes * np.uint64(0xBF58476D1CE4E5B9) >> np.uint64(32)).astype(np.uint32)


def group_hashes(column: Column) -> np.ndarray:
    """A number for each distinct value of a column without gaps, however a file typed it."""
    text = column.as_text()
    names = (folded(text.levels[code]) for code in np.unique(text.values).tolist())
    return np.array([zlib.crc32(name.encode(errors="replace")) for name in names], np.uint32)
