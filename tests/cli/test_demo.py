from pathlib import Path

import polars as pl
import pytest


def test_the_demo_shows_a_saving_on_both_problems(leastcost):
    text = leastcost("demo").out
    assert text.count("This model is cheaper than") == 2
    assert "generated data" in text
    assert "illustrative costs" in text
    page = Path("leastcost-demo.html").read_text(encoding="utf-8")
    assert "Adopt the model" in page
    assert "generated data" in page


def test_its_files_never_replace_the_users_own(leastcost):
    written = leastcost("demo --files here --json").json["files"]
    leastcost("demo --files here")
    Path(written[-1]).write_text("mine")
    assert "not the demo's" in leastcost("demo --files here", status=2).err
    assert Path(written[-1]).read_text() == "mine"


def test_the_main_job_on_a_real_export(leastcost, data_folder):
    header, *rows = (data_folder / "formats/csv/telco_blank_numbers.csv").read_text().splitlines()
    Path("past.csv").write_text("\n".join([header, *rows[:3000]]))
    Path("new.csv").write_text("\n".join([header, *rows[3000:]]))
    costs = data_folder / "costs/telco.costs.csv"
    fitted = leastcost(f"fit past.csv --target Churn --costs {costs} -o m.model --json").json
    assert fitted["left_out"] == {"customerID": "an identifier"}
    leastcost("decide m.model new.csv -o out.csv")
    judged = leastcost("evaluate m.model new.csv --json").json

    both = pl.read_csv("out.csv").join(pl.read_csv("new.csv"), on="customerID")
    months = pl.when(decision="nothing", Churn="Yes").then(12).when(decision="offer", Churn="No")
    spent = both.select(months.then(2).otherwise(0) * pl.col("MonthlyCharges")).to_series()
    assert judged["cost"] == pytest.approx(spent.mean())
    assert (judged["baseline"], judged["verdict"]) == ("offer", "cheaper")
