"""Timing Weka warm, without its start-up. Needs a JDK and Debian's `weka` package, or WEKA_JAR."""

import os
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from leastcost.tables.schema import Schema
from leastcost.tables.table import Table
from leastcost.tables.targets import encode_classes

JAR = os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar")


class Seconds(NamedTuple):
    fit: float
    predict: float


def weka_seconds(command, X, y, queries=None):
    """Seconds for `command`, such as "trees.J48 -U", to fit on a table and to predict `queries`."""
    features = Schema.learn(Table.of(X))
    classes, codes = encode_classes(y)
    n_levels = [*features.n_levels, len(classes)]
    asked = features.columns[:, :0]
    if queries is not None:
        asked = features.schema.encode(Table.of(queries)).columns
    with tempfile.TemporaryDirectory() as folder:
        train, test = Path(folder, "train.arff"), Path(folder, "test.arff")
        _write_arff(train, np.vstack([features.columns, codes]), n_levels)
        _write_arff(test, np.vstack([asked, np.full(asked.shape[1], np.nan)]), n_levels)
        timer = Path(__file__).with_name("WekaTimer.java")
        arguments = [timer, train, test, *f"weka.classifiers.{command}".split()]
        printed = subprocess.check_output(["java", "-cp", JAR, *arguments], text=True)
    return Seconds(*map(float, printed.split()))


def _write_arff(path, columns, n_levels):
    """Write encoded columns, with each category named by its number."""
    kinds = ["{" + ",".join(map(str, range(n))) + "}" if n else "numeric" for n in n_levels]
    header = ["@relation table", *(f"@attribute a{i} {kind}" for i, kind in enumerate(kinds))]
    rows = (",".join(f"{value:.17g}" for value in row) for row in columns.T.tolist())
    path.write_text("\n".join([*header, "@data", *(row.replace("nan", "?") for row in rows)]))
