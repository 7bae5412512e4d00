"""A results-only share singles out no row: every cell of the table is unique, and none may be found in it."""

import re

import numpy as np
import pandas as pd
import pytest

from mllab.api.compare import compare
from mllab.sharing.packing import pack_share
from mllab.views.state import ViewState
from mllab.views.view import applicable

ROWS = 45


def patients():
    random = np.random.default_rng(1)
    group = np.arange(ROWS) % 3
    weight = (50 + 30 * group + random.normal(0, 3, ROWS)).round(4) + 0.000071
    frame = pd.DataFrame(
        {
            "name": [f"SECRETname{n}" for n in range(ROWS)],
            "patient_id": 7_310_000 + 13 * np.arange(ROWS),
            "remark": [f"seen by SECRETdoctor{n} on the ward and sent home again" for n in range(ROWS)],
            "born": pd.Timestamp("1931-01-02") + pd.to_timedelta(random.permutation(ROWS) * 97, "D"),
            "town": [f"SECRETtown{n}" if n < 9 else ["north", "south"][n % 2] for n in range(ROWS)],
            "weight": weight,
            "income": 1_000_003 + random.permutation(ROWS) * 7919,
            "dose": (weight * 3 + random.normal(0, 5, ROWS)).round(4) + 0.000037,
            "outcome": ["SECRETclass", *np.where(group[1:] == 0, "well", "ill")],
        }
    )
    frame.loc[7, "income"] = 987_654_321_987  # an outlier, which a note names
    return frame


STUDIES = [
    ("regression", {"target": "dose", "models": ["baseline", "ridge", "decision_tree", "blend"]}),
    ("classification", {"target": "outcome", "models": ["logistic", "decision_tree"]}),
    ("clustering", {"target": "name", "models": ["kmeans", "gmm"]}),
    ("clustering", {"target": "town", "models": ["kmeans"], "k": 12}),
    ("reduction", {"target": "name", "models": ["pca"]}),
    ("density", {"target": "town", "models": ["gmm", "kde"]}),
]


@pytest.mark.parametrize(("task", "choices"), STUDIES)
def test_no_cell_is_in_a_share_from_any_view(task, choices):
    frame = patients()
    features = [name for name in frame if name != choices["target"]]
    results = compare(task, frame, features=features, **choices)
    numbers = frame.select_dtypes("number").to_numpy(float).ravel()
    for view in (view for view in applicable(results) if not view.in_report):  # the others are in each share
        values = {"why.by": "town", "confusion.cell": {"actual": "ill", "predicted": "ill"}}
        files = pack_share(results.viewed(ViewState(view.id, values=values)), with_data=False)
        assert set(files) == {"shown.json"}
        text = files["shown.json"].decode()
        assert "SECRET" not in text.upper(), view.id
        assert not [day for day in frame["born"].dt.strftime("%Y-%m-%d") if day in text], view.id
        written = [float(found.replace(",", "")) for found in re.findall(r"\d+(?:,\d{3})*(?:\.\d+)?", text)]
        assert not np.isin(numbers, written).any(), view.id
