"""Credit approval: each loan has its own stakes, and the history over-represents defaults.

The applicants are generated, and the costs are illustrative.
"""

import numpy as np
import polars as pl

import leastcost as lc

costs = lc.Costs(
    do={
        "approve": {"repaid": "-rate * amount", "default": "0.6 * amount"},
        "decline": 0,
    },
    unit="EUR",
)


def applicants(n_rows: int, seed: int) -> pl.DataFrame:
    rng = np.random.default_rng(seed)
    income, late = rng.lognormal(10.5, 0.4, n_rows), rng.poisson(0.4, n_rows)
    amount = rng.lognormal(9, 0.6, n_rows)
    home = rng.choice(["own", "rent", "other"], n_rows, p=[0.5, 0.4, 0.1])
    log_odds = -2 + 1.1 * late + 1.2 * np.log(amount / income) + 0.8 * (home != "own")
    return pl.DataFrame(
        {
            "application": [f"A{seed}-{row}" for row in range(n_rows)],
            "income": income.round(-2),
            "amount": amount.round(-2),
            "rate": rng.uniform(0.04, 0.12, n_rows).round(3),
            "late_payments": late,
            "home": home,
            "outcome": np.where(rng.logistic(log_odds) > 0, "default", "repaid"),
        }
    )


# The archive holds every default but only a fifth of the repaid loans, so state the true rate.
book = applicants(12_000, seed=0)
true_rate = (book["outcome"] == "default").mean()
archive = book.filter((pl.col("outcome") == "default") | (pl.int_range(pl.len()) % 5 == 0))
model = lc.Decider(costs, base_rates={"default": true_rate}).fit(archive, "outcome")

new = applicants(5_000, seed=1)
result = model.decide(new, reasons=True)
declined = result.filter(pl.col("decision") == "decline")
print(declined.select("application", "p_default", "margin", "reason_1", "reason_1_value").head())

difference = lc.cost_difference(new["outcome"], result["decision"], "approve", costs, data=new)
print(f"Saving per applicant, in EUR: {difference.saving}")
print(difference.sentence("the model", "approving everyone"))
