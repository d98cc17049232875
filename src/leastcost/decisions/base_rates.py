"""Correcting for outcomes that are rarer or commoner than they were in training."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from leastcost.decisions.named import positions_of
from leastcost.errors import InputError, listing, notify
from leastcost.tables.labels import label_text

SUM_TOLERANCE = 2e-3  # Rates typed to three places, such as thirds, still sum to 1.
_MOST_ROUNDS = 2_000
_CONVERGED = 1e-9
# An estimated rate is called rough if its standard error is above this share of it.
_ROUGH = 0.25


def rates_of(
    given: Any,
    outcomes: Sequence[Any],
    usual: np.ndarray | None,
    setting: str = "base_rates",
    *,
    may_be_certain: bool = False,
) -> np.ndarray:
    """A rate for each outcome, from a mapping such as {"fraud": 0.01} or {"fraud": "1%"}.

    Outcomes that are not named share the rest in proportion to their `usual` rates.
    """
    rates = _named_rates(given, outcomes, setting)
    unnamed = np.isnan(rates)
    shares = np.ones(len(rates)) if usual is None else usual
    if usual is None and unnamed.sum() > 1:
        raise InputError(f"{setting} lacks {_listed(outcomes, unnamed)}. Give each one's rate.")
    if (unseen := (shares == 0) & (rates > 0)).any():
        raise InputError(
            f"{setting} gives a rate for {_listed(outcomes, unseen)}, which no training row had. "
            "Train on rows that include it."
        )
    rest, others = 1 - np.nansum(rates), shares[unnamed].sum()
    if (rates == 1).any() and not may_be_certain:
        raise InputError(f"{setting} makes an outcome certain. For one in a hundred, give '1%'.")
    if rest < 0 if others else abs(rest) > SUM_TOLERANCE:
        raise InputError(
            f"The rates in {setting} sum to {1 - rest:g}. They must sum to 1, or to less if an "
            "outcome is left out to take the rest."
        )
    rates[unnamed] = rest * shares[unnamed] / (others or 1)
    return rates / rates.sum()


def shifted(probabilities: np.ndarray, trained: np.ndarray, true: np.ndarray) -> np.ndarray:
    """Probabilities learned at the `trained` rates, as they would be at the `true` ones.

    This assumes that each outcome's cases look as they did in training (Elkan 2001).
    """
    tilted = probabilities * ratios(true, trained)
    totals = tilted.sum(axis=1, keepdims=True)
    # A row that is certain of an outcome now ruled out says nothing about the others.
    return np.divide(tilted, totals, out=np.tile(true, (len(tilted), 1)), where=totals > 0)


def estimated_rates(probabilities: np.ndarray, trained: np.ndarray) -> np.ndarray:
    """The rates under which an unlabelled batch is likeliest (Saerens et al. 2002).

    One extra case at the trained rates keeps a small batch from ruling an outcome out.
    """
    likelihoods = probabilities * ratios(np.ones(len(trained)), trained)
    rates = trained
    for _ in range(_MOST_ROUNDS):
        counts = rates * ((1 / (likelihoods @ rates)) @ likelihoods)
        previous, rates = rates, (counts + trained) / (len(likelihoods) + 1)
        if np.abs(rates - previous).max() < _CONVERGED:
            break
    return rates


def corrected(
    probabilities: np.ndarray, outcomes: Sequence[Any], trained: np.ndarray, base_rates: Any
) -> tuple[np.ndarray, dict[Any, float]]:
    """Probabilities at `base_rates`, which is a mapping or "estimate", and the rates used."""
    if asks_for_estimate(base_rates):
        base_rates = reported_estimate(probabilities, outcomes, trained)
    rates = rates_of(base_rates, outcomes, trained)
    return shifted(probabilities, trained, rates), dict(zip(outcomes, rates.tolist(), strict=True))


def asks_for_estimate(base_rates: Any) -> bool:
    return isinstance(base_rates, str) and base_rates == "estimate"


def reported_estimate(
    probabilities: np.ndarray, outcomes: Sequence[Any], trained: np.ndarray
) -> dict[Any, float]:
    """The `estimated_rates`, with a notice of them and of whether the batch can support them."""
    rates = estimated_rates(probabilities, trained)
    information = ((shifted(probabilities, trained, rates) - rates) ** 2).sum(axis=0)
    rough = ((1 - rates) ** 2 > _ROUGH**2 * information) & (rates > 0)
    found = ", ".join(f"{label_text(o)} {r:.2%}" for o, r in zip(outcomes, rates, strict=True))
    message = f"Base rates estimated from {len(probabilities):,} rows: {found}."
    if rough.any():
        message += (
            f" The estimate for {_listed(outcomes, rough)} is rough, since the rows are few or say "
            "little about it. Give the true rates if you know them."
        )
    notify(message)
    return dict(zip(outcomes, rates.tolist(), strict=True))


def observed_rates(outcomes: np.ndarray, weights: np.ndarray, n_outcomes: int) -> np.ndarray:
    """Each outcome's share of the rows' weight."""
    return np.bincount(outcomes, weights, n_outcomes) / weights.sum()


def reweighted(outcomes: np.ndarray, weights: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """Row weights under which the outcomes' codes occur at `rates`."""
    return weights * ratios(rates, observed_rates(outcomes, weights, len(rates)))[outcomes]


def _named_rates(given: Any, outcomes: Sequence[Any], setting: str) -> np.ndarray:
    """The rates as given, and NaN for the outcomes that are not named."""
    given = given.to_dict() if hasattr(given, "to_dict") else given
    if not isinstance(given, Mapping) or not given:
        raise InputError(f"{setting} is {given!r}. Give rates by outcome: {{'fraud': 0.01}}.")
    rates = np.full(len(outcomes), np.nan)
    positions = positions_of(list(given), outcomes, f"The rates in {setting}", "outcome")
    for label, position in zip(given, positions, strict=True):
        rates[position] = _rate(given[label], f"{setting} for {label_text(label)!r}")
    return rates


def _rate(value: Any, place: str) -> float:
    rate = value
    if isinstance(value, str):
        text = value.strip()
        try:
            rate = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
        except ValueError:
            rate = None
    if not (isinstance(rate, Real) and 0 <= float(rate) <= 1):
        raise InputError(f"{place} is {value!r}. Give a share, such as 0.01 or '1%'.")
    return float(rate)


def ratios(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """One set of rates over another, and 0 for an outcome that never occurs."""
    return np.divide(above, below, out=np.zeros(len(above)), where=below > 0)


def _listed(outcomes: Sequence[Any], chosen: np.ndarray) -> str:
    return listing(outcomes[position] for position in np.flatnonzero(chosen).tolist())
