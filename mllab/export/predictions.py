"""Other layouts for the rows that `Predictor.annotate` has answered."""

from collections.abc import Collection

import pandas as pd

from mllab.core.errors import InputError
from mllab.core.wording import listed, quoted
from mllab.export.spreadsheet import beside


def own_and_answers(answered: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The user's columns, and ours, which come last and start with the prediction."""
    starts = [n for n, name in enumerate(answered) if str(name).replace(" (mllab)", "") == "prediction"]
    if not starts:
        raise InputError("Only a regression or classification model gives an id and a prediction.")
    return answered.iloc[:, : starts[-1]], answered.iloc[:, starts[-1] :]


def likely_id(own: pd.DataFrame, used: Collection[str | None]) -> str | None:
    """The first column that the model does not use, and in which every row has a value of its own."""
    return next((name for name in own if name not in used and own[name].nunique() == len(own)), None)


def answers_first(answered: pd.DataFrame, id: str | None) -> pd.DataFrame:
    """Each row's id, or else its number; then the answers; then its other columns."""
    own, answers = own_and_answers(answered)
    if id is None:
        numbers = pd.DataFrame({"row": range(1, len(own) + 1)})
        return beside(pd.concat([answers, own], axis=1), numbers, first=True)
    if id not in own:
        raise InputError(f"The new rows have no column {quoted(id)}. Choose from {listed(list(own), 12)}.")
    return pd.concat([own[[id]], answers, own.drop(columns=id)], axis=1)
