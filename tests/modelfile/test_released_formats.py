"""A model that any release saved still opens, and decides as it did.

Each format version has a folder with a model of every method, fitted on generated rows. Run this
file as a script to write the folder of a new version; never rewrite a released one.
"""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import leastcost as lc
from leastcost.modelfile.migrations import format_version
from leastcost.workflows.methods import METHODS, build_model

FIXTURES = Path(__file__).parent / "released"
OVER_ANY_LEARNER = {"costing", "resampled", "threshold", "weighted"}
SMALL = {"n_estimators": 3, "n_folds": 2, "hidden": 4}


def answers(model, rows):
    """What a model says of the rows, as plain lists by column."""
    if isinstance(model, lc.policies.Policy):
        return model.decide(rows).to_dict(as_series=False)
    return {"prediction": model.predict(rows).tolist()}


@pytest.mark.parametrize(
    "path", sorted(FIXTURES.glob("*/*.model")), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_a_released_model_answers_as_it_did(path):
    expected = json.loads((path.parent / "answers.json").read_text())[path.stem]
    found = answers(lc.load(path), pl.read_csv(path.parent / "rows.csv", try_parse_dates=True))
    for name, column in expected.items():
        is_text = isinstance(column[0], str)
        assert found[name] == (column if is_text else pytest.approx(column, rel=1e-5, abs=1e-7))


def test_every_format_version_has_fixtures():
    for version in range(1, format_version() + 1):
        assert (FIXTURES / f"format-{version}" / "auto.model").exists()


def generated_rows(n_rows):
    rng = np.random.default_rng(0)
    amount, plan = rng.lognormal(4, 1, n_rows).round(2), rng.choice(["basic", "gold"], n_rows)
    risk = np.log(amount) - 4 + 2 * (plan == "gold") + rng.normal(size=n_rows)
    return pl.DataFrame(
        {
            "case": [f"c{row}" for row in range(n_rows)],
            "amount": amount,
            "age": pl.Series(rng.integers(18, 80, n_rows)).scatter(range(0, n_rows, 7), None),
            "plan": plan,
            "shop": rng.choice([f"shop {number}" for number in range(12)], n_rows),
            "opened": np.datetime64("2026-01-01") + rng.integers(400, size=n_rows),
            "outcome": np.where(risk > 1.5, "bad", "good"),
        }
    )


def fitted_models(rows):
    per_row = lc.Costs(
        do={"accept": {"good": 0, "bad": "amount"}, "refuse": {"good": 20, "bad": 0}}, unit="EUR"
    )
    fixed = lc.Costs.binary(positive="bad", negative="good", fp=1, fn=3)
    for name, method in METHODS.items():
        columns = ["plan", "shop"] if name == "id3" else rows.columns[:-1]
        costs = per_row if name in ("auto", "boosting", "cost-boosting") else fixed
        written = f"{name}:estimator=naive-bayes" if name in OVER_ANY_LEARNER else name
        yield name, shrunk(build_model(written, costs)).fit(rows[columns], rows["outcome"])
        if method.for_numbers:
            model = shrunk(build_model(name, None, numeric=True))
            yield f"{name}-numeric", model.fit(rows["age", "plan"], rows["amount"])


def shrunk(model):
    names = {name: name.rpartition("__")[2] for name in model.get_params()}
    return model.set_params(**{name: SMALL[own] for name, own in names.items() if own in SMALL})


if __name__ == "__main__":
    folder, table = FIXTURES / f"format-{format_version()}", generated_rows(130)
    folder.mkdir(parents=True)
    table[120:].write_csv(folder / "rows.csv")
    recorded = {}
    for stem, fitted in fitted_models(table[:120]):
        fitted.save(folder / f"{stem}.model")
        recorded[stem] = answers(fitted, table[120:])
    (folder / "answers.json").write_text(json.dumps(recorded))
