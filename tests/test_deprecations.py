"""Workers hide warnings, so here each model is fitted where a library's notice of a coming change shows."""

import warnings

import pytest

import mllab
from mllab.core.study import TASKS
from mllab.core.trial import Unsuitable
from mllab.tasks.registry import task_named
from tests.samples import mixed

CHOICES = {
    "regression": {"target": "price", "split": "holdout"},
    "classification": {"target": "grade", "split": "holdout"},
    "clustering": {"k": 2},
    "reduction": {},
    "density": {"split": "holdout"},
}


@pytest.mark.parametrize("name", TASKS)
def test_no_model_relies_on_what_a_library_is_about_to_change(name):
    task, table = task_named(name), mllab.read_table(mixed(60))
    models = [*task.models, *[("logistic", {"penalty": "l1"})] * (name == "classification")]
    study = task.design(table, features=["size", "noise"], models=models, **CHOICES[name])
    problem, fitted = task.problem(table, study), set()
    with warnings.catch_warnings(record=True, action="always") as caught:
        for trial in task.plan(problem, study):
            try:
                trial.function(problem, trial.entry, **trial.arguments)
            except Unsuitable:
                continue
            fitted.add(trial.entry.id)
    notices = {
        str(one.message) for one in caught if issubclass(one.category, FutureWarning | DeprecationWarning)
    }
    assert not notices and len(fitted) > len(models) / 2
