"""Parameters and attributes that public names share, described once and shown in full by `help()`."""

import re
import textwrap
from collections.abc import Callable
from typing import Any

# Each entry is in numpydoc's form. A word in brackets tells apart two parameters of one name.
_ENTRIES = """
data : path, bytes, file object, DataFrame or Table
    The table. Anything but a Table is read as `read_table` reads it.
target : str, optional
    The column to predict. Rows in which it is empty are set aside. By default the last column that
    suits the task; `results.study.target` names it.
features : list of str, optional
    The columns to learn from. By default every usable one; `results.notes` names the rest, with why.
models : list, optional
    Each is an id or (id, parameters); `mllab models TASK` lists both, and marks the default set.
models[own] : list, optional
    Each is an id, (id, parameters), a scikit-learn estimator or (name, estimator). An estimator is given
    the prepared numeric columns. `mllab models TASK` lists the ids, and marks the default set.
scaling : {"standard", "minmax", "none"}, default "standard"
    How numbers are scaled, within each fold, for the models that need it.
scaling[auto] : {"auto", "standard", "minmax", "log", "robust", "none"}, default "auto"
    "auto" standardises, after taking the logarithm of very skewed columns, and gives one scale to
    columns that are in one unit. `results.notes` says what it did.
effort : {"standard", "thorough"}, default "standard"
    "thorough" takes several times as long, often for a little less error. Boosters and networks are averaged
    over several fits, forests are larger, and unless `models` is given more models join, XGBoost and
    CatBoost among them if they are installed. It is scored in the same way.
split : {"auto", "shuffled", "unshuffled", "holdout", "leave_one_out"}, default "auto"
    "auto" shuffles, unless a quick model's error is significantly, and at least a tenth, higher when
    rows are split by a time or a subject that the table holds. It then splits by that column, which
    `results.settled` names. Copies of a row always stay in one fold.
folds : int, optional
    The number of folds: by default 5. A tiny table gets fewer, and so do regressors and classifiers
    where fewer leave 400,000 rows to train on.
holdout : float, default 0.25
    The share of rows that are tested, with split="holdout".
group : str, optional
    Rows that share a value of this column stay in one fold.
time : str, optional
    Each period of this column is predicted from earlier rows only.
seed : int, default 0
    Decides the folds, the samples and every random model, so that a run repeats exactly.
time_limit : float, default 300
    Seconds of fitting for each model. One that takes longer is listed as "timed_out".
progress : callable or bool, optional
    A function that is given the share done, from 0 to 1. True shows a bar and False hides it. By default
    a notebook shows one after a second, and a script shows none.
model : str, optional
    The id of a model on the leaderboard. By default, the best one that this applies to.
models[some] : list of str, optional
    Ids of models on the leaderboard. By default, the best few that this applies to.
rows : dict, DataFrame, path or bytes
    One new row, or a table of them. Columns match by name, and are read as the training table's were.
threshold : float, optional
    With two classes, the probability from which a row is called positive. By default the likelier class.
count[components] : int, optional
    The number of components. Give this or `share`.
share : float, default 0.9
    Take the fewest components that hold this share of the variance.
level : float, default 0.9
    How often an interval should hold the true value.
encoding : str, optional
    Of a text file, such as "gbk" or "cp1252". By default Unicode, or else a guess from the letters.
sheet : str or int, optional
    Of a workbook. By default the first visible one that is at least half as full as the fullest.
separator : str, optional
    One character, or "comma", "semicolon", "tab", "pipe", "spaces" or "none". By default detected.
header : bool, optional
    Whether the first row holds names. If not, they are column_1, column_2 and so on.
skip_rows : int, optional
    Rows to pass over at the top. By default, titles and comments above the header.
decimal : {".", ","}, optional
    The decimal mark, for values such as 1,234 that could have either.
date_order : {"dmy", "mdy", "ymd"}, optional
    For dates such as 01/02/2024 that could have several.
missing : list or dict, optional
    Stand-ins for a missing value, such as -999: for all columns, or by column.
path : str or path, optional
    A file to write it to as well.
title : str, optional
    The heading. By default it names the target, or else the task and the table.
comments : str, optional
    Your own words, as plain text. They follow the answer.
views : list of str, optional
    Ids from `view_titles`, in the order wanted. By default the main ones for the task. The answer, the
    leaderboard, the caveats and the method are always there.
saved : path or bytes
    A file that `results.save`, `mllab compare --save` or the app wrote.
answer : str
    The result in a few sentences.
leaderboard : DataFrame
    A row for each model, best first, indexed by id.
best : str
    The id of the model that methods use by default.
notes : list of str
    Caveats, what was left out, and how the table was read and scored.
"""
SHARED = {
    entry.split()[0]: re.sub(r"^(\w+)\[\w+\]", r"\1", entry)
    for entry in re.split(r"\n(?=\S)", _ENTRIES.strip())
}


def documented[F: Callable[..., Any]](function: F) -> F:
    """Replace each line of the docstring such as `{folds} {seed}` with those parameters' entries."""

    def entries(line: re.Match[str]) -> str:
        return textwrap.indent("\n".join(SHARED[name[1:-1]] for name in line[2].split()), line[1])

    function.__doc__ = re.sub(r"(?m)^( *)((?:\{[\w\[\]]+\} ?)+)$", entries, function.__doc__ or "")
    return function
