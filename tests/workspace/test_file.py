"""The file that Save writes."""

import io
import json
import zipfile
from functools import cache
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import mllab
from mllab.core.study import TASKS
from mllab.engine import run
from mllab.tables import limits
from mllab.views.state import Threshold, Upload
from mllab.workspace import file
from mllab.workspace.file_mark import MANIFEST, is_workspace
from mllab.workspace.values import Workspace
from tests.store.tables import STUDIES, houses
from tests.workspace.pages import page_with_run

FORMATS = Path(__file__).parent / "formats"


@cache
def saved():
    return file.dump(page_with_run("regression", houses(), **STUDIES["regression"]).workspace)


def opened(content):
    file.add_saved(workspace := Workspace(), content)
    return workspace


def altered(change):
    with zipfile.ZipFile(io.BytesIO(saved())) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in (members | change(members)).items():
            archive.writestr(name, content)
    return buffer.getvalue()


def in_manifest(change):
    def changed(members):
        change(manifest := json.loads(members[MANIFEST]))
        return {MANIFEST: json.dumps(manifest)}

    return changed


@pytest.mark.parametrize("task", TASKS)
def test_a_workspace_comes_back_whole_with_no_fit(task, monkeypatch):
    page = page_with_run(task, houses(), **STUDIES[task])
    first = page.run
    first.name, first.state.view, first.state.model = "第一", "scores", first.results().finished[-1]
    first.state.thresholds["logistic"] = Threshold("small", 0.2)
    first.state.private |= {"predict_file.file": Upload("new.csv", b"size\n1"), "typed": 1.5}
    page.dataset.read_again({"kinds": {"owner_id": "text"}})
    page.form.use(["size", "age"], page.task, page.table)
    content = file.dump(page.workspace)
    assert is_workspace(content)

    run.clear_cache()
    monkeypatch.setattr(run, "executor", lambda: pytest.fail("something was fitted"))
    dataset = opened(content).current
    back = dataset.open_runs[task]
    assert (back.name, back.state, dataset.forms) == (first.name, first.state, page.dataset.forms)
    pd.testing.assert_frame_equal(back.results().leaderboard, first.results().leaderboard)
    assert (dataset.table.kinds["owner_id"], back.comparison.table.kinds["owner_id"]) == ("text", "id")
    dataset.read_again({})
    assert dataset.table.digest == first.comparison.table.digest


@pytest.mark.parametrize("version", range(1, file.FORMAT + 1))
def test_files_of_every_format_open(version):
    """A fixture is never changed. A new format gets a new one, written by the release that brings it."""
    dataset = opened((FORMATS / f"{version}.mllabw").read_bytes()).current
    assert set(dataset.open_runs) == set(TASKS)
    assert dataset.table.frame["price"].sum() == pytest.approx(houses(40)["price"].sum())
    assert all(kept.results().finished for kept in dataset.runs)


def test_it_opens_beside_what_is_there():
    workspace = opened(saved())
    file.add_saved(workspace, saved())
    assert [[kept.number for kept in dataset.runs] for dataset in workspace.datasets] == [[1], [2]]


def repeated_text(members):
    cells = pa.DictionaryArray.from_arrays(pa.array([0] * 200_000), pa.array(["x" * 50_000]))
    pq.write_table(pa.table({"a": cells}), buffer := io.BytesIO(), store_schema=False)
    return {"0/tables/0/table.parquet": buffer.getvalue()}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda members: {"zeros": bytes(60_000_000)}, "limit"),
        (lambda members: {"0/runs/0/study.json": b"[" + b"[]," * 2_000_000 + b"0]"}, "limit"),
        (repeated_text, "limit"),
        (lambda members: {"0/tables/0/table.parquet": members["0/tables/0/table.parquet"][:-9]}, "damaged"),
        (lambda members: {"0/runs/0/outcomes.json": b"{}"}, "damaged"),
        (in_manifest(lambda manifest: manifest.update(format=99)), "newer mllab"),
        (
            in_manifest(lambda manifest: manifest["datasets"][0]["forms"]["regression"].update(used=3)),
            "damaged",
        ),
    ],
)
def test_a_bad_file_is_refused_and_changes_nothing(change, message):
    workspace = Workspace()
    with limits.memory(50e6), pytest.raises(mllab.InputError, match=message):
        file.add_saved(workspace, altered(change))
    assert not workspace.datasets


def test_an_upload_cannot_pass_for_a_sample():
    claimed = altered(in_manifest(lambda manifest: manifest["datasets"][0].update(sample="penguins")))
    assert opened(claimed).current.sample is None
