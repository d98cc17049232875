from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import leastcost as lc
from leastcost.learners import C45, CART, ID3, BaggedPETs, CARTRegressor, OneR, OptionTree
from leastcost.learners.trees.drawing import as_svg, as_text

COSTS = lc.Costs(do={"cancel": {"no": 0, "yes": 1}, "book": {"no": 5, "yes": 0}})


def texts(svg):
    return [node.text for node in ElementTree.fromstring(svg).findall(".//{*}text")]


def test_a_tree_as_text(numeric_weather):
    assert as_text(C45().fit(*numeric_weather)) == [
        "outlook = overcast: yes (4 rows; yes 100.0%)",
        "outlook = rainy",
        "|   windy = False: yes (3 rows; yes 100.0%)",
        "|   windy = True: no (2 rows; no 100.0%)",
        "outlook = sunny",
        "|   humidity <= 75: yes (2 rows; yes 100.0%)",
        "|   humidity > 75: no (3 rows; no 100.0%)",
    ]


@pytest.mark.parametrize("model", [ID3(max_depth=1), OneR()])
def test_a_leaf_names_its_cheapest_action_and_not_its_likeliest_class(weather, model):
    model.fit(*weather)
    assert as_text(model, COSTS)[1].startswith("outlook = rainy: do cancel (5 rows; yes ")
    assert {"outlook = rainy", "do cancel"} <= set(texts(as_svg(model, COSTS)))


def test_actions_follow_adjusted_probabilities(weather):
    lines = as_text(ID3().fit(*weather), COSTS, lambda p: p[:, ::-1])
    assert lines[0] == "outlook = overcast: do cancel (4 rows; no 100.0%)"


def test_with_a_formula_the_action_is_left_open(weather):
    costs = lc.Costs.binary(positive="no", negative="yes", fp=1, fn="fee")
    assert "depends on fee" in as_text(ID3().fit(*weather), costs)[0]


def test_sets_dates_means_options_and_a_lone_leaf(weather):
    assert as_text(CART(pruning="none").fit(*weather))[1] == "outlook in {rainy, sunny}"
    assert as_text(OptionTree().fit(*weather))[0] == "option 1 of 2"
    assert as_text(ID3(max_depth=0).fit(*weather)) == ["always: yes (14 rows; yes 64.3%, no 35.7%)"]
    days = pd.DataFrame({"sold": pd.date_range("2020-01-01", periods=20, freq="2D")})
    lines = as_text(CARTRegressor().fit(days, np.repeat([1.5, 7], 10)))
    assert lines == ["sold <= 2020-01-20: 1.5 (10 rows)", "sold > 2020-01-20: 7 (10 rows)"]


def test_labels_stay_text_in_the_picture():
    markup = '</text><script>"&'
    X = pd.DataFrame({"<b>": [markup, "bell\x07"]})
    svg = as_svg(ID3().fit(X, [markup, "{{ 7 * 7 }}"]))
    assert {f"<b> = {markup}", markup, "{{ 7 * 7 }}", "<b> = bell\ufffd"} <= set(texts(svg))
    assert not ElementTree.fromstring(svg).findall(".//{*}script")


def test_the_picture_of_a_large_tree_shows_its_top():
    rng = np.random.default_rng(0)
    model = CART(pruning="none").fit(rng.random((4000, 3)), rng.integers(2, size=4000))
    picture = ElementTree.fromstring(as_svg(model))
    assert 200 < len(picture.findall("{*}g")) <= 400 < model.get_n_nodes()
    assert "split further" in "".join(picture.itertext())


def test_an_ensemble_cannot_be_drawn(weather):
    with pytest.raises(lc.InputError, match="not one tree"):
        as_text(BaggedPETs(2).fit(*weather))
