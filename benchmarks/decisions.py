"""Limits, reasons, drift and sequences on generated data, and realised costs on public data."""

import warnings

import numpy as np
import pandas as pd
from harness import best_times, print_header, print_row, public_frame, run_parts
from hmmlearn.base import BaseHMM
from scipy import sparse
from scipy.optimize import linprog

import leastcost as lc
from leastcost.decisions.assignment import cheapest_assignment
from leastcost.decisions.decoding import state_probabilities, viterbi_path

COSTS = lc.Costs(
    do={
        "approve": {"legit": 0, "fraud": "amount + 15"},
        "review": 4,
        "block": {"legit": "0.2 * amount + 10", "fraud": 0},
    }
)
CAUSES = ["score", "age", "channel", "amount"]
# The share of the rows that may be approved, reviewed and blocked, and the rows in a group.
LIMITS = {
    "one limit": ([1, 0.05, 1], None),
    "two limits": ([1, 0.05, 0.01], None),
    "two limits in each 1,000 rows": ([1, 0.05, 0.01], 1000),
}


def limited_problem(n_rows, shares, group_size):
    rng = np.random.default_rng(0)
    risk, amount = rng.beta(0.4, 4, n_rows), rng.lognormal(4, 1.2, n_rows)
    expected = np.c_[risk * (amount + 15), np.full(n_rows, 4), (1 - risk) * (0.2 * amount + 10)]
    size = group_size or n_rows
    capacity = np.tile((np.array(shares) * size).astype(int), (n_rows // size, 1))
    return expected, capacity, np.arange(n_rows) // size if group_size else None


def linear_program(expected, capacity, groups):
    """A variable for each row and action: each row takes one, and each action has its room."""
    n_rows, n_actions = expected.shape
    groups = np.zeros(n_rows, dtype=int) if groups is None else groups
    members = sparse.csr_array((np.ones(n_rows), (groups, np.arange(n_rows))))
    room = sparse.kron(members, sparse.eye(n_actions))
    once = sparse.kron(sparse.eye(n_rows), np.ones(n_actions))
    return linprog(expected.ravel(), room, capacity.ravel(), once, np.ones(n_rows)).fun


def limits():
    print_header("100,000 rows", "ours, ms", "linprog, s", "ratio (target 20)", "gap to optimum")
    for name, settings in LIMITS.items():
        problem, found = limited_problem(100_000, *settings), {}
        ours = best_times({0: lambda p=problem, f=found: f.update(ours=cheapest_assignment(*p))})[0]
        peer = best_times({0: lambda p=problem, f=found: f.update(best=linear_program(*p))}, 1)[0]
        total = np.take_along_axis(problem[0], found["ours"][0][:, None], axis=1).sum()
        gap = f"{total / found['best'] - 1:.0e}"
        print_row(name, f"{ours * 1e3:.1f}", f"{peer:.1f}", f"{peer / ours:,.0f}", gap)
    sizes = (100_000, 1_000_000, 10_000_000)
    print_header("ns a row (target: about level)", *(f"{size:,} rows" for size in sizes))
    for name, settings in LIMITS.items():
        problems = (limited_problem(size, *settings) for size in sizes)
        times = [best_times({0: lambda p=p: cheapest_assignment(*p)}, 2)[0] for p in problems]
        print_row(name, *(f"{t / size * 1e9:.0f}" for t, size in zip(times, sizes, strict=True)))


def payments(n_rows, n_noise, seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n_rows, n_noise))).add_prefix("noise_")
    X["score"], X["age"] = rng.normal(size=n_rows), rng.exponential(3, n_rows)
    X["channel"] = rng.choice(["shop", "web", "phone"], n_rows, p=[0.6, 0.3, 0.1])
    X["amount"] = rng.lognormal(4, 1.2, n_rows).round(2)
    log_odds = -3 + 1.5 * X["score"] + (X["channel"] == "web") * (1 + 1.5 * (X["age"] < 2))
    return X, np.where(rng.logistic(log_odds - 0.3 * np.log1p(X["age"])) > 0, "fraud", "legit")


def reasons():
    print_header(
        "training rows",
        "columns",
        "first reason is a cause (target 95%)",
        "time against plain deciding (target 10 at most)",
    )
    for n_rows, n_noise in [(2_000, 4), (2_000, 26), (10_000, 4), (10_000, 26)]:
        model = lc.Decider(COSTS, n_jobs=1).fit(*payments(n_rows, n_noise, seed=0))
        X, _ = payments(5_000, n_noise, seed=1)
        calls = {r: lambda m=model, X=X, r=r: m.decide(X, reasons=r) for r in (False, True)}
        times, right = best_times(calls, 2), calls[True]()["reason_1"].isin(CAUSES).mean()
        print_row(f"{n_rows:,}", X.shape[1], f"{right:.1%}", f"{times[True] / times[False]:.1f}")


def drift():
    """Each batch meets its own model, so that the rates count the training rows' luck too."""
    units = {"unshifted (target 1% at most)": 1, "x 100": 100, "x 0.01": 0.01, "x 2.2": 2.2}
    print_header("alarms in 300 batches of", *units)
    alarms = {size: np.zeros(len(units)) for size in (10, 100, 1_000)}
    for seed in range(300):
        model = lc.Decider(COSTS, lc.learners.NaiveBayes(), calibration="none")
        model.fit(*payments(2_000, 6, seed))
        for size, counts in alarms.items():
            X, _ = payments(size, 6, seed + 1_000)
            for position, factor in enumerate(units.values()):
                with warnings.catch_warnings(record=True, action="always") as notices:
                    model.decisions(X.assign(amount=X["amount"] * factor))
                counts[position] += any("moved far" in str(notice.message) for notice in notices)
    for size, counts in alarms.items():
        print_row(f"{size:,} rows", *(f"{count / 300:.1%}" for count in counts))


def donations():
    """KDD Cup 1998: all 4,843 donors of 95,412 addresses, and as many others."""
    table = public_frame("costs/kdd98_sample")
    costs = lc.Costs(do={"skip": 0, "mail": {0: 0.68, 1: "0.68 - cost_fn"}})
    model = lc.Decider(costs, ignore="cost_*", realised="cost_fn", base_rates={1: 4_843 / 95_412})
    print_header("USD earned per address, 40% held out", "ours", "mailing everyone", "mailed")
    for seed in range(5):
        held_out = np.random.default_rng(seed).random(len(table)) < 0.4
        new = table[held_out]
        weights = model.fit(table[~held_out], "y").case_weights(new["y"])
        everyone = np.average(new["cost_fn"] - 0.68, weights=weights)
        mailed = np.average(model.predict(new) == "mail", weights=weights)
        earned = model.score(new, "y")
        print_row(f"split {seed}", f"{earned:.3f}", f"{everyone:.3f}", f"{mailed:.0%}")


class GivenLikelihoods(BaseHMM):
    """hmmlearn with its emissions already worked out, as ours are."""

    def _compute_likelihood(self, X):
        return X

    def _compute_log_likelihood(self, X):
        return np.log(X)


def sequences():
    print_header(
        "1,000,000 rows", "Viterbi, ratio to hmmlearn (target 1)", "marginals, ratio (target 1)"
    )
    rng = np.random.default_rng(0)
    for n_states, length, one_way in [(2, 10**6, 0), (5, 10**6, 0), (5, 100, 0), (5, 10**6, 1)]:
        likelihoods, starts = rng.random((10**6, n_states)), np.arange(0, 10**6 + 1, length)
        steps = rng.random((n_states, n_states))
        steps = np.triu(steps) if one_way else steps
        chain = np.full(n_states, 1 / n_states), steps / steps.sum(axis=1, keepdims=True)
        # Rescaling is hmmlearn's faster way, and is not safe where steps are impossible.
        peer = GivenLikelihoods(n_states, implementation="log" if one_way else "scaling")
        peer.startprob_, peer.transmat_ = chain
        ours, theirs = (likelihoods, starts, *chain), (likelihoods, np.diff(starts))
        ratios = [
            speed_ratio(lambda a=ours: viterbi_path(*a), lambda a=theirs, p=peer: p.predict(*a)),
            speed_ratio(
                lambda a=ours: state_probabilities(*a),
                lambda a=theirs, p=peer: p.predict_proba(*a),
            ),
        ]
        name = f"{n_states} states, sequences of {length:,}" + ", no way back" * one_way
        print_row(name, *(f"{ratio:.1f}" for ratio in ratios))


def speed_ratio(ours, theirs):
    np.testing.assert_allclose(ours(), theirs(), atol=1e-5)
    times = best_times({"ours": ours, "theirs": theirs}, 2)
    return times["theirs"] / times["ours"]


if __name__ == "__main__":
    warnings.simplefilter("ignore", lc.Notice)
    run_parts(limits, reasons, drift, donations, sequences)
