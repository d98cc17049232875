"""Triage with three outcomes and four actions, and how far the verdict rests on each cost.

The patients are generated and the costs are illustrative: this is no clinical guidance.
"""

import numpy as np
import polars as pl

import leastcost as lc
from leastcost.policies import cost_ranges

costs = lc.Costs(
    do={
        "send home": {"mild": 0, "serious": 30, "critical": 200},
        "observe": {"mild": 3, "serious": 10, "critical": 60},
        "admit": {"mild": 10, "serious": 8, "critical": 40},
        "intensive care": {"mild": 40, "serious": 30, "critical": 20},
    }
)


def patients(n_rows: int, seed: int) -> pl.DataFrame:
    rng = np.random.default_rng(seed)
    severity = rng.choice(3, n_rows, p=[0.75, 0.2, 0.05])
    lactate = rng.lognormal(0.2 + 0.5 * severity, 0.4).round(1)
    return pl.DataFrame(
        {
            "age": rng.normal(50 + 8 * severity, 15).clip(18, 99).round(),
            "pulse": rng.normal(80 + 14 * severity, 12).round(),
            "oxygen": rng.normal(97 - 2.5 * severity, 2).clip(max=100).round(),
            "lactate": np.where(rng.random(n_rows) < 0.4, np.nan, lactate),  # Often not measured.
            "condition": np.array(["mild", "serious", "critical"])[severity],
        }
    )


model = lc.Decider(costs).fit(patients(2_000, seed=0), "condition")

new = patients(4_000, seed=1)
actions, baseline = model.predict(new), model.summary_.baseline
print(
    new.with_columns(action=actions.astype(str)).pivot(
        "condition", index="action", values="age", aggregate_function="len"
    )
)

difference = lc.cost_difference(new["condition"], actions, baseline, costs)
print(f"Saving per patient: {difference.saving}")
print(difference.sentence("the model", f"always choosing {baseline!r}"))
for cost in cost_ranges(new["condition"], actions, baseline, costs):
    print(
        f"  That holds if {cost.action!r} for a {cost.outcome} case costs from {cost.low:.0f} "
        f"to {cost.high:.0f}; it is stated as {cost.stated:.0f}."
    )
