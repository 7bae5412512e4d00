"""The Data page's figures against pandas and SciPy."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mllab
from mllab.analysis import relations
from mllab.analysis.columns import grouped, histogram
from mllab.analysis.finding import in_order, matching
from mllab.views.data.pair_charts import pair_chart


def test_each_column_is_described_as_pandas_would():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.lognormal(size=(202, 3)), columns=list("abc")).mask(rng.random((202, 3)) < 0.1)
    found, expected = mllab.describe(frame), frame.describe().T
    ours, theirs = ["mean", "std", "min", "q1", "median", "q3", "max"], expected.columns[1:]
    np.testing.assert_allclose(found[ours], expected[theirs])
    np.testing.assert_allclose(found["missing"], frame.isna().mean())
    reach = 1.5 * (expected["75%"] - expected["25%"])
    beyond = frame.lt(expected["25%"] - reach) | frame.gt(expected["75%"] + reach)
    assert found["outliers"].tolist() == beyond.sum().tolist()


def test_bars_and_groups_count_every_row_where_it_belongs():
    assert histogram(np.arange(11) / 10, 10)["rows"].tolist() == [1] * 11
    groups = grouped(pd.Series([0] * 90 + list(range(1, 11)) + [np.nan]), 4)
    assert groups.value_counts().to_dict() == {"0": 90, "1 to 10": 10, "(missing)": 1}
    groups = grouped(pd.Series(list("aaabbcd"), dtype="category"), 2)
    assert groups.value_counts().to_dict() == {"a": 3, "b": 2, "(others)": 2}


def test_strength_finds_curves_and_categories_but_not_noise():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(600, 200))).add_prefix("x")
    frame = frame.assign(
        shop=rng.choice(list("abc"), 600), many=rng.choice(40, 600).astype(str).astype(object) + "z"
    )
    frame = frame.assign(y=frame["x0"] ** 2 + (frame["shop"] == "a"))
    found = mllab.related(frame, "y")
    assert list(found.index[found["beyond_chance"]]) == ["x0", "shop"]
    explained = stats.kruskal(*(part for _, part in frame.groupby("shop")["y"])).statistic / 599
    assert found.at["shop", "strength"] ** 2 == pytest.approx(1 - (1 - explained) * 599 / 597)
    frame = frame.assign(y=np.where(frame["y"] > 1.5, "high", "low"))
    explained = stats.contingency.association(pd.crosstab(frame["shop"], frame["y"]).to_numpy()) ** 2
    assert mllab.related(frame, "y").at["shop", "strength"] ** 2 == pytest.approx(
        1 - (1 - explained) * 599 / 597
    )


@pytest.mark.parametrize("gaps", [0, 0.4])
def test_the_strongest_pairs_are_found_across_blocks(gaps, monkeypatch):
    monkeypatch.setattr(relations, "BLOCK", 7)
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.normal(size=(80, 4)) @ rng.normal(size=(4, 30))).add_prefix("x")
    frame = frame.mask(rng.random(frame.shape) < gaps)
    expected = np.sort(np.abs(frame.corr().to_numpy()[np.triu_indices(30, 1)]))[::-1][:10]
    found = relations.strongest_pairs(mllab.read_table(frame), count=10)
    np.testing.assert_allclose(found["correlation"].abs(), expected)


def test_churn_by_contract(shared):
    frame = pd.read_csv(path := shared / "real" / "Telco-Customer-Churn.csv")
    figures = pair_chart(mllab.read_table(path), "Churn", "Contract", "Yes")[1].set_index("group")
    assert figures["rate"].to_dict() == pytest.approx(
        frame["Churn"].eq("Yes").groupby(frame["Contract"]).mean().to_dict()
    )
    interval = stats.binomtest(48, 1695).proportion_ci(method="wilson")
    assert figures.loc["Two year", ["low", "high"]].tolist() == pytest.approx(list(interval))


def test_search_and_sort():
    file = "town,n,day\nÅre (N),1500,2024-03-01\n北京,15.5,2024-04-30\n北京,,2023-03-01\nA,150,2024-03-31\n"
    table = mllab.read_table(file.encode())
    for text, rows in {
        "åre (": [0],
        "京": [1, 2],
        "1,500": [0],
        "15,5": [1],
        "2024-03": [0, 3],
        ".*": [],
    }.items():
        assert matching(table, text, list(table.kinds)).tolist() == rows
    assert in_order(table.frame["n"], np.arange(4), descending=True).tolist() == [0, 3, 1, 2]
