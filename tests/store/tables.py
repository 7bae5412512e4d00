"""A small table in which every cell can be recognised, and a quick study of it for each page."""

import numpy as np
import pandas as pd

STUDIES = {
    "regression": {"target": "price", "models": ["ridge", "decision_tree", "blend"]},
    "classification": {"target": "grade", "models": ["logistic", "gaussian_nb"]},
    "clustering": {"features": ["size", "age", "price"], "models": ["kmeans", "gmm"], "k": 2},
    "reduction": {"features": ["size", "age", "price"], "models": ["pca", "isomap"]},
    "density": {"features": ["size", "age"], "models": ["histogram", "kde"]},
}


def houses(rows=90):
    rng = np.random.default_rng(0)
    size, age = rng.normal(rng.choice([60, 140], rows), 9).round(5), rng.uniform(1, 80, rows).round(5)
    grade = np.where(size + rng.normal(0, 30, rows) > 100, "large", "small").astype(object)
    grade[3] = "SECRET grade"  # too rare to split, which a note says
    price = (3 * size - age + rng.normal(0, 9, rows)).round(5)
    owners = [f"SECRET{n}" for n in range(rows)]
    return pd.DataFrame({"owner_id": owners, "size": size, "age": age, "grade": grade, "price": price})


def houses_csv():
    """With a stray word among the numbers, which the table's notes quote."""
    frame = houses().assign(rooms=[n % 7 for n in range(89)] + ["SECRET word"])
    return frame.to_csv(index=False).encode()
