"""The jobs for a target that is a number to predict, which has no costs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from leastcost.errors import InputError
from leastcost.evaluation.folds import Folds
from leastcost.evaluation.numeric import NumericErrors, numeric_errors
from leastcost.learners.base import Regressor
from leastcost.modelfile import check, stored
from leastcost.policies.explaining.fingerprint import Fingerprint, row_hashes
from leastcost.policies.preparing.columns import assign_roles
from leastcost.tables.schema import Schema
from leastcost.tables.targets import numbers_of, row_weights
from leastcost.workflows.history import History
from leastcost.workflows.inputs import Rows
from leastcost.workflows.large.batches import Batches
from leastcost.workflows.verdicts import training_caveats

stored("numeric-errors")(NumericErrors)


@stored("numeric-summary")
@dataclass(frozen=True)
class NumericSummary:
    """What `fit` found. The `errors` are out of fold, or None if no row could be held out."""

    rows: int
    left_out: dict[str, str]
    identifiers: list[str]
    errors: NumericErrors | None
    fingerprint: Fingerprint

    def check_loaded(self) -> None:
        figures = vars(self.errors).values() if self.errors is not None else ()
        check(all(isinstance(figure, float) for figure in figures), "bad numeric summary")


@dataclass(frozen=True)
class NumericEvaluation(NumericErrors):
    """A model's errors on `rows`. `training_share` of them were among its training rows."""

    rows: int
    training_share: float
    caveats: list[str]


def fit_numbers(model: Regressor, past: History, keep: Sequence[str], seed: int) -> Regressor:
    """Fit on the columns that a policy would use, and measure the errors out of fold."""
    settings = {"ignore": past.ignore, "keep": keep, "realised": (), "known": ()}
    roles = assign_roles(past.table, settings, [], {})
    features = Schema.learn(past.table.select(roles.features))
    y = numbers_of(past.y, f"The target {past.target!r}", len(features))
    weights = row_weights(past.weights, len(y))
    rng = np.random.default_rng(seed)
    folds = Folds.make(_no_classes(y), rng, groups=past.groups, time=past.time)
    held_out = model.held_out(features, y, weights, folds)
    tested = ~np.isnan(held_out) & (weights > 0)
    errors = None
    if tested.any():
        errors = numeric_errors(y[tested], held_out[tested], sample_weight=weights[tested])
    model.fit_encoded(features, y, weights)
    fingerprint = Fingerprint.of(features, _no_classes(y))
    model.summary_ = NumericSummary(len(y), roles.left_out, roles.identifiers, errors, fingerprint)
    return model


def evaluate_numbers(
    model: Regressor, batches: Batches, roles: dict[str, str]
) -> NumericEvaluation:
    parts = list(batches.map(partial(_predicted, model, roles), "Predicting"))
    kept, predictions, hashes = zip(*parts, strict=True)
    rows = Rows.joined(kept)
    y, weights = rows.required(roles["target"], "the target"), rows.weights(roles.get("weight"))
    errors = numeric_errors(y, np.concatenate(predictions), sample_weight=weights)
    share = 0.0
    if hasattr(model, "summary_"):  # One that was fitted in Python cannot tell.
        share = model.summary_.fingerprint.share_in(np.concatenate(hashes))
    return NumericEvaluation(
        **vars(errors), rows=len(rows.table), training_share=share, caveats=training_caveats(share)
    )


def _predicted(
    model: Regressor, roles: dict[str, str], rows: Rows
) -> tuple[Rows, np.ndarray, np.ndarray]:
    """The columns that have roles, the predictions, and the hashes that tell training rows."""
    rows = rows.with_known(roles["target"])
    features = model.schema_.encode(rows.table)
    kept = rows.only(list(roles.values())) if rows.table.named else rows
    return kept, model.predict(features), row_hashes(features, _no_classes(features))


def refuse_for_numbers(**options: Any) -> None:
    """Refuse any of these options that is given, since it needs outcomes and costs."""
    for name, value in options.items():
        if value:
            option = name.replace("_", "-")
            raise InputError(f"--{option} is for outcomes, and the target is a number. Drop it.")


def _no_classes(rows: Any) -> np.ndarray:
    return np.zeros(len(rows), dtype=np.int32)
