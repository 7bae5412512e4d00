"""Forms and runs, with no browser."""

import random

import pytest

from mllab.core.blocks import Bullets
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
