"""The docs say what the code does."""

import re

import pytest

from mllab.cli.models import catalogue
from tests.browser import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("task", ["regression", "classification"])
def test_the_model_tables_are_current(task):
    assert catalogue(task) in (ROOT / "docs/models.md").read_text("utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_example_of_explaining_runs():
    [example] = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/explaining.md").read_text("utf-8"), re.DOTALL
    )
    exec(example, names := {})
    assert 0 < names["threshold"] < 0.5


def test_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.DOTALL
    ):
        exec(example, names)
    assert names["loaded"].predict(names["penguin"])[0] == pytest.approx(5000, abs=600)
