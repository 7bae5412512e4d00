"""Steps in results, saved models, scripts, shares, links and workspaces."""

import json

import numpy as np
import pytest

import mllab
from mllab.cli import main
from mllab.sharing.links import SampleStudy, read_link, write_link
from mllab.sharing.packing import pack_share, reopen, sample_study, stored_table
from mllab.steps import described, keeping
from mllab.tasks.registry import task_named
from mllab.views.supervised.leave_out import leave_out_mistakes
from mllab.workspace.differences import differences
from mllab.workspace.file import add_saved, dump
from mllab.workspace.page import Page
from mllab.workspace.values import Dataset, Workspace

STEPS = [
    {"step": "merge", "column": "state", "levels": ["poor", "fair"], "into": "bad"},
    {"step": "order", "column": "state", "levels": ["bad", "good", "mint"], "name": "grade"},
    {"step": "leave_out", "column": "state", "test": "one_of", "value": ["mint"]},
    {"step": "log", "column": "area", "name": "size"},
    {"step": "product", "columns": ["size", "grade"], "name": "worth"},
]
CHOICES = {"features": ["worth", "rooms"], "models": ["linear"], "split": "shuffled"}


@pytest.fixture(scope="module")
def results(table):
    return mllab.compare_regressors(mllab.read_table(table, steps=STEPS), "price", **CHOICES)


def test_a_saved_model_replays_steps_and_drops_no_row(results, houses, tmp_path):
    results.save(tmp_path / "model")
    model = mllab.load(tmp_path / "model")
    assert sorted(model.inputs) == ["area", "rooms", "state"]
    worth = np.log(houses["area"]) * houses["state"].map({"poor": 1, "fair": 1, "good": 2, "mint": 3})
    by_hand = results.estimator().predict(houses.assign(worth=worth))
    np.testing.assert_allclose(model.predict(houses[model.inputs]), by_hand)
    np.testing.assert_allclose(model.pipeline().predict(houses), by_hand)
    np.testing.assert_allclose(mllab.refit(tmp_path / "model", houses).predict(houses), by_hand)
    with pytest.raises(mllab.InputError, match="no column “area”"):
        model.predict(houses[["rooms", "state"]])


def test_the_script_and_the_command_take_the_steps(results, table, tmp_path, monkeypatch, capsys):
    (data := tmp_path / "houses.csv").write_bytes(table.source)
    monkeypatch.setattr("sys.argv", ["script", str(data)])
    exec(results.script(), ran := {})
    assert ran["results"].leaderboard["rmse"].tolist() == results.leaderboard["rmse"].tolist()
    (steps := tmp_path / "steps.json").write_text(json.dumps(STEPS))
    capsys.readouterr()
    main(["inspect", str(data), "--steps", str(steps), "--target", "size", "--json"])
    about = json.loads(capsys.readouterr().out)
    assert (about["rows"], len(about["columns"])) == (len(results.table.frame), 9)
    assert about["related"][0]["column"] == "price"  # and not area, from which size is made


def test_a_share_keeps_the_steps_and_none_of_the_rows_left_out(results):
    table = stored_table(files := pack_share(results, with_data=True))
    assert table.frame.equals(results.table.frame) and len(table.base.frame) == len(table.frame)
    assert reopen(files, table).answer == results.answer
    assert table.notes[0] == results.table.notes[0] and table.notes[0].kind == "caveat"
    assert list(map(described, table.steps)) == list(map(described, results.table.steps))
    dataset = Dataset(table)
    with pytest.raises(mllab.InputError, match="Step 5 builds on this one"):
        dataset.undo_step(3)
    dataset.undo_step(4)
    dataset.read_again({"kinds": {"rooms": "category"}})
    assert list(dataset.table.kinds)[-2:] == ["grade", "size"] and dataset.table.kinds["rooms"] == "category"


def test_a_link_holds_the_steps():
    reading = {"steps": [{"step": "keep", "column": "species", "test": "one_of", "value": ["Gentoo"]}]}
    choices, view = {"models": [{"id": "linear", "model": "linear"}]}, Dataset(None).state.public()
    table, _ = sample_study(
        read_link(write_link(SampleStudy("regression", "penguins", reading, choices, view)))
    )
    assert len(table.frame) == 124


def test_mistakes_left_out_are_owned_up_to_and_survive_saving(table):
    workspace = Workspace()
    page = Page(workspace, workspace.open(table), task_named("regression"))
    page.form.fill({"models": ["linear"], "split": "shuffled"}, page.task, table)
    page.compare()
    before = page.run.comparison.wait()
    worst = before.worst_rows(count=2)["row"].tolist()
    next(leave_out_mistakes(before, worst)).press(page)
    after = page.run.comparison.wait()
    assert after.held_out()["row"].tolist() == [row for row in range(1, 121) if row not in worst]
    assert "Steps left out 2 of the 120 rows, for being predicted badly" in repr(after)
    _, changes, _, verdict, _ = differences(*page.dataset.runs)
    assert changes.items[0] == "Step added: Leave out 2 rows for being predicted badly."
    assert "On the 118 held-out rows that they share" in verdict.text
    add_saved(opened := Workspace(), dump(workspace))
    assert [len(run.comparison.table.frame) for run in opened.current.runs] == [120, 118]
    opened.current.undo_step(0)
    assert opened.current.table.frame.equals(table.frame) and opened.current.table.source == table.source


def test_whatever_is_made_from_the_target_is_a_leak(table):
    steps = [
        {"step": "ratio", "columns": ["price", "area"], "name": "rate"},
        {"step": "bins", "column": "rate", "count": 2, "name": "dear"},
        keeping(table, "cluster", range(120), ["a", "b"] * 60, ["rooms", "price"]),
        {"step": "log", "column": "price", "name": "log price"},
        {"step": "log", "column": "rooms", "name": "harmless"},
        {"step": "keep", "column": "dear", "test": "contains", "value": "under"},
    ]
    made, task = mllab.read_table(table, steps=steps), task_named("regression")
    usual = ("area", "rooms", "state", "listed", "sold", "harmless")
    assert (task.design(made).target, task.design(made).features) == ("price", usual)
    assert task.design(made, target="log price").features == usual
    problem = task.problem(made, task.design(made, features=["rooms", "dear", "cluster"], split="shuffled"))
    assert [leak.columns for leak in problem.leaks] == [("dear",), ("cluster",)]
    assert any("left out by the value of “price”" in note for note in problem.notes)
