"""Usage, from the benchmarks folder: python -m cheapest [SUITE...] [--method NAME]...

Predictions are kept in --results, so a run resumes, and a peer with clashing dependencies can be
run from its own environment with --method and --no-tables.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from cheapest.methods import METHODS, ON_PUBLISHED_COSTS_ONLY
from cheapest.running import run
from cheapest.suites import SUITES
from cheapest.tables import print_suite, ratios_on

REPEATS = {"published": 5, "uci": 2, "generated": 2}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("suites", nargs="*", metavar="SUITE", help=", ".join(SUITES))
parser.add_argument("--method", action="append", choices=list(METHODS))
parser.add_argument("--repeats", type=int)
parser.add_argument("--results", type=Path, default=Path("build/cheapest"))
parser.add_argument("--no-tables", action="store_true")
parser.add_argument("--chart", type=Path, help="an SVG file for every table's ratios")
options = parser.parse_args()

if "Decider" in (options.method or METHODS):  # The one-off compile is no part of a fit.
    METHODS["Decider"](pd.DataFrame({"x": np.arange(99.0) % 7}), np.arange(99) % 2, None)
found = {}
for suite in options.suites or SUITES:
    tasks, repeats = SUITES[suite](), options.repeats or REPEATS[suite]
    methods = [m for m in METHODS if suite == "published" or m not in ON_PUBLISHED_COSTS_ONLY]
    for repeat in range(repeats):
        for task in tasks:
            for method in (m for m in methods if m in (options.method or METHODS)):
                run(options.results, task, method, repeat)
    if not options.no_tables:
        print(f"\n### {suite}")
        found[suite] = {t.name: ratios_on(options.results, t, methods[1:], repeats) for t in tasks}
        print_suite(found[suite], tasks, methods[1:], by_table=suite == "published")
if options.chart:
    from cheapest.chart import draw

    draw(found, options.chart)
