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
from mllab.api.compare import compare
from mllab.core.blocks import Caveat, Leaderboard, Plot
from mllab.core.study import TASKS
from mllab.core.trial import Outcome
from mllab.engine import run
from mllab.engine.job import CANCELLED
from mllab.sharing import links, packing
from mllab.sharing.format_1 import state_from_1
from mllab.sharing.links import SampleStudy, read_link, write_link
from mllab.sharing.packing import pack_share
from mllab.sharing.snapshot import read_snapshot
from mllab.store import shares
from mllab.store.shares import Store
from mllab.tasks import folds
from mllab.views.state import Threshold, Upload, ViewState
from mllab.views.view import open_view, sections
from tests.store.tables import STUDIES, houses, houses_csv

FIXTURES = Path(__file__).parent / "fixtures"
RELEASED = Path(__file__).parents[1] / "released/c430aaa"
EXPECTED = json.loads((RELEASED / "expected.json").read_text("utf-8"))


@cache
def results_of(task):
    return compare(task, houses_csv(), **STUDIES[task])


def reopened(files):
    return packing.reopen(files, packing.stored_table(files))


def blocks_of(seen, kind):
    return [block for section in seen.sections for block in section.blocks if isinstance(block, kind)]


def forbid_fitting(monkeypatch):
    run.clear_cache()
    monkeypatch.setattr(run, "executor", lambda: pytest.fail("something was fitted"))


@pytest.mark.parametrize("task", TASKS)
def test_a_share_with_data_comes_back_whole_with_no_fit(task, monkeypatch):
    results = results_of(task)
    files = pack_share(results, with_data=True)
    assert {Path(name).suffix for name in files} == {".json", ".parquet"}
    forbid_fitting(monkeypatch)
    back = reopened(files)
    pd.testing.assert_frame_equal(back.leaderboard, results.leaderboard)
    pd.testing.assert_frame_equal(back.table.frame, results.table.frame)
    assert (back.answer, back.notes) == (results.answer, results.notes)
    assert pack_share(back, with_data=True)["shown.json"] == files["shown.json"]


def test_a_suspected_leak_is_not_lost_in_results_only():
    leaky = houses().assign(double=lambda frame: 2 * frame["price"])
    results = compare("regression", leaky, target="price", models=["ridge"])
    seen = read_snapshot(pack_share(results, with_data=False))
    assert any("“double”" in caveat.text for caveat in blocks_of(seen, Caveat))


def test_the_sharers_model_and_threshold_travel():
    results = results_of("classification")
    last = results.finished[-1]
    state = ViewState("threshold", last, {last: Threshold("small", 0.2)}, private={"typed": "SECRET"})
    files = pack_share(results.viewed(state), with_data=True)
    assert reopened(files).state == replace(state, private={})
    (shown,) = [
        one
        for one in read_snapshot(pack_share(results.viewed(state), False)).sections
        if one.id == "threshold"
    ]
    cells = next(block for block in shown.blocks if isinstance(block, Plot)).spec["datasets"]["rows-0"]
    called = (results.held_out(last)["probability of small"] >= 0.2).sum()
    assert sum(cell["rows"] for cell in cells if cell["predicted"] == "small") == called


def test_rows_that_were_typed_or_uploaded_for_prediction_are_in_no_share():
    results = results_of("regression")
    rows = results.table.frame.head(2).assign(owner="UNSHARED")
    new = Upload("new.csv", rows.to_csv(index=False).encode())
    private = {"predict_file.file": new, "predict_row.cell.size": 99.0}
    for view, trace in {"predict_file": "UNSHARED", "predict_row": "Changing"}.items():
        opened = results.viewed(ViewState(view, private=private))
        assert trace in repr(opened.view(view))
        assert trace.encode() not in pack_share(opened, with_data=True)["shown.json"]


def test_failed_and_cancelled_models_come_back_as_they_were(monkeypatch):
    whole = results_of("regression")
    broken = {"ridge": [Outcome("failed", "It broke.")] * 5, "decision_tree": [CANCELLED] * 5}
    results = type(whole)(whole.table, whole.study, whole.problem, {**whole.outcomes, **broken})
    forbid_fitting(monkeypatch)
    board = reopened(pack_share(results, with_data=True)).leaderboard
    assert board["status"].to_dict() == {"ridge": "failed", "decision_tree": "cancelled", "blend": "skipped"}
    assert board.at["ridge", "reason"] == "It broke."
    assert b"It broke" not in pack_share(results, with_data=False)["shown.json"]


def test_a_recipient_adds_a_model_and_only_that_is_fitted():
    results = results_of("regression")
    back = reopened(pack_share(results, with_data=True))
    run.clear_cache()
    board = back.revise(models=["ridge", "linear"]).leaderboard
    assert board.at["ridge", "seconds"] == results.leaderboard.at["ridge", "seconds"]
    assert board.at["linear", "status"] == "ok"


@pytest.mark.parametrize("change", ["catalogue", "folds", "outcomes"])
def test_predictions_that_no_longer_meet_their_rows_are_not_used(change, monkeypatch):
    results = results_of("regression")
    files = pack_share(results, with_data=True)
    packing._problems.clear()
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
    assert read_snapshot(files).answer == results.answer and blocks_of(read_snapshot(files), Plot)
    choices = packing.surviving_choices(files, table := packing.stored_table(files))
    assert len(results.task.design(table, **choices).entries) == (2 if change == "catalogue" else 3)


@pytest.mark.parametrize("expected", EXPECTED["shares"], ids=lambda one: one["path"][1:22])
def test_the_releases_shares_open_whole_and_live(expected, monkeypatch):
    share = Store(str(RELEASED / "shares"), 0).open(expected["path"].partition("=")[2])
    seen, old = read_snapshot(share), json.loads(share["shown.json"])
    assert seen.answer == expected["answer"]
    assert [block.spec for block in blocks_of(seen, Plot)] == [s for tab in old["tabs"].values() for s in tab]
    if expected["with_data"]:
        forbid_fitting(monkeypatch)
        live = reopened(share)
        assert set(live.finished) == {one.id for one in blocks_of(seen, Leaderboard)[0].standings}
        assert open_view(live).id == "scores"
        assert all(one.blocks for one in sections(live, lambda view: view.group in ("Overview", "headline")))


def test_another_releases_fits_are_never_mixed_with_todays():
    token = next(one for one in EXPECTED["shares"] if one["with_data"])["path"].partition("=")[2]
    old = reopened(Store(str(RELEASED / "shares"), 0).open(token))
    (remedy,) = [note.remedy for note in old.notes if "mllab 0.1.0" in note]
    again = old.revise(**remedy.choices)
    assert again.release == mllab.__version__ and again.outcomes["ridge"][0] is not old.outcomes["ridge"][0]


def test_the_releases_sample_link_opens():
    table, study = packing.sample_study(read_link(EXPECTED["links"][0]["path"].partition("=")[2]))
    assert (len(table.frame), study.target, study.settings["split"]) == (442, "progression", "shuffled")


def test_tabs_and_widgets_of_format_1_become_views_and_controls():
    results = results_of("classification")
    old = {"tab": "Learning curves", "sweep.model": "logistic", "sweep.logistic": "C", "threshold": 0.3}
    viewed = results.viewed(
        ViewState.from_public(state_from_1("classification", old, results.study.choices()))
    )
    assert open_view(viewed).resolve(viewed, viewed.state)[1] == {"model": "logistic", "over": "C"}
    assert viewed.thresholds["logistic"] == (results.positive, 0.3)


@pytest.mark.parametrize(
    ("model", "view", "controls"), [("decision_tree", "tree", {"depth": 2}), ("ridge", "equation", {})]
)
def test_an_old_link_to_the_rules_or_the_equation_opens_on_them(model, view, controls):
    results = results_of("regression")
    old = {"tab": "Equation and rules", "equation.model": model, "equation.depth": 2}
    viewed = results.viewed(ViewState.from_public(state_from_1("regression", old, results.study.choices())))
    assert open_view(viewed).id == view
    assert open_view(viewed).resolve(viewed, viewed.state)[1] == {"model": model} | controls


@pytest.mark.parametrize("version", range(1, shares.FORMAT + 1))
def test_shares_of_every_format_open_and_reopen_live(version, tmp_path):
    """A fixture is never changed. A new format gets a new one, written by the release that brings it."""
    shutil.copytree(FIXTURES / f"shares-{version}", tmp_path, dirs_exist_ok=True)
    expected = json.loads((tmp_path / "expected.json").read_text())
    for token in expected["tokens"]:
        share = Store(str(tmp_path), 0).open(token)
        seen = read_snapshot(share)
        assert seen.answer == expected["answer"] and all(
            one.spec["datasets"] for one in blocks_of(seen, Plot)
        )
    live = reopened(share)
    assert live.table.frame["price"].sum() == pytest.approx(expected["sum of prices"])
    assert live.leaderboard.at["ridge", "rmse"] == pytest.approx(expected["rmse"]["ridge"])


def test_a_share_is_shown_before_anything_slow_is_imported():
    script = "import sys, mllab.ui.shell, mllab.ui.sharing.visit\n"
    script += "print({'sklearn', 'scipy', 'altair'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.parametrize("version", range(1, links.FORMAT + 1))
def test_sample_links_of_every_format_open(version):
    link = read_link((FIXTURES / f"link-{version}.txt").read_text().strip())
    table, study = packing.sample_study(link)
    assert (len(table.frame), study.target, study.seed, study.rank_by) == (442, "progression", 7, "mae")
    assert study.entry("ridge").params["alpha"] == 3 and link.view["values"]["scores.metric"] == "r2"


GOOD = SampleStudy(
    "regression", "diabetes", {}, {"models": [{"id": "ridge", "model": "ridge"}]}, ViewState().public()
)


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
        {"view": {"view": {"nested": 1}}},
        {"view": GOOD.view | {"thresholds": {"ridge": ["a", 7]}}},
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
        packing.sample_study(read_link(write_link(replace(GOOD, **fault))))
    assert str(refusal.value) == links.BROKEN


def test_a_sample_link_cannot_unpack_to_something_huge():
    packed = zlib.compress(json.dumps(vars(replace(GOOD, view=GOOD.view | {"view": "x" * 10**7}))).encode())
    text = "2." + base64.urlsafe_b64encode(packed).decode().rstrip("=")
    with pytest.raises(mllab.InputError):
        read_link(f"{text}.{links._checksum(text)}")
