"""Quinlan's weather table, from "Induction of decision trees" (1986), and Weka's tables."""

import json

import numpy as np
import pandas as pd
import pytest

import leastcost as lc


def _spelled(letters, *words):
    by_initial = {word[0]: word for word in words}
    return [by_initial[letter] for letter in letters]


@pytest.fixture
def weather():
    X = pd.DataFrame(
        {
            "outlook": _spelled("ssorrrossrsoor", "sunny", "overcast", "rainy"),
            "temperature": _spelled("hhhmcccmcmmmhm", "hot", "mild", "cool"),
            "humidity": _spelled("hhhhnnnhnnnhnh", "high", "normal"),
            "windy": [letter == "t" for letter in "ftfffttfffttft"],
        }
    )
    return X, pd.Series(pd.Categorical(_spelled("nnyyynynyyyyyn", "yes", "no"), ["yes", "no"]))


@pytest.fixture
def numeric_weather(weather):
    X, y = weather
    temperature = [85, 80, 83, 70, 68, 65, 64, 72, 69, 75, 75, 72, 81, 71]
    humidity = [85, 90, 86, 96, 80, 70, 65, 95, 70, 80, 70, 90, 75, 91]
    return X.assign(temperature=temperature, humidity=humidity), y


@pytest.fixture(scope="session")
def weka_tables(data_folder):
    """For each table: its training rows, their labels, its test rows, and Weka's record."""
    folder, found = data_folder / "weka", {}
    for name, record in json.loads((folder / "weka.json").read_text())["datasets"].items():
        table = lc.read_table(folder / record["file"])
        X, y = table[:, :-1], table[:, -1]
        is_test = np.arange(len(y)) % 3 == 2
        if record["n_test"] == record["n"]:
            found[name] = X, y, X, record
        else:
            found[name] = X.filter(~is_test), y.filter(~is_test), X.filter(is_test), record
    return found
