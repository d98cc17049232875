"""Decision voting on a sample of the KDD Cup 1998 mailing, which has all of its donors."""

import numpy as np

import leastcost as lc
from benchmarks.harness import public_table
from leastcost.evaluation import bdeltacost
from leastcost.learners import BaggedPETs
from leastcost.policies import DecisionVote

COSTS = lc.Costs(do={"skip": 0, "mail": {0: 0.68, 1: "0.68 - cost_fn"}})
VOTE = "vote of forest of PETs"

_NON_DONOR_STANDS_FOR = 90_569 / 4_843


def run_donations(number):
    """For each method: what it earns per address, whom it mails, and how the vote fares on it."""
    table = public_table("costs/kdd98_sample")
    table = table.with_columns(weight=np.where(table["y"] == 1, 1, _NON_DONOR_STANDS_FOR))
    table = table.sample(fraction=1, shuffle=True, seed=number)
    test, train = table[: len(table) // 3], table[len(table) // 3 :]
    shared = {"ignore": "cost_*", "realised": "cost_fn", "n_jobs": 1, "random_state": number}
    forest = BaggedPETs(max_features="sqrt")
    policies = {
        VOTE: DecisionVote(COSTS, forest, **shared),
        "forest of PETs": lc.Decider(COSTS, forest, calibration="none", **shared),
        "bagged PETs": lc.Decider(COSTS, BaggedPETs(), calibration="none", **shared),
    }
    actions = {
        name: policy.fit(train, "y", "weight", summarise=False).predict(test)
        for name, policy in policies.items()
    }
    actions["mailing everyone"] = np.full(len(test), "mail")
    y, weights = test["y"], test["weight"].to_numpy()
    gains = np.where(y == 1, test["cost_fn"], 0) - 0.68
    return [
        {
            "method": name,
            "earned": float(np.average(gains * (taken == "mail"), weights=weights)),
            "mailed": float(np.average(taken == "mail", weights=weights)),
            "verdict": bdeltacost(
                y, actions[VOTE], taken, COSTS, data=test, sample_weight=weights
            ).verdict,
        }
        for name, taken in actions.items()
    ]
