"""One row's contributions, checked against Shapley values by their definition."""

import io
from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import mllab
from mllab.analysis import shapley
from mllab.cli import main
from mllab.core.blocks import Button, Download, Grid, Text
from mllab.core.errors import InputError
from mllab.views.state import Upload, ViewState
from mllab.views.supervised.predict_file import PREDICT_FILE
from mllab.views.supervised.predict_row import PREDICT_ROW
from tests.samples import mixed


def by_definition(predict, row, background):
    """The mean, over every order of the columns, of what each adds when its turn comes."""
    orders, found = list(permutations(background)), dict.fromkeys(background, 0.0)
    for order in orders:
        worth = [predict(background.assign(**row[list(order[:n])])).mean() for n in range(len(order) + 1)]
        for name, step in zip(order, np.diff(worth), strict=True):
            found[name] += step / len(orders)
    return found


@pytest.fixture(scope="module")
def houses():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"a": random.normal(size=60), "b": random.normal(size=60)})
    frame["town"] = random.choice(["north", "south", "east"], 60)
    frame["price"] = 10 + frame.a * frame.b * (frame.town == "east") + 2 * frame.a + frame.b**2
    frame.insert(0, "house_id", [f"H-{n:03}" for n in range(100, 160)])
    models = ["ridge", "decision_tree", "knn", "blend"]
    return frame, mllab.compare_regressors(frame, "price", models=models, split="shuffled")


@pytest.fixture(scope="module")
def wide():
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.normal(size=(1500, 40))).add_prefix("x")
    frame["y"] = frame.to_numpy() @ np.linspace(0, 2, 40) ** 3 + random.normal(size=1500)
    return frame, mllab.compare_regressors(frame, "y", models=["linear"], split="shuffled")


def drawn(view, results, state):
    seen = results.viewed(state)
    controls, chosen = view.resolve(seen, state)
    return {control.name: control for control in controls}, list(view.draw(seen, chosen))


@pytest.mark.parametrize("model", ["decision_tree", "blend"])
def test_a_small_table_gets_exact_shapley_values(houses, model):
    frame, results = houses
    features = frame[["a", "b", "town"]]
    why = results.explain(features.iloc[7].to_dict(), model)
    exact = by_definition(results.estimator(model).predict, features.iloc[7], features)
    assert why["contribution"].to_dict() == pytest.approx(exact) and why.attrs["exact"]
    assert why.attrs["base"] == pytest.approx(results.predict(features, model).mean())


def test_sampling_is_exact_for_pairs_and_close_for_triples():
    random = np.random.default_rng(2)
    background, row, players = random.normal(size=(200, 6)), random.normal(1, 1, 6), np.arange(6)
    for function, slack in (
        (lambda X: X[:, 0] * X[:, 1] + np.sin(X[:, 2]) * X[:, 5], 1e-12),
        (lambda X: X[:, :3].prod(axis=1) + X.max(axis=1), 0.05),
    ):
        exact = shapley.exact(function, row, background, players)
        assert shapley.sampled(function, row, background, players, 3) == pytest.approx(exact, abs=slack)


def test_a_wide_line_contributes_its_coefficient_times_the_distance_from_the_mean(wide):
    frame, results = wide
    slopes, X = results.coefficients()["coefficient"].iloc[1:], frame.drop(columns="y")
    why = results.explain(3)
    off = (why["contribution"] - slopes * (X.iloc[3] - X.mean())) / slopes  # in standard deviations
    assert off.abs().max() < 0.08 and not why.attrs["exact"]
    assert why.attrs["base"] + why["contribution"].sum() == pytest.approx(results.predict(X.iloc[[3]])[0])


def test_probabilities_add_up_with_gaps_dates_text_and_an_unseen_level():
    frame = mixed(80).drop(columns="price")
    results = mllab.compare_classifiers(frame, "grade", models=["logistic"])
    row = frame.iloc[0].to_dict() | {"colour": "mauve"}
    for label in ("high", "low"):
        why = results.explain(row, label=label)
        total = why.attrs["base"] + why["contribution"].sum()
        assert total == pytest.approx(results.predict_proba(row)[label].iloc[0])
        assert set(why.index) == set(results.features)


def test_a_row_is_found_by_its_id_or_index(houses):
    frame, results = houses
    for row in ("H-107", " h-107", 7, "8", frame.iloc[7], frame.iloc[[7]]):
        assert results.explain(row, "ridge").at["a", "value"] == frame.at[7, "a"]
    for row, said in (("nobody", "No row has"), (frame, "one row"), ({"a": 1}, "no column")):
        with pytest.raises(InputError, match=said):
            results.explain(row, "ridge")


def test_similar_rows_are_alike_where_it_matters(houses):
    frame, results = houses
    twin = results.similar_rows(frame.iloc[7].to_dict(), "ridge")
    assert twin["house_id"].iloc[0] == "H-107" and twin["similarity"].iloc[0] == 1
    others = results.similar_rows("H-107", "ridge")
    assert "H-107" not in list(others["house_id"]) and others["similarity"].is_monotonic_decreasing
    assert (others["a"] - frame.at[7, "a"]).abs().max() < frame["a"].std() / 2


def test_the_form_starts_with_what_matters_and_a_change_moves_the_prediction(wide):
    frame, results = wide
    state = ViewState()
    controls, _ = drawn(PREDICT_ROW, results, state)
    fields = [name for name in controls if name.startswith("cell.")]
    assert len(fields) == 7 and all(int(name.removeprefix("cell.x")) > 28 for name in fields)
    PREDICT_ROW.set(state, controls["row"], "4")
    PREDICT_ROW.set(state, controls["more"], ["x20"])
    controls, _ = drawn(PREDICT_ROW, results, state)
    assert controls["cell.x20"].default == frame.at[3, "x20"]
    PREDICT_ROW.set(state, controls["cell.x20"], frame.at[3, "x20"] + 10)
    controls, blocks = drawn(PREDICT_ROW, results, state)
    assert f"raised it by {10 * results.coefficients().at['x20', 'coefficient']:.1f}" in blocks[0].text
    assert any(isinstance(block, Button) for block in blocks) and not state.public()["values"]
    PREDICT_ROW.set(state, controls["row"], "5")
    assert "Changing" not in drawn(PREDICT_ROW, results, state)[1][0].text
    PREDICT_ROW.set(state, controls["row"], "nobody")
    assert [block.tone for block in drawn(PREDICT_ROW, results, state)[1] if isinstance(block, Text)] == [
        "info"
    ]


@pytest.mark.parametrize("id", ["house_id", "row"])
def test_predictions_come_first_and_alone(houses, id):
    frame, results = houses
    new = frame[["a", "b", "town", "house_id"][: 4 if id == "house_id" else 3]].head(4)
    state = ViewState(private={"predict_file.file": Upload("new.csv", new.to_csv(index=False).encode())})
    blocks = drawn(PREDICT_FILE, results, state)[1]
    brief = pd.read_csv(io.BytesIO([block for block in blocks if isinstance(block, Download)][1].make()))
    assert list(brief) == [id, "prediction"] and list(brief["prediction"]) == pytest.approx(
        results.predict(new)
    )
    assert list(next(block for block in blocks if isinstance(block, Grid)).frame)[:2] == list(brief)


def test_the_command_writes_just_id_and_prediction(houses, tmp_path, capsys):
    frame, results = houses
    results.save(tmp_path / "model", "ridge")
    frame.head(3).iloc[:, ::-1].to_csv(tmp_path / "new.csv", index=False)
    assert main(["predict", str(tmp_path / "model"), str(tmp_path / "new.csv"), "--id"]) == 0
    written = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert list(written) == ["house_id", "prediction"] and list(written["house_id"]) == list(
        frame["house_id"][:3]
    )


def test_a_column_that_a_step_made_follows_its_sources_and_rows_keep_their_numbers(houses):
    frame = houses[0].assign(price=lambda frame: 3 * frame.a * frame.b)
    steps = [
        {"step": "leave_out", "column": "town", "test": "one_of", "value": [frame.at[0, "town"]]},
        {"step": "product", "columns": ["a", "b"], "name": "ab"},
    ]
    table = mllab.read_table(frame, steps=steps)
    results = mllab.compare_regressors(table, "price", features=["ab"], models=["linear"], split="holdout")
    last = table.frame.index[-1]
    seen = results.view("predict_row", row=int(last) + 1, **{"cell.a": 0.5})
    assert seen.controls["cell.b"] == frame.at[last, "b"] and "cell.ab" not in seen.controls
    assert float(seen.blocks[0].text.split()[3].rstrip(".")) == pytest.approx(1.5 * frame.at[last, "b"], 1e-3)
