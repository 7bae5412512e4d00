"""Costs, gains, ranked lists and segments, against counts made by hand."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import mllab
from mllab.core.blocks import Button, Caveat, Grid
from mllab.core.errors import InputError
from mllab.views.state import ViewState
from mllab.views.view import sections


@pytest.fixture(scope="module")
def churn():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"customer_id": [f"C{n:04}x" for n in range(900)], "bill": random.normal(size=900)})
    frame["contract"] = random.choice(["monthly", "two years"], 900)
    odds = np.exp(frame["bill"] - 3.5 * (frame["contract"] == "two years"))
    frame["left"] = np.where(random.random(900) < odds / (1 + odds), "yes", "no")
    frame.loc[880:, "left"] = None
    models = ["baseline", "logistic", "decision_tree"]
    return mllab.compare_classifiers(frame, "left", models=models, split="shuffled")


def blocks_of(results, id, state):
    return sections(results.viewed(state), lambda view: view.id == id)[0].blocks


def cost_at(held, threshold, wasted, missed):
    called, left = held["probability of yes"] >= threshold, held["actual"] == "yes"
    return wasted * (called & ~left).sum() + missed * (~called & left).sum()


@pytest.mark.parametrize("model", ["baseline", "logistic", "decision_tree"])
@pytest.mark.parametrize("prices", [(20, 100), (1, 1), (1000, 1), (0, 1), (1, 0)])
def test_no_threshold_costs_less(churn, model, prices):
    held, threshold = churn.held_out(model), churn.cheapest_threshold(*prices, model)
    least = min(cost_at(held, other, *prices) for other in [*held["probability of yes"].unique()[:150], 0, 1])
    table = churn.costs(*prices, model)["cost"]
    assert table["cheapest"] == cost_at(held, threshold, *prices) <= least and 0 <= threshold <= 1
    assert table["usual"] == cost_at(held, 0.5, *prices)


def test_the_saving_to_expect_is_chosen_on_other_folds(churn):
    held, total = churn.held_out("logistic"), 0
    for _, fold in held.groupby("fold"):
        rest = held.drop(fold.index).sort_values("probability of yes")
        gain = np.where(rest["actual"] == "yes", 101, -20).cumsum()  # of calling one row fewer
        total += cost_at(fold, rest["probability of yes"].iloc[gain.argmin() :][:2].mean(), 20, 101)
    cost = churn.costs(20, 101, "logistic")["cost"]
    assert cost["cross_fitted"] == pytest.approx(total, abs=101) and cost["cross_fitted"] > cost["cheapest"]


@pytest.mark.parametrize("prices", [(-1, 5), (0, 0), (np.nan, 1), ("20", 1), (np.inf, 1)])
def test_bad_costs_are_refused(churn, prices):
    with pytest.raises(InputError, match="Each cost"):
        churn.cheapest_threshold(*prices)


def test_the_button_sets_the_threshold_for_predictions_and_the_list(churn):
    state = ViewState(
        values={"costs.false_positive": 20, "costs.false_negative": 100, "shortlist.rows": "known"}
    )
    [button] = [block for block in blocks_of(churn, "costs", state) if isinstance(block, Button)]
    button.press(SimpleNamespace(state=state))
    held = churn.viewed(state).held_out()
    called, left = held["predicted"] == "yes", held["actual"] == "yes"
    assert (
        20 * (called & ~left).sum() + 100 * (~called & left).sum()
        == churn.costs(20, 100).at["cheapest", "cost"]
    )
    [grid] = [block for block in blocks_of(churn, "shortlist", state) if isinstance(block, Grid)]
    assert set(grid.frame["row"]) == set(held["row"][called])
    assert not [block for block in blocks_of(churn, "costs", state) if isinstance(block, Button)]


def test_gains_count_the_likeliest_rows(churn):
    left = churn.held_out("logistic").sort_values("probability of yes")["actual"] == "yes"
    tenth = churn.gains("logistic").loc[10]
    assert tenth["gain"] == left.tail(88).sum() / left.sum()
    assert tenth["lift"] == pytest.approx(left.tail(88).mean() / left.mean())
    assert churn.gains("baseline")["lift"].between(0.9, 1.1).all()  # ties are not taken in the file's order


def test_the_list_ranks_held_out_new_and_unlabelled_rows(churn):
    top, frame = churn.shortlist(count=5), churn.table.frame
    assert list(top)[:5] == ["rank", "row", "customer_id", "probability of yes", "left"]
    assert list(top["row"]) == list(churn.held_out().nlargest(5, "probability of yes")["row"])
    new = frame.tail(20).drop(columns="left")
    likeliest = new["customer_id"][churn.predict_proba(new)["yes"].sort_values(ascending=False).index]
    assert list(churn.shortlist(new)["customer_id"]) == list(likeliest)
    [grid] = [block for block in blocks_of(churn, "shortlist", ViewState()) if isinstance(block, Grid)]
    assert list(grid.frame["customer_id"]) == list(likeliest) and grid.frame["row"].min() == 881


def test_a_segment_that_looks_best_is_shown_to_find_nobody(churn):
    held = churn.held_out("logistic")[churn.table.frame["contract"].head(880) == "two years"]
    scores = churn.segment_scores("contract", "logistic")
    assert scores["share_wrong"].idxmin() == "two years"
    leavers = (held["actual"] == "yes").sum()
    assert list(scores.loc["two years", ["rows", "positive", "found"]]) == [len(held), leavers, 0]
    blocks = blocks_of(churn, "mistakes", ViewState(model="logistic", values={"mistakes.by": "contract"}))
    assert isinstance(blocks[0], Caveat) and f"finds 0 of the {leavers}" in blocks[0].text


def test_telco_calls_cost_far_less_at_the_cheapest_threshold(shared):
    file = shared / "real/Telco-Customer-Churn.csv"
    results = mllab.compare_classifiers(file, "Churn", models=[("logistic", {"C": 1})], split="shuffled")
    cost = results.costs(false_positive=20, false_negative=100)["cost"]
    assert list(cost[["cheapest", "usual"]]) == pytest.approx([59_000, 96_000], rel=0.04)
    assert list(results.segment_scores("Contract").loc["Two year", ["positive", "found"]]) == [48, 0]


def test_another_ranking_keeps_the_positive_class(churn):
    assert (churn.positive, churn.ranked(positive="no").ranked("f1").positive) == ("yes", "no")


@pytest.mark.parametrize(
    "ask",
    [
        lambda results: results.worst_rows(count=-1),
        lambda results: results.similar_rows(0, count="3"),
        lambda results: results.shortlist(count=2.5),
        lambda results: results.rules(depth="2"),
        lambda results: results.at_threshold(50),
        lambda results: results.pipeline(threshold="half"),
        lambda results: results.name(["logistic"]),
    ],
)
def test_arguments_that_mean_nothing_are_refused(churn, ask):
    with pytest.raises(InputError):
        ask(churn)
