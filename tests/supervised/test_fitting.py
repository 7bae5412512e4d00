"""Across the catalogue: parameters matter, units do not, and what ran is told."""

import json
import re
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

import mllab
from mllab.estimators.encoding import ColumnEncoder
from mllab.store.migrations import upgrade_choices
from mllab.tasks.registry import task_named
from mllab.tasks.supervised import fitting, tuning
from mllab.tasks.supervised.as_fitted import written
from mllab.tasks.supervised.rules import tree_rules
from tests.samples import installed, linear, mixed

pytestmark = [pytest.mark.filterwarnings("ignore"), pytest.mark.usefixtures("one_thread")]
TARGETS = {"regression": "price", "classification": "grade"}
TREES = ["decision_tree", "random_forest", "extra_trees", "gradient_boosting", "random_boosting"]
QUICK = {"trees": 5, "rounds": 10, "epochs": 5}


def posed(task, frame, target, models, **choices):
    task, table = task_named(task), mllab.read_table(frame)
    study = task.design(table, target=target, models=models, split="shuffled", folds=2, **choices)
    return task.problem(table, study), study


def scored(task, frame, target, models, **choices):
    problem, study = posed(task, frame, target, models, **choices)
    return [fitting.score(problem, entry, 0) for entry in study.entries], problem.y[problem.folds.test(0)]


def quick(model):
    return {param.name: QUICK[param.name] for param in model.params if param.name in QUICK}


def two_values(param):
    if param.choices:
        return param.choices[:2]
    if param.search and param.name != "depth":
        return param.search[0], param.search[-1]
    others = {
        "epsilon": (0.1, 0.8),
        "depth": (1, 4),
        "trees": (2, 5),
        "rounds": (2, 10),
        "epochs": (1, 5),
        "steps": (2, 50),
    }
    return others[param.name]


@pytest.mark.parametrize("task", TARGETS)
def test_every_parameter_changes_the_fit_and_shows_in_what_ran(task):
    frame = mixed(240).assign(grade=lambda rows: pd.qcut(rows["price"], 3, labels=list("abc")))
    problem, _ = posed(task, frame, TARGETS[task], ["baseline"], features=["size", "noise", "colour", "day"])
    with_text, _ = posed(task, mixed(60), TARGETS[task], ["baseline"], features=["review"])
    idle = []
    for id, model in installed(task).items():
        for param in (param for param in model.params if param.name != "fit"):
            fixed = quick(model) | {p.name: 1.0 for p in model.params if p.name == "C"}
            fixed |= {"leaf_rows": 1} if param.name == "leaves" else {}
            entries = task_named(task)._entries(
                [(id, fixed | {param.name: one}) for one in two_values(param)]
            )
            first, second = (
                fitting.score(with_text if "text_only" in model.can else problem, e, 0) for e in entries
            )
            json.dumps(first["ran"], allow_nan=False)
            if np.allclose(first["test"], second["test"]) or first["ran"] == second["ran"]:
                idle.append((id, param.name))
    assert idle == []


def test_svr_honours_epsilon_on_a_large_table():
    models = [("svr_rbf", {"epsilon": epsilon, "C": 1, "gamma": 0.1}) for epsilon in (0.1, 1.5)]
    (narrow, wide), truth = scored("regression", linear(2100, noise=0.1), "y", models)
    assert np.std(wide["test"] - truth) > 3 * np.std(narrow["test"] - truth)
    assert wide["ran"][-1]["parameters"]["epsilon"] == 1.5


def test_what_ran_is_enough_to_fit_it_again_in_scikit_learn():
    problem, study = posed("regression", linear(60, noise=5), "y", ["ridge"])
    final, data = fitting.fitted_pipeline(problem, study.entries[0]), fitting.prepare(problem, "scaled", None)
    again = eval(written(final["ran"]), {"Ridge": Ridge}).fit(data.X, data.y)
    assert final["pipeline"].predict(problem.X) == pytest.approx(again.predict(data.X), abs=1e-3)


def test_nothing_is_hidden():
    frame = linear(80).assign(y=lambda rows: np.exp(rows["a"]))
    models = ["polynomial", ("neural_network", {"alpha": 0.02}), "gradient_boosting", "random_boosting"]
    polynomial, network, plain, randomised = (
        one["ran"][-1] for one in scored("regression", frame, "y", models)[0]
    )
    assert polynomial["estimator"] == "LinearRegression"
    assert network["parameters"]["alpha"] == 0.02
    assert (plain["parameters"]["objective"], randomised["parameters"]["objective"]) == ("l2", "tweedie")


@pytest.mark.parametrize("task", TARGETS)
def test_units_and_offsets_change_no_default_models_predictions(task):
    random, frame, target = np.random.default_rng(0), mixed(140), TARGETS[task]
    frame = frame[["size", "noise", "colour", target]].round(2)
    models = [(id, quick(m)) for id, m in task_named(task).models.items() if m.default and id != "blend"]
    expected, _ = scored(task, frame, target, models)
    for unit in (1e-12, 1e9):
        changed = frame.assign(size=frame["size"] * unit, noise=frame["noise"] + random.uniform(1e4, 1e5))
        factor = 3.7 * unit if task == "regression" else 1
        if task == "regression":
            changed[target] *= factor
        for model, before, after in zip(
            models, expected, scored(task, changed, target, models)[0], strict=True
        ):
            assert after["test"] / factor == pytest.approx(before["test"], rel=2e-3, abs=1e-3), model


@pytest.mark.parametrize(
    "x",
    [
        1e-12 * np.arange(200),
        1.7e9 + np.arange(200) / 2,
        pd.Timestamp("2024-05-01") + pd.to_timedelta(np.arange(200), "s"),
        np.append(np.arange(199) * 1e-3, 1e9),
    ],
    ids=["tiny", "unix", "timestamps", "outlier"],
)
def test_trees_tell_close_values_apart(x):
    frame = pd.DataFrame({"x": x, "y": 1e-9 * np.sin(np.arange(200) / 20)})
    models = [(id, {"trees": 10} if id.endswith(("forest", "trees")) else {}) for id in TREES]
    found, truth = scored("regression", frame, "y", models, features=["x"])
    assert [np.mean((one["test"] - truth) ** 2) / truth.var() < 0.05 for one in found] == [True] * len(TREES)


def test_a_date_beyond_2262_is_a_date():
    frame = pd.DataFrame({"until": np.array(["1970-01-03", "9999-12-31"], "datetime64[s]")})
    assert list(ColumnEncoder([], ["until"], {}, []).transform(frame)[:, 0]) == [2, 2_932_896]


def holds(condition, frame):
    """A rule's condition, read as a person would."""
    if either := re.fullmatch(r"\((.*) or missing\)", condition):
        return holds(either[1], frame) | frame[re.search("size|sent|day", condition)[0]].isna()
    if named := re.fullmatch(r"(\w+) is (not )?missing", condition):
        return frame[named[1]].isna() != bool(named[2])
    if named := re.fullmatch(r"colour is (.*)", condition):
        return frame["colour"].fillna("(missing)").isin(named[1].split(" or "))
    if named := re.fullmatch(r"day \((month|weekday)\) is (.*)", condition):
        names = frame["day"].dt.month_name() if named[1] == "month" else frame["day"].dt.day_name()
        return names.isin(named[2].split(" or "))
    low, name, sign, cut = re.fullmatch(r"(?:(.+) < )?(.+) ([≤>]) (.+)", condition).groups()
    values = frame["day"].dt.day if name == "day (day)" else frame[name]
    read = pd.Timestamp if name == "day" else float
    return (values > read(cut) if sign == ">" else values <= read(cut)) & (
        values > read(low) if low else True
    )


def test_each_rule_picks_out_exactly_the_rows_of_its_leaf():
    frame = mixed(300).drop(columns=["noise", "review", "grade"])
    frame["sent"] = 1.7e9 + np.random.default_rng(0).uniform(0, 50, 300)
    frame.loc[::6, "size"], frame.loc[::7, "colour"] = np.nan, None
    frame["price"] += 20 * (frame["day"] - frame["day"].min()).dt.days + 200 * (frame["sent"] - 1.7e9)
    problem, study = posed("regression", frame, "price", [("decision_tree", {"leaf_rows": 3})])
    rules = tree_rules(
        problem.encoder, fitting.fitted_pipeline(problem, study.entries[0])["pipeline"], [], 100
    )
    for rule in rules.to_dict("records"):
        rows = frame[np.all([holds(condition, frame) for condition in rule["if"].split(" and ")], axis=0)]
        assert (len(rows), rows["price"].mean()) == pytest.approx((rule["rows"], rule["then"])), rule["if"]
    for sign in ("or missing)", "(missing)", "day ≤ 202", "sent ≤ 17000000"):
        assert sign in " ".join(rules["if"])


def test_tuning_takes_the_models_that_its_budget_allows_or_refuses_at_once():
    problem, study = posed("regression", linear(), "y", ["random_forest", "linear", "knn"])

    def compute(trials):
        return [trial.function(problem, trial.entry, seconds=0) for trial in trials]

    took = {"random_forest": 100.0, "linear": 0.1, "knn": 0.1}
    models = tuning.tuned_choices(problem, study, took, compute, 5)["models"]
    assert [(model["id"], model["search"]) for model in models[3:]] == [("knn_tuned", 1)]
    assert tuning.affordable_tries(problem, study.entry("knn"), np.inf) == {"tries": 10}
    with pytest.raises(mllab.InputError, match="at least 300 seconds"):
        tuning.tuned_choices(problem, study, took, None, 5, ["random_forest"])


def test_the_forests_old_default_is_upgraded_and_a_choice_is_kept():
    models = [{"model": "extra_trees", "params": {"trees": trees}} for trees in (50, 80)]
    assert [m["params"]["trees"] for m in upgrade_choices({"models": models})["models"]] == [None, 80]


def test_split_by_time_no_penalty_falls_below_scikit_learns():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"when": range(300), "a": random.normal(size=300)})
    frame = frame.assign(y=frame["a"], sign=frame["a"] > 0)

    def chosen(compare, target, model, name, **split):
        results = compare(frame, target, features=["a"], models=[model], **split)
        return {fold.values["ran"][-1]["parameters"][name] for fold in results.outcomes[model]}

    ridge = partial(chosen, mllab.compare_regressors, "y", "ridge", "alpha")
    logistic = partial(chosen, mllab.compare_classifiers, "sign", "logistic", "alpha")
    assert max(ridge(split="shuffled") | logistic(split="shuffled")) < 1
    assert ridge(time="when") == logistic(time="when") == {1}
