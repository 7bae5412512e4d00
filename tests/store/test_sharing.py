import base64
import json
import shutil
import subprocess
import sys
import zlib
from dataclasses import replace
from functools import cache
from pathlib import Path

import pandas as pd
import pytest

import mllab
from mllab.api import links, sharing
from mllab.api.comparison import compare
from mllab.api.links import SampleStudy, read_link, write_link
from mllab.api.shown import OpenView, noting_charts, read_shown
from mllab.core.study import TASKS
from mllab.core.trial import Outcome
from mllab.engine import run
from mllab.engine.job import CANCELLED
from mllab.store import shares
from mllab.store.parts import from_parquet
from mllab.store.shares import Store
from mllab.tasks import folds
from tests.store.tables import STUDIES, houses, houses_csv

FIXTURES = Path(__file__).parent / "fixtures"
OTHER_STUDY = {"target": "price", "models": ["linear"]}
NO_VIEW = OpenView("Scores", {}, {})


@cache
def results_of(task):
    return compare(task, houses_csv(), **STUDIES[task])


def reopened(files):
    comparison = sharing.reopen(files, sharing.stored_table(files))
    return comparison and comparison.results()


def forbid_fitting(monkeypatch):
    run.clear_cache()
    monkeypatch.setattr(run, "executor", lambda: pytest.fail("something was fitted"))


@pytest.mark.parametrize("task", TASKS)
def test_a_share_with_data_comes_back_whole_with_no_fit(task, monkeypatch):
    results = results_of(task)
    files = sharing.pack(results, NO_VIEW, with_data=True)
    assert {Path(name).suffix for name in files} == {".json", ".parquet"}
    forbid_fitting(monkeypatch)
    back = reopened(files)
    pd.testing.assert_frame_equal(back.leaderboard, results.leaderboard)
    pd.testing.assert_frame_equal(back.table.frame, results.table.frame)
    assert (back.answer, back.notes) == (results.answer, results.notes)
    again = sharing.pack(back, NO_VIEW, with_data=True)
    for theirs, ours in zip(read_shown(again).tabs.values(), read_shown(files).tabs.values(), strict=True):
        assert [spec["datasets"] for spec in theirs] == [spec["datasets"] for spec in ours]


@pytest.mark.parametrize("task", TASKS)
def test_results_only_holds_no_cell_even_with_a_chart_of_rows_open(task):
    results = results_of(task)
    with noting_charts(results) as drawn:
        results.charts()
    files = sharing.pack(results, OpenView("Everything", {}, drawn), with_data=False)
    assert set(files) == {"shown.json", "leaderboard.parquet", "brief.parquet"}
    text = files["shown.json"].decode() + from_parquet(files["leaderboard.parquet"]).to_csv()
    assert any("SECRET" in note for note in results.notes) and "SECRET" not in text
    assert not [cell for cell in houses().select_dtypes("number").to_numpy().ravel() if str(cell) in text]
    seen = read_shown(files)
    assert seen.answer == results.answer and len(seen.tabs["Everything"]) == len(results.charts(rows=False))
    pd.testing.assert_frame_equal(seen.brief_leaderboard(), results.brief_leaderboard())


def test_a_suspected_leak_is_not_lost_in_results_only():
    leaky = houses().assign(double=lambda frame: 2 * frame["price"])
    results = compare("regression", leaky, target="price", models=["ridge"])
    assert "“double”" in read_shown(sharing.pack(results, NO_VIEW, with_data=False)).warnings[0]


def test_the_open_tab_comes_first_with_the_sharers_choices():
    results = results_of("classification")
    with noting_charts(results) as drawn:
        results.confusion_chart(results.finished[-1])
    tabs = read_shown(sharing.pack(results, OpenView("Confusion", {}, drawn), with_data=False)).tabs
    (title, (spec,)), *others = tabs.items()
    assert title == "Confusion" and results.labels[results.finished[-1]] in spec["title"]["subtitle"]
    assert sum(row["rows"] for row in spec["datasets"]["rows-0"]) == len(results.problem.y)
    assert "Scores" in dict(others)


def test_what_a_tab_worked_out_is_shared_too(monkeypatch):
    results = results_of("regression")
    trials = results.task.plan(results.problem, results.task.design(results.table, **OTHER_STUDY))[-1:]
    (values,) = results.compute(trials)
    files = sharing.pack(results, NO_VIEW, with_data=True)
    forbid_fitting(monkeypatch)
    assert reopened(files).compute(trials)[0]["test"].tolist() == values["test"].tolist()


def test_failed_and_cancelled_models_come_back_as_they_were(monkeypatch):
    whole = results_of("regression")
    broken = {"ridge": [Outcome("failed", "It broke.")] * 5, "decision_tree": [CANCELLED] * 5}
    results = type(whole)(whole.table, whole.study, whole.problem, {**whole.outcomes, **broken})
    forbid_fitting(monkeypatch)
    board = reopened(sharing.pack(results, NO_VIEW, with_data=True)).leaderboard
    assert board["status"].to_dict() == {"ridge": "failed", "decision_tree": "cancelled", "blend": "skipped"}
    assert board.at["ridge", "reason"] == "It broke."


def test_a_recipient_adds_a_model_and_only_that_is_fitted():
    results = results_of("regression")
    back = reopened(sharing.pack(results, NO_VIEW, with_data=True))
    run.clear_cache()
    board = back.revise(models=["ridge", "linear"]).leaderboard
    assert board.at["ridge", "seconds"] == results.leaderboard.at["ridge", "seconds"]
    assert board.at["linear", "status"] == "ok"


@pytest.mark.parametrize("change", ["catalogue", "folds", "outcomes"])
def test_after_a_change_in_mllab_a_share_falls_back_on_what_was_shown(change, monkeypatch):
    results = results_of("regression")
    files = sharing.pack(results, NO_VIEW, with_data=True)
    if change == "catalogue":
        rest = {id: model for id, model in results.task.models.items() if id != "ridge"}
        monkeypatch.setattr(type(results.task), "models", rest)
    elif change == "folds":
        make = folds.make_folds
        monkeypatch.setattr(
            folds, "make_folds", lambda t, study, *rest: make(t, replace(study, seed=9), *rest)
        )
    else:
        files["outcomes.json"] = files["outcomes.json"].replace(b'"test"', b'"renamed"')
    assert reopened(files) is None
    assert read_shown(files).answer == results.answer and "Predictions" in read_shown(files).tabs
    choices = sharing.surviving_choices(files, table := sharing.stored_table(files))
    assert len(results.task.design(table, **choices).entries) == (2 if change == "catalogue" else 3)


@pytest.mark.parametrize("version", range(1, shares.FORMAT + 1))
def test_shares_of_every_format_open_without_scikit_learn(version, tmp_path):
    """A fixture is never changed. A new format gets a new one, written by the release that brings it."""
    shutil.copytree(FIXTURES / f"shares-{version}", tmp_path, dirs_exist_ok=True)
    expected = json.loads((tmp_path / "expected.json").read_text())
    for token in expected["tokens"]:
        share = Store(str(tmp_path), 0).open(token)
        seen = read_shown(share)
        assert seen.answer == expected["answer"] and seen.leaderboard["rmse"].to_dict() == expected["rmse"]
        assert seen.notes and all(spec["datasets"] for specs in seen.tabs.values() for spec in specs)
    table = sharing.stored_table(share)
    assert table.frame["price"].sum() == pytest.approx(expected["sum of prices"])
    assert sharing.surviving_choices(share, table)["target"] == "price"
    script = (
        "import sys, mllab.ui.shell, mllab.ui.visit; print({'sklearn', 'scipy', 'altair'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.parametrize("version", range(1, links.FORMAT + 1))
def test_sample_links_of_every_format_open(version):
    link = read_link((FIXTURES / f"link-{version}.txt").read_text().strip())
    table, study = sharing.sample_study(link)
    assert (len(table.frame), study.target, study.seed, study.rank_by) == (442, "progression", 7, "mae")
    assert study.entry("ridge").params["alpha"] == 3 and link.view["scores.mae"] == "r2"


GOOD = SampleStudy("regression", "diabetes", {}, {"models": [{"id": "ridge", "model": "ridge"}]}, {})


def test_a_sample_link_that_is_cut_or_altered_anywhere_is_refused():
    link = write_link(GOOD)
    assert read_link(link) == GOOD
    for place, letter in enumerate(link):
        for spoilt in (link[:place], link[:place] + "23"[letter == "2"] + link[place + 1 :]):
            with pytest.raises(mllab.InputError, match="cut off or altered"):
                read_link(spoilt)


@pytest.mark.parametrize(
    "fault",
    [
        {"task": "os"},
        {"sample": "../pyproject"},
        {"reading": {"source": "elsewhere.csv"}},
        {"reading": {"kinds": {"age": "evil"}}},
        {"view": {"tab": {"nested": 1}}},
        {"choices": {"models": [{"id": "own", "model": "own"}]}},
        {"choices": {"models": [{"id": "os.system", "model": "os.system"}]}},
        {"choices": {"models": [{"id": "Call this number", "model": "ridge"}]}},
        {"choices": {"models": [{"id": "ridge", "model": "ridge", "params": {"alpha": -1}}]}},
        {"choices": {"models": [{"id": "ridge", "model": "ridge", "params": {"solver": "x"}}]}},
        {"choices": GOOD.choices | {"folds": 10**400}},
        {"choices": GOOD.choices | {"table": 1}},
        {"choices": GOOD.choices | {"target": "nowhere"}},
        {"choices": []},
    ],
)
def test_a_sample_link_carries_only_catalogue_ids_and_parameters_in_range(fault):
    with pytest.raises(mllab.InputError) as refusal:
        sharing.sample_study(read_link(write_link(replace(GOOD, **fault))))
    assert str(refusal.value) == links.BROKEN


def test_a_sample_link_cannot_unpack_to_something_huge():
    packed = zlib.compress(json.dumps(vars(replace(GOOD, view={"tab": "x" * 10**7}))).encode())
    text = "1." + base64.urlsafe_b64encode(packed).decode().rstrip("=")
    with pytest.raises(mllab.InputError):
        read_link(f"{text}.{links._checksum(text)}")
