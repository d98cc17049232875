"""Nearest neighbours on one thread: against Weka's IBk on mixed columns, and against
scikit-learn on numeric ones. Each time is a fit on two thirds of a table plus its queries."""

from pathlib import Path

import numpy as np
from harness import best_times, print_header, print_row, public_table
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from threadpoolctl import threadpool_limits
from weka_peer import weka_seconds

from leastcost.learners import NearestNeighbors
from leastcost.tables.schema import Schema
from leastcost.tables.table import Table

K = 5
# Weka takes several seconds for each thousand queries on adult.
MOST_WEKA_QUERIES = 1_000
MOST_QUERIES = 20_000


def split(path, most_queries):
    table = public_table(path)
    is_query = np.arange(len(table)) % 3 == 2
    train, queries = table.filter(~is_query), table.filter(is_query)
    queries = queries.sample(min(len(queries), most_queries), seed=0)
    return train.drop("y"), train["y"].to_numpy(), queries.drop("y")


def ours(X, y, queries):
    return NearestNeighbors(K, n_jobs=1).fit(X, y).predict_proba(queries)


def scikit_learn(X, y, queries):
    return make_pipeline(MinMaxScaler(), KNeighborsClassifier(K)).fit(X, y).predict_proba(queries)


def described(path, X, queries):
    return Path(path).stem, f"{X.shape[0]:,} x {X.shape[1]}", f"{len(queries):,}"


def mixed(path):
    """Weka's clock starts with categories already coded, so the target is judged on coded rows."""
    X, y, queries = split(path, MOST_WEKA_QUERIES)
    features, codes = Schema.learn(Table(X)), np.unique(y, return_inverse=True)[1]
    coded = features, codes, features.schema.encode(Table(queries))
    times = best_times({"coded": lambda: ours(*coded), "text": lambda: ours(X, y, queries)}, 20)
    weka = sum(weka_seconds(f"lazy.IBk -K {K}", X, y, queries))
    ratios = (f"{weka / seconds:.1f}x" for seconds in times.values())
    print_row(*described(path, X, queries), f"{times['coded']:.4f}", f"{weka:.4f}", *ratios, "10x")


def numeric(path):
    X, y, queries = split(path, MOST_QUERIES)
    rows = X.to_numpy(), np.unique(y, return_inverse=True)[1], queries.to_numpy()
    mine, peer = best_times({0: lambda: ours(*rows), 1: lambda: scikit_learn(*rows)}, 5).values()
    print_row(
        *described(path, X, queries), f"{mine:.4f}", f"{peer:.4f}", f"{peer / mine:.1f}x", "1x"
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        columns = "Table", "Training rows", "Queries", "leastcost (s)"
        print_header(*columns, "scikit-learn (s)", "Speed-up", "Target")
        for name in ["diabetes", "segment", "spambase", "waveform", "letter"]:
            numeric(f"uci/{name}")
        numeric("large/skin")
        print_header(*columns, "Weka (s)", "Speed-up", "Counting our reading of text", "Target")
        for name in ["credit-g", "hypothyroid", "adult"]:
            mixed(f"uci/{name}")
