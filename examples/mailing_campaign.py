"""A mailing campaign: what a donor gives is in the history, but unknown when deciding.

The donors are generated, and the costs are illustrative. Those likeliest to answer give the
least, so ranking by response alone would mail the wrong people.
"""

import numpy as np
import polars as pl

import leastcost as lc

costs = lc.Costs(do={"skip": 0, "mail": {"silent": 1.5, "gave": "1.5 - gift"}}, unit="USD")


def donors(n_rows: int, seed: int) -> pl.DataFrame:
    rng = np.random.default_rng(seed)
    last_gift, months = rng.lognormal(2.6, 0.8, n_rows), rng.integers(1, 48, n_rows)
    gave = rng.logistic(-0.3 - 0.4 * np.log(last_gift) - 0.05 * months) > 0
    return pl.DataFrame(
        {
            "last_gift": last_gift.round(),
            "months_since": months,
            "region": rng.choice(["north", "south", "east", "west"], n_rows),
            "gift": np.where(gave, last_gift * rng.lognormal(0, 0.3, n_rows), 0).round(),
            "response": np.where(gave, "gave", "silent"),
        }
    )


# Without realised=, fit stops: a gift above zero gives the response away.
model = lc.Decider(costs, realised=["gift"]).fit(donors(6_000, seed=0), "response")

new = donors(20_000, seed=1)
actions = model.predict(new.drop("gift", "response"))
print(f"Mail {(actions == 'mail').mean():.0%} of the list.")

# Evaluating uses the gifts that really came.
difference = lc.cost_difference(new["response"], actions, "mail", costs, data=new)
print(f"Gain per address, in USD: {difference.saving}")
print(difference.sentence("the model", "mailing everyone"))
