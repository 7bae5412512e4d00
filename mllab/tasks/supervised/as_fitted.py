"""The estimators and parameters that really ran, in scikit-learn's terms, as plain JSON data.

A model is a list of steps. Each has its `estimator`, its `parameters`, and a `note` on whatever those
do not say. A parameter that is not listed was at the library's default.
"""

import inspect
import math
from typing import Any, TypedDict

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import Pipeline

from mllab.estimators import network
from mllab.estimators.bases import Expanded, GaussianBumps, RadialUnits, Splines
from mllab.estimators.best_of import BestOf
from mllab.estimators.boosting import MANY_COLUMNS, BoostingClassifier, BoostingRegressor
from mllab.estimators.descent import GradientDescentRegressor
from mllab.estimators.exact_svm import SharedKernel
from mllab.estimators.forest import ForestClassifier, ForestRegressor
from mllab.estimators.kernels import Landmarks
from mllab.estimators.logarithm import LogTarget
from mllab.estimators.neighbours import KdeBayes, NeighboursClassifier, NeighboursRegressor
from mllab.estimators.ridge import AutoRidge
from mllab.estimators.svm import LandmarksFirst, LandmarkSvc, LandmarkSvr
from mllab.estimators.wrappers import Committee, OnSample

# Listed even at their defaults, since mllab chose them.
ALWAYS = {"alpha", "C", "epsilon", "kernel", "max_depth", "min_samples_leaf", "power", "var_smoothing"}
STANDARDISED = "The target is standardised for it, and back."
PLATT = "Its probabilities come from Platt's scaling of its scores."


class Step(TypedDict):
    estimator: str
    parameters: dict[str, Any]
    note: str


def written(steps: list[Step]) -> str:
    """As calls, such as "PolynomialFeatures(degree=3) → Ridge(alpha=0.1)"."""

    def call(step: Step) -> str:
        shown = {
            name: float(f"{v:.4g}") if isinstance(v, float) else v for name, v in step["parameters"].items()
        }
        return f"{step['estimator']}({', '.join(f'{name}={value!r}' for name, value in shown.items())})"

    return " → ".join(map(call, steps))


def steps_of(model: Any) -> list[Step]:
    """Of a fitted model, without its preparation."""
    kind = "Regressor" if getattr(model, "classes_", None) is None else "Classifier"
    match model:
        case Pipeline():
            return [step for _, part in model.steps if hasattr(part, "fit") for step in steps_of(part)]
        case BestOf():
            notes = [] if model.calibration_ is None else [PLATT]
            if len(model.candidates) > 1:
                notes.insert(0, f"Chosen from {len(model.candidates)} settings inside the training rows.")
            return _noted(steps_of(model.estimator_), *notes)
        case LandmarksFirst():
            return steps_of(model.estimator_)
        case SharedKernel():
            steps = steps_of(model.estimator_)
            steps[-1]["parameters"]["kernel"] = model.search.candidates[0].kernel
            return _noted(steps, STANDARDISED) if model.classes_ is None else steps
        case LogTarget():
            learnt = f"log(y + {model.shift:g})" if model.shift else "log(y)"
            note = f"What follows learns {learnt}. Its exponential times the factor is the prediction."
            return [
                _step("LogTarget", note, shift=model.shift, factor=model.factor_),
                *steps_of(model.estimator_),
            ]
        case OnSample():
            return _noted(steps_of(model.estimator_), f"Fitted on a sample of at most {model.rows:,} rows.")
        case Committee():
            count = len(model.members_)
            members = [step for member in model.members_ for step in steps_of(member)]
            return [_step(f"Voting{kind}", f"The mean of the {count} fits that follow."), *members]
        case TransformedTargetRegressor():
            scaler = type(model.transformer_).__name__
            return _noted(steps_of(model.regressor_), f"The target is rescaled for it by {scaler}, and back.")
        case Expanded():
            if model.basis_ is None:
                return []
            return _noted(
                steps_of(model.basis_), f"Of {len(model.columns_)} columns; any others pass unchanged."
            )
        case Splines():
            return [_step("SplineTransformer", n_knots=model.knots, degree=3, knots="quantile")]
        case GaussianBumps():
            return [_step("GaussianBumps", "mllab's own.", count=model.count, width=model.width)]
        case RadialUnits():
            note = f"A Gaussian unit of width {model.width_:.4g} stands on each centre."
            return [_step("KMeans", note, n_clusters=len(model.centres_))]
        case Landmarks():
            return steps_of(model.map_)
        case AutoRidge():
            return [_step("Ridge", "Its penalty was chosen inside the training rows.", alpha=model.alpha_)]
        case GradientDescentRegressor():
            note = "mllab's own: least squares by batch gradient descent."
            return [_step("GradientDescentRegressor", note, learning_rate=model.rate_, steps=model.steps_)]
        case NeighboursRegressor():
            return [_step("KNeighborsRegressor", n_neighbors=min(model.setting_, len(model.rows_)))]
        case NeighboursClassifier():
            note = f"A further {model.spare_:.2g} of a vote is spread evenly over the classes."
            return [_step("KNeighborsClassifier", note, n_neighbors=min(model.setting_, len(model.rows_)))]
        case KdeBayes():
            return [
                _step("KernelDensity", "One for each class, joined by Bayes' rule.", bandwidth=model.setting_)
            ]
        case LandmarkSvr() | LandmarkSvc():
            return _landmark_machine(model)
        case ForestRegressor() | ForestClassifier():
            return _forest(model, kind)
        case BoostingRegressor() | BoostingClassifier():
            return _booster(model, kind)
        case network.NetworkRegressor() | network.NetworkClassifier():
            return _network(model, kind)
        case _ if hasattr(model, "described"):
            estimator, note, parameters = model.described()
            return [_step(estimator, note, **parameters)]
    return [_library_step(model)]


def _library_step(model: Any) -> Step:
    defaults = {name: p.default for name, p in inspect.signature(type(model)).parameters.items()}
    given = {name: v for name, v in model.get_params(deep=False).items() if repr(v) != "'deprecated'"}
    shown = {name: v for name, v in given.items() if name in ALWAYS or repr(v) != repr(defaults.get(name))}
    return {"estimator": type(model).__name__, "parameters": _plain(shown), "note": ""}


def _landmark_machine(model: Any) -> list[Step]:
    halved = f"Half as many would give {model.halving_:.2f} times the error."
    shape = {"degree": model.degree, "coef0": 1} if model.kernel == "poly" else {}
    basis = _step(
        "Nystroem",
        halved,
        kernel=model.kernel,
        gamma=model.gamma_,
        n_components=len(model.landmarks_),
        **shape,
    )
    if model.classes_ is not None:
        return [basis, _step("LinearSVC", PLATT, C=model.C_, loss="squared_hinge")]
    loss = {"epsilon": model.epsilon, "loss": "squared_epsilon_insensitive"}
    return [basis, _step("LinearSVR", STANDARDISED, C=model.C_, **loss)]


def _forest(model: Any, kind: str) -> list[Step]:
    step = _step(
        f"{'ExtraTrees' if model.extra else 'RandomForest'}{kind}",
        n_estimators=len(model.estimators_),
        max_depth=model.depth,
        min_samples_leaf=model.leaf_rows_,
        max_features=model.columns_,
        bootstrap=bool(model.tree_rows) or not model.extra,
        max_samples=model.tree_rows,
    )
    notes = []
    if model.pilot_trees_:
        notes.append(
            f"{model.pilot_trees_} trees did not learn from the rows on which it chose its settings."
        )
    if model.classes_ is not None:
        notes.append(f"A further {model.doubt_:.2g} of a vote is shared out by the classes' sizes.")
    return _noted([step], *notes)


def _booster(model: Any, kind: str) -> list[Step]:
    notes = ["Predictions stop at zero."] if getattr(model, "floor_", None) == 0 else []
    if model.classes_ is not None:
        notes.append(f"A share of {model.doubt_:.2g} of the probability is spread over the classes.")
    if hasattr(model, "substitute_"):
        return _noted(steps_of(model.substitute_), *notes)
    if not model.refitted_:
        notes.append("It did not learn from the rows on which it stopped.")
    if model.sifted_:
        notes.append(f"It kept to the {MANY_COLUMNS} columns that a first fit had gained most from.")
    housekeeping = ("force_col_wise", "force_row_wise", "deterministic", "verbose", "metric")
    settings = {name: value for name, value in model.settings_.items() if name not in housekeeping}
    return _noted([_step(f"LGBM{kind}", "LightGBM's.", n_estimators=model.rounds_, **settings)], *notes)


def _network(model: Any, kind: str) -> list[Step]:
    notes = ["mllab's own code, which keeps a running average of the weights."]
    if (copies := len(model.layers_[0][0])) > 1:
        notes.append(f"The mean of {copies} networks, each stopped on other rows.")
    if model.classes_ is None:
        notes.append(STANDARDISED)
    step = _step(
        f"MLP{kind}",
        hidden_layer_sizes=[model.width] * model.layers,
        alpha=model.alpha,
        solver="adam",
        learning_rate_init=network.LEARNING_RATE,
        batch_size=model.batch_size_,
        early_stopping=model.held_out_ is not None,
        max_iter=model.epochs_,
    )
    return _noted([step], *notes)


def _step(estimator: str, note: str = "", **parameters: Any) -> Step:
    return {"estimator": estimator, "parameters": _plain(parameters), "note": note}


def _noted(steps: list[Step], *notes: str) -> list[Step]:
    steps[-1]["note"] = " ".join([steps[-1]["note"], *notes]).strip()
    return steps


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, dict):
        return {str(name): _plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    finite = isinstance(value, float) and math.isfinite(value)
    return value if finite or isinstance(value, str | int | None) else repr(value)
