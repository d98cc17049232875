"""Fraud review under a limit: the team can look at 25 payments a day.

The payments are generated, and the costs are illustrative.
"""

import numpy as np
import polars as pl

import leastcost as lc

REVIEWS_A_DAY = 25

costs = lc.Costs(do={"approve": {"legit": 0, "fraud": "amount + 15"}, "review": 4}, unit="EUR")


def payments(n_days: int, seed: int) -> pl.DataFrame:
    rng, n_rows = np.random.default_rng(seed), 500 * n_days
    account_days, abroad = rng.exponential(400, n_rows), rng.random(n_rows) < 0.15
    channel = rng.choice(["shop", "web", "phone"], n_rows, p=[0.6, 0.3, 0.1])
    log_odds = -1 - 0.6 * np.log1p(account_days) + 1.5 * abroad + 1.2 * (channel != "shop")
    return pl.DataFrame(
        {
            "day": np.arange(n_rows) // 500,
            "amount": rng.lognormal(4, 1.1, n_rows).round(2),
            "account_days": account_days.round(),
            "abroad": abroad,
            "channel": channel,
            "outcome": np.where(rng.logistic(log_odds) > 0, "fraud", "legit"),
        }
    )


model = lc.Decider(costs, ignore=["day"]).fit(payments(10, seed=0), "outcome")

new = payments(60, seed=1)
result = model.decide(new, limits={"review": REVIEWS_A_DAY}, per="day")
print(f"One more review a day is worth {result['slot_worth_review'].mean():.2f} EUR.")

# The usual rule gives the same slots to the riskiest payments, whatever their amounts.
risk_rank = pl.col("p_fraud").rank("ordinal", descending=True).over(new["day"])
riskiest = np.where(result.select(risk_rank).to_series() <= REVIEWS_A_DAY, "review", "approve")
difference = lc.cost_difference(new["outcome"], result["decision"], riskiest, costs, data=new)
print(f"Saving per payment, in EUR: {difference.saving}")
print(difference.sentence("reviewing where it gains most", "reviewing the riskiest"))
