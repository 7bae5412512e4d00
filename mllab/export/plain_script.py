"""A scikit-learn script that scores one model on the same folds, and the cleaned table that it reads."""

import pandas as pd
from sklearn.pipeline import Pipeline

from mllab.core.errors import InputError
from mllab.core.study import OWN_MODEL, Study
from mllab.estimators.averaging import blended
from mllab.estimators.inner import fit_on, inner_folds_keyword, make_inner_folds, output
from mllab.export.source import Source
from mllab.export.spreadsheet import beside, csv_text
from mllab.tasks.registry import task_named
from mllab.tasks.supervised.fitting import unfitted_model, unfitted_preparer
from mllab.tasks.supervised.problem import SupervisedProblem

TEMPLATE = '''"""Scores one model with scikit-learn, on the folds of an mllab comparison.

The CSV holds each row's fold (-1: it only trains), the unit that it may not be parted from,
its target, and then the features. Categories are codes, with -1 for missing.
"""

{imports}
{definitions}
NAME = {name!r}
{models}
table = pd.read_csv(Path(__file__).with_name({data_file!r}))
fold, unit, y = (table.iloc[:, position].to_numpy() for position in range(3))
X = table.iloc[:, 3:].to_numpy()
{classes}
found = np.zeros({shape})
for number in range(fold.max() + 1):
    train, test = fold {comparison} number, fold == number
{fit}

truth, found = y[fold >= 0], found[fold >= 0]
print(NAME)
{scores}
{final}'''
SCORES = {
    "regression": {
        "rmse": ("root_mean_squared_error", "found"),
        "mae": ("mean_absolute_error", "found"),
        "r2": ("r2_score", "found"),
    },
    "classification": {
        "log_loss": ("log_loss", "found, labels=classes"),
        "accuracy": ("accuracy_score", "found.argmax(axis=1)"),
        "balanced_accuracy": ("balanced_accuracy_score", "found.argmax(axis=1)"),
    },
}


def plain_script(
    study: Study, problem: SupervisedProblem, name: str, weights: list[dict[str, float]], data_file: str
) -> tuple[str, str]:
    """`weights` gives, for each fold, the share of each entry: one entry, or a blend's members."""
    source, pipelines = Source(), {}
    source.imports |= {
        "from pathlib import Path",
        "import numpy as np",
        "import pandas as pd",
        "from sklearn import metrics",
    }
    for entry in map(study.entry, dict.fromkeys(id for fold in weights for id in fold)):
        if entry.model == OWN_MODEL:
            raise InputError("A script cannot hold your own estimator. Choose another model.")
        preparer = unfitted_preparer(problem, task_named(study.task).model(entry).recipe)
        pipelines[entry.id] = Pipeline([("prepare", preparer), ("model", unfitted_model(problem, entry))])
    fit, steps = "model.fit(X[train], y[train])", []
    if any(map(inner_folds_keyword, pipelines.values())):
        strata = "y[train]" if problem.labels else None
        arguments = f"unit[train], {study.seed}, {strata}, {problem.folds.ordered}"
        steps = [f"inner = {source.name(make_inner_folds)}({arguments})"]
        fit = f"{source.name(fit_on)}(model, X[train], y[train], inner)"
    answer = f"{source.name(output)}(model, X[test], classes)" if problem.labels else "model.predict(X[test])"
    if len(pipelines) == 1:
        models = f"model = {source.write(*pipelines.values())}\n"
        steps += [fit, f"found[test] = {answer}"]
    else:
        models = f"members = {source.write(pipelines)}\n"
        models += f"# For each fold, chosen inside its training rows.\nweights = {source.write(weights)}\n"
        steps += [
            "outputs = []",
            "for member in weights[number]:",
            "    model = members[member]",
            f"    {fit}",
            f"    outputs.append({answer})",
            f"limits = {'None' if problem.labels else 'y[train].min(), y[train].max()'}",
            f"found[test] = {source.name(blended)}(outputs, [*weights[number].values()], limits)",
        ]
    definitions, classes = "", ""
    if source.definitions:
        definitions = f"\n\n# What scikit-learn lacks for this model.\n{source.definitions}\n\n"
    if problem.labels:
        classes = f"labels = {source.write(problem.labels)}\nclasses = np.arange(len(labels))\n"
    script = TEMPLATE.format(
        imports="\n".join(sorted(source.imports, key=lambda line: (line.startswith("from"), line))),
        definitions=definitions,
        name=name,
        models=models,
        data_file=data_file,
        classes=classes,
        shape="(len(y), len(classes))" if problem.labels else "len(y)",
        final="" if len(pipelines) > 1 else "\nmodel.fit(X, y)  # on all rows, ready for new ones\n",
        comparison="<" if problem.folds.ordered else "!=",
        fit="\n".join(f"    {step}" for step in steps),
        scores="\n".join(
            f'print("{id}", metrics.{call}(truth, {found}))'
            for id, (call, found) in SCORES[study.task].items()
        ),
    )
    return script, _cleaned_table(problem)


def _cleaned_table(problem: SupervisedProblem) -> str:
    ours = pd.DataFrame({"fold": problem.folds.test_fold, "unit": problem.folds.units, "target": problem.y})
    features = pd.DataFrame(problem.X, columns=problem.encoder.get_feature_names_out()).infer_objects()
    # With a stop after it, a text such as "null" or "12" is still text when it is read back.
    for position in range(features.shape[1] - len(problem.encoder.texts), features.shape[1]):
        features.isetitem(position, features.iloc[:, position] + " .")
    return csv_text(beside(features, ours, first=True))
