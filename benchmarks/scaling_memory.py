"""Peak memory on large files, and the cost of a fit in shards. Nothing here is timed.

Usage: python scaling_memory.py FOLDER [decide] [fit] [cost]. It takes about 10 minutes.
"""

import sys
import warnings

import large_files as files
import polars as pl
from harness import print_header, print_row
from large_files import command, run, script

import leastcost as lc
from leastcost.errors import Notice

# LightGBM reaches its peak within a few rounds, and more could only raise it.
PANDAS_LIGHTGBM = """
import sys, lightgbm, pandas as pd
X = pd.read_csv(sys.argv[1], dtype=sys.argv[2])
y = X.pop("fraud")
lightgbm.LGBMClassifier(n_estimators=5, verbose=-1).fit(X, y)
"""
LIGHTGBM_ALONE = """
import sys, lightgbm
loading = {"header": True, "label_column": "name:fraud", "two_round": sys.argv[2] == "two_round"}
rows = lightgbm.Dataset(sys.argv[1], params=loading)
lightgbm.train({"objective": "binary", "verbose": -1}, rows, 5)
"""


def megabytes(arguments):
    return round(run(arguments)[1])


def decide():
    model, output = files.deciding_model(), files.folder() / "decided.parquet"
    print_header(
        "`decide`, 20 columns of CSV", "2 million rows, MB", "20 million, MB", "Ratio", "Target"
    )
    for what, options, target in [
        ("to CSV", ["-o", output.with_suffix(".csv")], "under 1 GB and 1.2"),
        ("to Parquet", ["-o", output], "under 1 GB and 1.2"),
        (
            "with a limit for each shop",
            ["-o", output, "--limit", "review=1%", "--per", "shop"],
            "under 2 GB",
        ),
    ]:
        few, many = (
            megabytes(command("decide", model, files.new_cases(n), *options)) for n in (2, 20)
        )
        print_row(what, few, many, f"{many / few:.2f}", target)
        options[1].unlink()


def fit():
    data, model = files.history(10), files.folder() / "fitted.model"
    ours = megabytes(files.fit_command(data, model))
    print_header("Fitting 10 million rows x 30 of CSV", "MB", "leastcost's share (target 0.5)")
    print_row("leastcost fit", ours, "")
    for name, peer in {
        "pandas and LightGBM": script(PANDAS_LIGHTGBM, data, "float64"),
        "pandas in float32 and LightGBM": script(PANDAS_LIGHTGBM, data, "float32"),
        "LightGBM's own loader": script(LIGHTGBM_ALONE, data, "default"),
        "LightGBM's own loader with `two_round`": script(LIGHTGBM_ALONE, data, "two_round"),
    }.items():
        theirs = megabytes(peer)
        print_row(name, theirs, f"{ours / theirs:.2f}")
    print_header("`evaluate`", "1 million rows, MB", "10 million, MB")
    print_row(
        "30 columns of CSV",
        *(megabytes(command("evaluate", model, files.history(n))) for n in (1, 10)),
    )


def cost():
    costs, path = lc.Costs.read(files.folder() / "costs.csv"), files.folder() / "sorted.parquet"
    past, new = (
        pl.concat(files.payments(10**6, 12, seed, with_text=True) for seed in seeds).drop("payment")
        for seeds in ([11, 12, 13], [14, 15])
    )

    def held_out(data, **options):
        model = lc.workflows.fit(data, target="fraud", costs=costs, **options).model
        return -model.score(new, "fraud")

    whole = held_out(past)
    print_header("Fitted on 3 million rows", "Cost on 2 million others", "Ratio (target 1.01)")
    print_row("in memory", f"{whole:.4f}", "")
    with files.cluster(2) as client:
        for name, rows in {"as generated": past, "sorted by outcome": past.sort("fraud")}.items():
            rows.write_parquet(path)
            shared = held_out(path, scheduler=client)
            print_row(f"on two workers, {name}", f"{shared:.4f}", f"{shared / whole:.4f}")
    path.unlink()


if __name__ == "__main__":
    warnings.simplefilter("ignore", Notice)
    for part in (decide, fit, cost):
        if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
            part()
