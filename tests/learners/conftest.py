"""Quinlan's weather table, from "Induction of decision trees" (1986), and its numeric form."""

import pandas as pd
import pytest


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
