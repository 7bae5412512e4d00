"""What the automatic split makes of public tables: `python -m benchmarks.splits [FILE TARGET [DROP ...]]`.

It counts misses and false alarms against the labels in splits.json, plants decoys in other tables,
and measures how often 90% prediction intervals hold for later rows and for unseen subjects.
With a file, it measures only the intervals, on that file.
"""

import contextlib
import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import GroupKFold, KFold, cross_val_predict

import mllab
from benchmarks.real_tables import draw_tables
from mllab.tasks.regression import TASK

LABELS = json.loads(Path(__file__).with_suffix(".json").read_text())
MODELS = ["ridge", "gradient_boosting"]  # one follows trends, the other curves; the better predicts


def chosen(data, target=None):
    """The problem, with the way and the column by which it is split, if any."""
    table = mllab.read_table(data)
    problem = TASK.problem(table, TASK.design(table, target=target))
    folds = problem.folds
    return problem, "time" if folds.time else "group" if folds.group else None, folds.time or folds.group


def flattery(frame: pd.DataFrame, target: str, by: str, column: str) -> float:
    """A random forest's RMSE on later rows or unseen subjects over that on shuffled folds, without mllab."""
    frame = frame.dropna(subset=[target, column]).sort_values(column, kind="stable")
    X, y = frame.drop(columns=target).apply(lambda c: pd.factorize(c, sort=True)[0]), frame[target].to_numpy()
    forest = RandomForestRegressor(15, max_features=0.5, random_state=0)
    shuffled = cross_val_predict(forest, X, y, cv=KFold(5, shuffle=True, random_state=0))
    if by == "group":
        folds = GroupKFold(min(5, X[column].nunique()))
        strict = cross_val_predict(forest, X, y, groups=X[column], cv=folds)
    else:  # the last three tenths, so that about as many rows train as in a shuffled fold
        period, strict = frame[column].rank(method="max", pct=True).to_numpy(), np.full(len(y), np.nan)
        for start in (0.7, 0.8, 0.9):
            if (test := (period > start) & (period <= start + 0.10001)).any():
                strict[test] = forest.fit(X[period <= start], y[period <= start]).predict(X[test])
    scored = ~np.isnan(strict)
    return float(np.linalg.norm((strict - y)[scored]) / np.linalg.norm((shuffled - y)[scored]))


def decoys(frame: pd.DataFrame, target: str) -> dict[str, pd.DataFrame]:
    """The table with what must not change its split. Each planted column strongly drives the target."""
    random, y = np.random.default_rng(0), frame[target]
    age, level = random.random(len(frame)), random.integers(0, 15, len(frame))
    born = pd.Timestamp("1950-01-01") + pd.to_timedelta((age * 20_000).round(), "D")
    return {
        "birth date": frame.assign(birth_date=born, **{target: y + 6 * y.std() * age}),
        "birth date under another name": frame.assign(d1=born, **{target: y + 6 * y.std() * age}),
        "category": frame.assign(
            flavour=[f"f{n}" for n in level], **{target: y + random.normal(0, 2 * y.std(), 15)[level]}
        ),
        "sorted by target": frame.sort_values(target).reset_index(drop=True),
    }


def interval_coverage(frame: pd.DataFrame, target: str, by: str, column: str) -> dict[str, float]:
    """On the last tenth of the time, or on each fifth of the subjects, which the comparison never sees."""
    frame, turns = frame.dropna(subset=[target, column]), []
    if by == "time":
        parts = [frame[column].rank(method="max", pct=True) > 0.9]
    else:
        subjects = frame[column].drop_duplicates().sample(frac=1, random_state=0)
        parts = [frame[column].isin(subjects.iloc[turn::5]) for turn in range(5)]
    for new in parts:
        found = {}
        for split in ("shuffled", "auto"):
            results = mllab.compare_regressors(frame[~new], target, models=MODELS, split=split)
            ends = results.predict_interval(frame[new])
            found[split] = frame[target][new].between(ends["low"], ends["high"]).mean()
        # Without the new rows, the automatic split may choose otherwise.
        found["auto, if split that way"] = found["auto"] if getattr(results.problem.folds, by) else np.nan
        turns.append(found)
    return pd.DataFrame(turns).mean().to_dict()


def survey(name: str, frame: pd.DataFrame) -> dict:
    frame = mllab.read_table(frame).frame
    problem, by, column = chosen(frame)
    target, labels = problem.study.target, LABELS["tables"].get(name, {})
    found = {"table": name, "by": by, "column": column, "labelled": column in labels.get(by, ())}
    ratios = [flattery(frame, target, way, names[0]) for way, names in labels.items() if names[0] != target]
    found["flattery"] = max(ratios, default=np.nan)
    return found


def fooled(seed: int = 2032, count: int = 100) -> pd.DataFrame:
    """The column by which each decoy gets a table split, for those of another draw that stay shuffled."""
    rows = {}
    for name, frame in draw_tables(seed, count):
        with contextlib.suppress(mllab.InputError):
            problem, by, _ = chosen(frame := mllab.read_table(frame).frame)
            if not by:
                planted = decoys(frame, target := problem.study.target)
                rows[name] = {decoy: chosen(one, target)[2] for decoy, one in planted.items()}
    return pd.DataFrame(rows).T


def surveyed() -> list[dict]:
    rows, seen = [], {name for name, _ in draw_tables(**LABELS["developed_on"])}
    for name, frame in draw_tables(LABELS["seed"], LABELS["count"]):
        if name in seen:
            continue
        try:
            rows.append(survey(name, frame))
        except mllab.InputError as error:
            print(name, error, file=sys.stderr)
    return rows


def report(rows: list[dict]) -> None:
    found = pd.DataFrame(rows).set_index("table")
    split = found["by"].notna()
    print(len(found), "tables; split by a labelled column:", found["labelled"].sum())
    print("By another column:", found.loc[split & ~found["labelled"], "column"].to_dict())
    for least in (1.1, 1.25, 1.5):
        due = found["flattery"] > least
        missed = found.loc[due & ~split, "flattery"].round(2).to_dict()
        print(f"Flattered over {least} times: {due.sum()}; missed {len(missed)}: {missed}")
    print("Split though not flattered:", list(found.index[split & (found["flattery"] <= 1.1)]))


def covered(seed: int = 2034, count: int = 2000) -> pd.DataFrame:
    """The intervals' coverage on the tables that get split, among all that are of no earlier draw."""
    rows, seen = [], {name for draw in LABELS["intervals_developed_on"] for name, _ in draw_tables(**draw)}
    for name, frame in draw_tables(seed, count):
        if name in seen:
            continue
        with contextlib.suppress(mllab.InputError):
            problem, by, column = chosen(frame := mllab.read_table(frame).frame)
            if by:
                rows.append({"by": by} | interval_coverage(frame, problem.study.target, by, column))
    return pd.DataFrame(rows).groupby("by").agg(["mean", "sem", "min", "count"]).round(3).T


if __name__ == "__main__":
    if len(sys.argv) > 2:
        typed = mllab.read_table(sys.argv[1]).frame.drop(columns=sys.argv[3:])
        print(interval_coverage(typed, sys.argv[2], *chosen(typed, sys.argv[2])[1:]))
    else:
        report(surveyed())
        print(covered())
        tipped = fooled()
        print(len(tipped), "tables with decoys; split by:\n", tipped.dropna(how="all").to_string())
