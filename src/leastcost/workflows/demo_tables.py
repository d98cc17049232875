"""The demo's two problems. Neither needs a download, and the costs of both are illustrative."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from leastcost.costs import Costs

_SHOPS = {"groceries": -1.0, "clothes": 0.0, "fuel": -0.5, "travel": 0.6, "electronics": 1.2}
_DAYS, _PAST_DAYS, _PAYMENTS_A_DAY = 60, 40, 200


@dataclass(frozen=True)
class Problem:
    """Past cases to learn from, and new ones whose outcomes judge the model.

    `judging` holds arguments for `evaluate`.
    """

    name: str
    about: str
    target: str
    costs: Costs
    past: pl.DataFrame
    new: pl.DataFrame
    ignore: tuple[str, ...] = ()
    judging: dict[str, Any] = field(default_factory=dict)


def tumours() -> Problem:
    """The Wisconsin diagnostic data of Wolberg, Street and Mangasarian, from scikit-learn."""
    from sklearn.datasets import load_breast_cancer

    bundled = load_breast_cancer()
    table = pl.DataFrame(bundled.data, schema=bundled.feature_names.tolist(), orient="row")
    table = table.with_columns(diagnosis=bundled.target_names[bundled.target])
    is_new = pl.Series(np.random.default_rng(0).permutation(len(table)) < len(table) // 3)
    do = {
        "discharge": {"benign": 0, "malignant": 20_000},
        "test again": 1_200,
        "operate": {"benign": 6_000, "malignant": 0},
    }
    about = "Breast tumours: real measurements (Wisconsin diagnostic data), illustrative costs"
    past, new = table.filter(~is_new), table.filter(is_new)
    return Problem("tumours", about, "diagnosis", Costs(do=do, unit="USD"), past, new)


def payments() -> Problem:
    """Generated card payments, in which the stakes differ from row to row."""
    table = generated_payments(np.random.default_rng(0), _DAYS * _PAYMENTS_A_DAY)
    do = {
        "approve": {"legit": 0, "fraud": "amount + 15"},
        "review": 4,
        "block": {"legit": "0.2 * amount + 10", "fraud": 0},
    }
    about = "Card payments: generated data, with costs that depend on the amount"
    n_past = _PAST_DAYS * _PAYMENTS_A_DAY
    costs = Costs(do=do, unit="EUR")
    not_features = ("payment", "day", "old_rule")
    judging = {"baseline": "old_rule", "time": "day", "segment": "shop"}
    return Problem(
        "payments", about, "outcome", costs, table[:n_past], table[n_past:], not_features, judging
    )


def generated_payments(rng: np.random.Generator, n: int) -> pl.DataFrame:
    shop = rng.choice(len(_SHOPS), n, p=[0.35, 0.2, 0.2, 0.1, 0.15])
    shop_risk = np.array(list(_SHOPS.values()))[shop]
    amount = np.round(rng.lognormal(3.9 + 0.5 * shop_risk, 0.9), 2)
    hour = np.round(rng.normal(14, 5, n)).astype(int) % 24
    account_days = rng.exponential(500, n).astype(int)
    abroad, new_device = rng.random(n) < 0.12, rng.random(n) < 0.15
    failed_attempts = rng.poisson(0.25, n)
    log_odds = (
        -5.8
        + shop_risk
        + 2.0 * abroad
        + 1.5 * (hour < 6)
        + 1.5 * failed_attempts
        + new_device * np.where(account_days < 120, 4.0, 1.8)
    )
    is_fraud = rng.logistic(size=n) < log_odds
    return pl.DataFrame(
        {
            "payment": [f"P{number:05d}" for number in range(1, n + 1)],
            "day": np.datetime64("2026-03-01") + np.arange(n) // _PAYMENTS_A_DAY,
            "hour": hour,
            "amount": amount,
            "shop": np.array(list(_SHOPS))[shop],
            "place": np.where(abroad, "abroad", "home"),
            "device": np.where(new_device, "new", "known"),
            "account_days": account_days,
            "failed_attempts": failed_attempts,
            "old_rule": np.where((amount > 300) | (abroad & new_device), "review", "approve"),
            "outcome": np.where(is_fraud, "fraud", "legit"),
        }
    )
