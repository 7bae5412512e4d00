"""Forms and runs, with no browser."""

import random
from concurrent.futures import Future
from types import SimpleNamespace

import pytest

from mllab.core.blocks import Bullets
from mllab.core.notes import Remedy
from mllab.engine import run
from mllab.engine.visitor import Visitor, current_visitor
from mllab.views.common.answer import rerun
from mllab.views.view import sections
from mllab.workspace.differences import differences
from tests.samples import linear, mixed
from tests.workspace.pages import page_with_run


def test_whatever_else_changes_a_removed_column_stays_out_and_an_added_one_in():
    page, draw, said = page_with_run("clustering", mixed(40), models=["kmeans"]), random.Random(0), {}
    form, names = page.form, list(page.table.kinds)
    for _ in range(60):
        name, move = draw.choice(names), draw.choice(["label", "kind", "toggle"])
        if move == "label":
            form.choices["target"] = draw.choice([name, None])
        elif move == "kind":
            page.dataset.read_again({"kinds": {name: draw.choice(["id", "category"])}})
        elif name != form.choices.get("target"):
            features = set(form.features(page.task, page.table))
            said[name] = name not in features
            form.use(list(features ^ {name}), page.task, page.table)
        features = form.asked(page.task, page.table)["features"]
        assert all(
            (name in features) == used for name, used in said.items() if name != form.choices.get("target")
        )


def test_a_new_reading_keeps_the_run_and_marks_it_outdated():
    page = page_with_run("regression", mixed(40), target="price", models=["ridge"])
    assert not page.outdated
    page.dataset.read_again({"kinds": {"colour": "id"}})
    assert page.outdated and "colour" in page.run.results().features


@pytest.mark.parametrize(("dropped", "verdict"), [("b", "significantly better"), ("noise", "no significant")])
def test_two_runs_differ_significantly_only_if_the_change_matters(dropped, verdict):
    frame = linear(150).assign(noise=linear(150, seed=1)["a"])
    page = page_with_run("regression", frame, target="y", models=["ridge"])
    first = page.run
    page.form.used[dropped] = False
    page.compare()
    page.run.comparison.wait()
    blocks = list(differences(first, page.run))
    assert next(block for block in blocks if isinstance(block, Bullets)).items == [
        f"Columns removed: “{dropped}”."
    ]
    assert any(verdict in getattr(block, "text", "") for block in blocks)


@pytest.fixture
def slow_page(monkeypatch):
    monkeypatch.setattr("mllab.results.supervised.NOTICEABLE", 0)
    run.clear_cache()
    return page_with_run("regression", linear(60), models=["ridge", "knn", "blend"], folds=2)


def test_after_working_ahead_a_row_is_explained_with_no_further_fit(slow_page, monkeypatch):
    slow_page.run.state.model, held = "blend", slow_page.workspace.nbytes
    slow_page.run.work_ahead()
    results = slow_page.run.results()
    assert all(started.wait() for started in results.further.runs.values())
    assert slow_page.workspace.nbytes > held
    run.clear_cache()
    monkeypatch.setattr(run, "executor", lambda: pytest.fail("something was fitted"))
    assert results.view("predict_row").tables


def test_work_ahead_is_awaited_only_when_asked_for_and_ends_with_its_run(slow_page, monkeypatch):
    jobs, stopped, seen = [], [], []
    idle = SimpleNamespace(submit=lambda job: jobs.append(job) or Future(), stop=stopped.append)
    monkeypatch.setattr(run, "executor", lambda: idle)
    slow_page.run.work_ahead()
    assert jobs and not any(job.awaited() for job in jobs)

    def leave():
        seen.append(all(job.awaited() for job in jobs))
        raise TimeoutError

    token = current_visitor.set(Visitor(while_waiting=leave))
    with pytest.raises(TimeoutError):
        slow_page.run.results().importance()
    current_visitor.reset(token)
    assert seen == [True] and not any(job.awaited() for job in jobs)
    slow_page.dataset.remove(slow_page.run)
    assert len(stopped) == len(jobs)


def test_leaving_out_a_selection_selects_nothing_on_the_new_map():
    page = page_with_run("reduction", linear(40), models=["pca"])
    page.state.values |= {"maps.brush": {"x0": [0, 99], "y0": [-99, 99]}, "maps.colour": "b"}
    (section,) = sections(page.run.results(), lambda view: view.id == "maps")
    selected = int((page.run.results().embedding()["x"] >= 0).sum())
    next(one for one in section.blocks if getattr(one, "label", "") == "Leave out these rows").press(page)
    assert len(page.run.comparison.wait().problem.rows) == 40 - selected
    assert page.state.values == {"maps.colour": "b"}


def test_a_remedy_keeps_the_forms_time_limit(monkeypatch):
    page, limits = page_with_run("regression", mixed(40), target="price", models=["ridge"]), []
    results = page.run.results()
    monkeypatch.setattr(results, "start_revised", lambda **given: limits.append(given) or page.run.comparison)
    page.form.choices["time_limit"] = 3000
    for choices in ({"seed": 1}, {"time_limit": 9000}):
        rerun(results, Remedy("Again", choices)).press(page)
    assert limits == [{"seed": 1, "time_limit": 3000}, {"time_limit": 9000}]


def test_a_second_tab_may_press_the_buttons_of_what_the_first_has_removed():
    page = page_with_run("regression", mixed(40), target="price", models=["ridge"])
    run = page.run
    for _ in range(2):
        page.dataset.remove(run)
        page.workspace.remove(page.dataset)
        page.reopen(run)
    assert page.workspace.current is None and not page.workspace.datasets and not page.run
