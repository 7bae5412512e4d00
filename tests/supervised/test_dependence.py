"""The automatic split: rows that depend on each other are found, and others are left shuffled."""

import numpy as np
import pandas as pd
import pytest

import mllab
from mllab.engine.run import Run
from mllab.export.conformal import error_spread, interval
from mllab.sharing.packing import pack_share, reopen, stored_table
from mllab.tasks.folds import Folds
from mllab.tasks.supervised.shuffled import shuffled_score, shuffled_trials
from tests.samples import linear
from tests.supervised.test_folds import posed

DAYS = pd.date_range("2020-01-01", periods=300)


def walk(seed=0, **time):
    random = np.random.default_rng(seed)
    columns = time or {"day": DAYS}
    return pd.DataFrame({**columns, "noise": random.normal(size=300), "y": random.normal(size=300).cumsum()})


def patients(seed=0, name="patient", code="P{}".format):
    """The label belongs to the patient, whom the measurements betray and say nothing else about."""
    random = np.random.default_rng(seed)
    who = random.permutation(np.arange(300) % 50)
    frame = pd.DataFrame(random.normal(size=(50, 4))[who] + random.normal(0, 0.1, (300, 4))).add_prefix("x")
    return frame.assign(**{name: [code(n) for n in who]}, y=random.integers(0, 2, 50)[who])


def remedy(results, label):
    return next(
        note.remedy for note in results.notes if getattr(note, "remedy", None) and label in note.remedy.label
    )


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("measured", DAYS),
        ("日期", DAYS),
        ("rok", 1990 + np.arange(300) // 10),
        ("time", 1949 + np.arange(300) / 12),
        ("timestamp", 1_700_000_000 + 60 * np.arange(300)),
        ("period", [f"{1950 + n // 4} Q{n % 4 + 1}" for n in range(300)]),
        ("Month", pd.date_range("1990", periods=300, freq="MS").strftime("%Y %b")),
        ("week", np.arange(300)),
    ],
)
def test_a_random_walk_is_scored_forward_in_whatever_order_it_comes(name, values):
    assert posed(walk(**{name: values}).sample(frac=1, random_state=0)).folds.time == name


@pytest.mark.parametrize(
    ("name", "code"), [("patient_id", int), ("患者", "甲{}".format), ("tag", "P{}".format)]
)
def test_repeated_subjects_are_scored_unseen(name, code):
    problem = posed(patients(name=name, code=code), "classification")
    assert problem.folds.group == name and name not in problem.encoder.sources()


def test_a_subject_that_is_no_feature_is_found_too():
    table = mllab.read_table(patients(name="code"), kinds={"code": "id"})
    assert posed(table, "classification").folds.group == "code"


@pytest.mark.parametrize("seed", range(2))
def test_birth_dates_categories_and_sorted_files_stay_shuffled(seed):
    random, frame = np.random.default_rng(seed), linear(300, seed=seed)
    age, level = random.uniform(0, 20_000, 300), random.integers(0, 30, 300)
    born = pd.Timestamp("1950-01-01") + pd.to_timedelta(age.round(), "D")
    aged, effect = frame.y + age / 500, frame.y + random.normal(0, 5, 30)[level]
    tables = [
        frame.assign(date_of_birth=born, y=aged).sort_values("date_of_birth"),
        frame.assign(szuletett=born, y=aged).sort_values("y"),
        frame.assign(year=born.year, y=aged),  # as of a used car
        frame.assign(flavour=[f"f{n}" for n in level], y=effect).sort_values("flavour"),
        frame.assign(store_id=level, y=effect),
        frame.assign(id=range(300), y=np.sort(frame.y)),
        frame.assign(date=DAYS, patient=level),
    ]
    for table in tables:
        folds = posed(table).folds
        assert (folds.time, folds.group) == (None, None), list(table)


def test_the_answer_has_the_shuffled_figure_and_each_reading_offers_the_other(tmp_path, monkeypatch):
    patients().to_csv(tmp_path / "visits.csv", index=False)
    results = mllab.compare_classifiers(tmp_path / "visits.csv", "y", models=["knn"], rank_by="accuracy")
    shuffled = results.revise(**remedy(results, "Shuffle").choices)
    honest, flattered = (one.leaderboard.at["knn", "accuracy"] for one in (results, shuffled))
    assert honest < 0.7 and flattered > 0.9
    assert f"{flattered:.1%} instead of {honest:.1%}" in results.answer and "“patient”" in results.answer
    assert shuffled.revise(**remedy(shuffled, "unseen").choices).answer == results.answer
    monkeypatch.setattr("sys.argv", ["script.py", str(tmp_path / "visits.csv")])
    exec(results.script(), script := {})
    assert script["results"].answer == results.answer


def test_an_automatic_split_is_the_one_that_could_have_been_named():
    assert list(posed(walk()).folds.test_fold) == list(posed(walk(), time="day").folds.test_fold)
    assert posed(walk()).leaks == []
    assert posed(walk(), split="shuffled").folds.time is None


def test_classes_that_come_one_after_the_other_cannot_be_scored_forward():
    assert posed(walk().assign(y=np.arange(300) // 100), "classification").folds.time is None


def test_real_tables(shared):
    for file, target, time in [("bike-hour.csv", "cnt", "dteday"), ("AmesHousing.csv", "SalePrice", None)]:
        frame = pd.read_csv(shared / "real" / file).drop(columns=["casual", "registered"], errors="ignore")
        folds = posed(frame.rename(columns={target: "y"})).folds
        assert (folds.time, folds.group) == (time, None)


def test_intervals_are_as_wide_as_the_errors_on_unseen_subjects():
    frame = patients().assign(y=lambda f: f.y + np.random.default_rng(1).normal(0, 0.05, 300))
    new = patients(seed=2)
    covered = {}
    for split in ("auto", "shuffled"):
        ends = mllab.compare_regressors(frame, "y", models=["knn"], split=split).predict_interval(new)
        covered[split] = new.y.between(ends["low"], ends["high"]).mean()
    assert covered["shuffled"] < 0.7 and covered["auto"] > 0.8


def test_few_subjects_count_as_few_however_many_rows_they_have():
    subjects = np.repeat(np.arange(19), [200] + [10] * 18)
    spread = error_spread(subjects + 1.0, np.zeros(380), Folds(subjects % 5, subjects, [], group="who"))
    assert interval(spread, np.zeros(1), 0.89)[1] == pytest.approx(18)  # the 18th of 19, as 18 / 20 is 90%


def test_intervals_follow_errors_that_grow_in_time():
    random, days = np.random.default_rng(0), pd.date_range("2020-01-01", periods=900)
    frame = pd.DataFrame({"day": days, "x": random.normal(size=900)})
    frame["y"] = frame.x + random.normal(size=900) * np.where(frame.index < 500, 1, 5)
    results = mllab.compare_regressors(frame[:600], "y", features=["x"], models=["linear"], time="day")
    ends = results.predict_interval(frame[600:])
    assert 0.85 < frame.y[600:].between(*ends[["low", "high"]].to_numpy().T).mean() < 0.96


@pytest.mark.parametrize(("rows_alike", "share"), [(1, 0.9), (30, 0.96)])
def test_errors_that_are_alike_in_time_count_as_one_period(rows_alike, share):
    """Among 15 periods, 90% of 16 takes in 96% of the errors. Independent ones need no more than 90%."""
    runs = np.arange(450).reshape(-1, rows_alike)
    errors, days = np.random.default_rng(0).permutation(runs).ravel() / 450, np.arange(450)
    spread = error_spread(errors, np.zeros(450), Folds(np.zeros(450, int), days, [], time="day"))
    assert interval(spread, np.zeros(1), 0.9)[1] == pytest.approx(share, abs=0.005)


def test_by_time_the_latest_models_are_explained_and_curves_count_every_folds_rows():
    random, day = np.random.default_rng(0), np.arange(600)
    offer = np.where(day < 300, 0, random.integers(0, 2, 600))  # the earliest models have seen none
    frame = pd.DataFrame({"day": day, "self": offer, "y": 30 * offer + random.normal(size=600)})
    results = mllab.compare_regressors(frame, "y", features=["self"], models=["linear"], time="day")
    assert np.diff(results.dependence("self")["y"]) == pytest.approx(30, abs=1)
    assert results.learning_curve().index[-1] == np.mean([100, 200, 300, 400, 500])


def test_the_shuffled_figure_is_the_winners_and_is_shared_with_it():
    frame = patients().assign(y=lambda f: 3 * f.x0 + f.y)
    results = mllab.compare_regressors(frame, "y", models=["linear", "knn"])
    shuffled = results.revise(split="shuffled").leaderboard["rmse"]
    assert results.verdict.shuffled == (results.verdict.best, pytest.approx(shuffled["linear"], rel=0.05))
    files = pack_share(results, with_data=True)
    assert reopen(files, stored_table(files)).answer == results.answer
    blend = Run(
        results.problem, shuffled_trials(results.problem, results.study, "b", {"linear": 1, "knn": 1})
    )
    blend.wait()
    _, score = shuffled_score(results.problem, results.study, blend.by_entry(), results.task.metrics["rmse"])
    assert score < shuffled.mean()


def test_a_saved_model_is_refitted_on_the_same_split(tmp_path):
    results = mllab.compare_regressors(patients(), "y", models=["ridge"], folds=2)
    results.save(tmp_path / "model.mllab")
    again, new = mllab.refit(tmp_path / "model.mllab", patients()), patients(seed=1)
    pd.testing.assert_frame_equal(again.predict_interval(new), results.predict_interval(new))


def test_a_date_in_three_columns_is_one_time():
    days = pd.date_range("2020-09-01", periods=300)
    folds = posed(walk(year=days.year, month=days.month, day=days.day)).folds
    assert (folds.time, folds.finer) == ("year", ("month", "day"))
    assert list(folds.test_fold) == list(posed(walk(), time="day").folds.test_fold)


@pytest.mark.parametrize(
    ("name", "part"),
    [
        ("Month", pd.date_range("2020", periods=12, freq="MS").month_name()),
        ("qtr", ["Q1", "Q2", "Q3", "Q4"]),
        ("季度", [1, 2, 3, 4]),
        ("week_no", range(1, 53)),
    ],
)
def test_a_few_years_are_one_time_with_their_parts(name, part):
    period = np.arange(300) * 3 * len(part) // 300
    frame = walk(year=2020 + period // len(part), **{name: np.array(part)[period % len(part)]})
    problem = posed(frame.sample(frac=1, random_state=0).reset_index(drop=True).assign(noise=0.0))
    assert (problem.folds.time, problem.folds.finer) == ("year", (name,))
    assert list(problem.folds.units) == list(pd.Series(period).sample(frac=1, random_state=0))


def test_numbers_that_count_off_subjects_are_told_from_a_dose():
    random, number = np.random.default_rng(0), np.repeat(np.arange(1, 13), np.arange(19, 31))
    frame = pd.DataFrame({"kazan": number, "x": random.normal(size=len(number))})
    own, noise = random.normal(0, 3, 13)[number], frame.x + random.normal(size=len(number))
    assert posed(frame.assign(y=own + noise)).folds.group == "kazan"
    assert posed(frame.assign(y=3 * number + noise)).folds.group is None


def test_the_chart_over_time_sets_each_prediction_at_its_own_date():
    frame = walk()
    shuffled = frame.sample(frac=1, random_state=0)
    chart = mllab.compare_regressors(shuffled, "y", models=["baseline"], time="day").chart("over_time")
    drawn = chart.data.pivot(index="x", columns="series", values="y")
    means_so_far = [frame["y"][:start].mean() for start in range(50, 300, 50)]
    assert list(drawn.index) == list(DAYS) and list(drawn["Actual"]) == pytest.approx(list(frame["y"]))
    np.testing.assert_allclose(drawn["Predicted"], np.repeat([np.nan, *means_so_far], 50))
