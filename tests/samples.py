"""Small seeded tables for tests."""

from importlib.util import find_spec

import numpy as np
import pandas as pd

from mllab.tasks.registry import task_named


def mixed(rows=120, seed=0):
    """Every kind of column, with gaps. `price` is a number to predict and `grade` a label."""
    random = np.random.default_rng(seed)
    size, colour = random.uniform(1, 10, rows), random.choice(["red", "green", "blue"], rows)
    price = 1000 * (5 + 2 * size + 4 * (colour == "red") + random.normal(0, 1, rows))
    grade = np.where(price + random.normal(0, 1000, rows) > np.quantile(price, 0.6), "high", "low")
    words = {"high": ["fine", "superb", "lovely"], "low": ["poor", "dull", "broken"]}
    filler = ["the", "item", "was", "very", "rather", "box", "arrived", "today", "it", "looks"]
    review = [" ".join([*random.choice(filler, 6), random.choice(words[one])]) for one in grade]
    frame = pd.DataFrame(
        {
            "size": size,
            "noise": random.normal(size=rows),
            "colour": colour,
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 900, rows), "D"),
            "review": review,
            "price": price,
            "grade": grade,
        }
    )
    frame.loc[::17, "noise"] = np.nan
    frame.loc[5::23, "colour"] = None
    return frame


def linear(rows=200, noise=1.0, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 3)), columns=list("abc"))
    return frame.assign(y=0.5 + 1.5 * frame.a - 2 * frame.b + frame.c + random.normal(0, noise, rows))


def salaries():
    thousands = [45, 50, 60, 80, 110, 150, 200, 300, 500, 1000]
    return pd.DataFrame({"level": range(1, 11), "salary": [1000 * pay for pay in thousands]})


def installed(task):
    """A task's models, less CatBoost on a Python that it has no build for."""
    return {id: model for id, model in task_named(task).models.items() if id != "catboost" or find_spec(id)}
