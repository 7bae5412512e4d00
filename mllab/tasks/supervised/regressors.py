"""The catalogue of regressors, simplest first."""

from dataclasses import replace
from functools import partial
from math import comb
from typing import Any

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import ElasticNet, HuberRegressor, Lasso, LinearRegression, Ridge, TweedieRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, PolynomialFeatures, StandardScaler
from sklearn.svm import SVR, LinearSVR

from mllab.core.catalogue import Model, Param
from mllab.estimators.bases import Expanded, GaussianBumps, RadialUnits
from mllab.estimators.best_of import BestOf
from mllab.estimators.descent import GradientDescentRegressor
from mllab.estimators.exact_svm import SharedKernel
from mllab.estimators.lasso import AutoElasticNet
from mllab.estimators.ridge import AutoRidge
from mllab.tasks.supervised import families
from mllab.tasks.supervised.families import GAMMA, KNOTS, C, Shape, chosen
from mllab.tasks.supervised.processes import GAUSSIAN_PROCESS
from mllab.tasks.supervised.shortcuts import catalogue, sampled

ALPHA = Param(
    "alpha", "Penalty (alpha)", None, 0.0, 1e9, search=(1e-4, 1e-3, 0.01, 0.1, 1.0, 10.0, 100.0, 1e3, 1e4)
)
EPSILON = Param("epsilon", "Tolerated error, in target SDs", 0.1, 0.0, 10.0)
MOST_TERMS = 250  # of a polynomial or a Gaussian basis: solving takes the square of this for each row


def least_squares() -> LinearRegression:
    # The default tolerance silently drops columns that are a million times smaller than others.
    return LinearRegression(tol=1e-12)


def _penalised(alpha: float | None) -> Any:
    if alpha is None:
        return AutoRidge()
    return Ridge(alpha=alpha) if alpha else least_squares()


def _scaled_target(regressor: Any, scaler: Any = None) -> Any:
    return TransformedTargetRegressor(regressor, transformer=scaler or StandardScaler(), check_inverse=False)


def _ridge(shape: Shape, alpha: float | None) -> Any:
    if shape.text:  # exact leave-one-out is too dear with a column for each word
        return chosen(alpha, (0.1, 1.0, 10.0, 100.0), lambda value: Ridge(alpha=value), 1.0)
    return AutoRidge(least=1.0) if alpha is None and shape.extrapolates else _penalised(alpha)


def _lasso(shape: Shape, alpha: float | None) -> Any:
    if alpha is not None:
        return Lasso(alpha=alpha, max_iter=5000) if alpha else least_squares()
    return AutoElasticNet(l1_ratio=1.0)


def _elastic_net(shape: Shape, alpha: float | None, l1_ratio: float) -> Any:
    if alpha is None:
        return AutoElasticNet(l1_ratio)
    return _scaled_target(ElasticNet(alpha, l1_ratio=l1_ratio, max_iter=5000)) if alpha else least_squares()


def _polynomial(shape: Shape, degree: int | None, alpha: float) -> Any:
    # With under two rows for each term, least squares follows the noise. A given degree is obeyed.
    affordable = MOST_TERMS if degree else min(MOST_TERMS, shape.rows / 2)

    def of_degree(degree: int) -> Any:
        most = max((n for n in range(1, MOST_TERMS) if comb(n + degree, degree) <= affordable), default=1)
        terms = Expanded(PolynomialFeatures(degree, include_bias=False), most)
        return make_pipeline(terms, StandardScaler(), _penalised(alpha))

    higher = [degree for degree in range(3, 10) if comb(shape.columns + degree, degree) <= affordable]
    if degree or not higher:
        return of_degree(degree or 2)
    return BestOf(list(map(of_degree, [2, *higher])), in_order=False)


def _glm(shape: Shape, family: str, alpha: float) -> Any:
    power = {"poisson": 1, "gamma": 2, "normal": 0}[family]
    model = TweedieRegressor(power=power, link="log", alpha=alpha, max_iter=500, tol=1e-7)
    return _scaled_target(model, MaxAbsScaler())


def _linear_svr(shape: Shape, C: float | None, epsilon: float) -> Any:
    def make(C: float) -> Any:
        return _scaled_target(LinearSVR(C=C, epsilon=epsilon, max_iter=300, random_state=shape.seed))

    return chosen(C, (0.01, 0.1, 1.0), make)


def _svr(
    shape: Shape, kernel: str, C: float | None, gamma: float | None, epsilon: float, degree: int = 3
) -> Any:
    def make(C: float) -> Any:
        shared = {"degree": degree, "gamma": gamma or "scale", "coef0": 1, "max_iter": 200_000}
        return SVR(kernel=kernel, C=C, epsilon=epsilon, **shared)

    if families.approximates_kernel(shape):
        settings = {"kernel": kernel, "C": C, "gamma": gamma, "degree": degree, "epsilon": epsilon}
        return families.landmark_machine(shape, _scaled_target(make(C or 1.0)), **settings)
    if C:
        return _scaled_target(make(C))
    freedoms = (0.2, 1.0, 5.0, 25.0) if kernel == "rbf" else (0.04, 0.2, 1.0)
    return SharedKernel(chosen(None, freedoms, make, usual=1.0))


REGRESSORS = catalogue(
    Model(
        "baseline",
        "Baseline",
        "Always predicts the average: the score to beat.",
        lambda _: DummyRegressor(),
        cost=0,
        recipe="none",
        can=("baseline",),
    ),
    Model(
        "linear",
        "Least squares",
        "The straight line or plane closest to the rows.",
        lambda shape: LinearRegression() if shape.scaled else least_squares(),
        cost=2,
        can=("coefficients",),
    ),
    Model(
        "gradient_descent",
        "Gradient descent",
        "Finds the least-squares line by small steps downhill.",
        lambda _, learning_rate, steps: GradientDescentRegressor(learning_rate, steps),
        (
            Param("learning_rate", "Learning rate", None, 1e-9, 100.0, search=(0.001, 0.01, 0.03, 0.1, 0.3)),
            Param("steps", "Most steps", 5000, 1, 1_000_000),
        ),
        default=False,
        cost=3,
        can=("coefficients", "descent"),
    ),
    Model(
        "ridge",
        "Ridge",
        "A line whose coefficients are kept small.",
        _ridge,
        (ALPHA,),
        recipe="sparse",
        can=("coefficients", "penalty_path"),
    ),
    Model(
        "lasso",
        "Lasso",
        "A line that drops the columns it can do without.",
        _lasso,
        (ALPHA,),
        cost=3,
        shortcut=sampled(200_000),
        can=("coefficients", "penalty_path", "sparse"),
    ),
    Model(
        "elastic_net",
        "Elastic net",
        "Between ridge and lasso: it drops columns, but keeps alike ones together.",
        _elastic_net,
        (
            replace(ALPHA, search=(1e-4, 1e-3, 0.01, 0.03, 0.1, 0.3)),
            Param("l1_ratio", "Share of lasso (l1_ratio)", 0.5, 0.01, 1.0, search=(0.1, 0.5, 0.9)),
        ),
        default=False,
        cost=4,
        shortcut=sampled(200_000),
        can=("coefficients",),
    ),
    Model(
        "huber",
        "Huber",
        "A line that outliers hardly move.",
        lambda _, epsilon: _scaled_target(HuberRegressor(epsilon=epsilon, max_iter=500)),
        (Param("epsilon", "Outlier threshold (epsilon)", 1.35, 1.0, 100.0, search=(1.1, 1.35, 2.0, 3.0)),),
        default=False,
        cost=6,
        shortcut=sampled(100_000),
        can=("coefficients",),
    ),
    Model(
        "glm",
        "Log-link GLM",
        "Each column multiplies the prediction; for counts and amounts above zero.",
        _glm,
        (
            Param("family", "Errors", "poisson", choices=("poisson", "gamma", "normal")),
            Param("alpha", "Penalty (alpha)", 1e-5, 0.0, 1e3, search=(1e-5, 1e-4, 1e-3, 0.01, 0.1)),
        ),
        default=False,
        cost=6,
        no_negatives=True,
        shortcut=sampled(100_000),
        can=("coefficients", "log_link"),
    ),
    Model(
        "svr_linear",
        "SVR, linear",
        "A line that ignores small errors and is little moved by large ones.",
        _linear_svr,
        (C, EPSILON),
        default=False,
        cost=8,
        shortcut=sampled(20_000),
        can=("coefficients",),
    ),
    Model(
        "polynomial",
        "Polynomial",
        "Least squares on powers and products of the most telling columns.",
        _polynomial,
        (
            Param("degree", "Degree", None, 1, 20, search=(1, 2, 3, 4, 5, 7, 9, 12)),
            replace(ALPHA, default=0.0),
        ),
        default=False,
        cost=7,
        shortcut=sampled(20_000),
        can=("powers",),
    ),
    Model(
        "splines",
        "Splines",
        "Ridge on a smooth curve for each of the most telling columns.",
        lambda shape, knots, alpha: make_pipeline(families.splines(shape, knots), _penalised(alpha)),
        (KNOTS, ALPHA),
        cost=6,
        shortcut=sampled(20_000),
    ),
    Model(
        "gaussian_basis",
        "Gaussian basis",
        "Ridge on evenly spaced Gaussian curves along each column.",
        lambda _, count, width, alpha: make_pipeline(
            Expanded(GaussianBumps(count, width), most=max(3, MOST_TERMS // count)), _penalised(alpha)
        ),
        (
            Param("count", "Curves for each column", 12, 2, 100, search=(4, 8, 12, 20, 30)),
            Param("width", "Width, in spacings", 1.0, 0.1, 10.0, search=(0.5, 1.0, 2.0)),
            ALPHA,
        ),
        default=False,
        cost=7,
        shortcut=sampled(20_000),
    ),
    families.TREE,
    families.NEIGHBOURS,
    Model(
        "rbf_network",
        "RBF network",
        "Ridge on Gaussian units placed on clusters of rows.",
        lambda shape, units, width, alpha: make_pipeline(
            RadialUnits(units or int(np.clip(shape.rows // 3, 3, 150)), width, shape.seed), _penalised(alpha)
        ),
        (
            Param("units", "Units", None, 1, 2000, search=(10, 30, 100, 300)),
            Param("width", "Width", 1.0, 0.05, 20.0, search=(0.25, 0.5, 1.0, 2.0)),
            ALPHA,
        ),
        default=False,
        cost=8,
        shortcut=sampled(20_000),
    ),
    Model(
        "svr_poly",
        "SVR, polynomial",
        "A support vector machine that bends like a polynomial.",
        partial(_svr, kernel="poly"),
        (C, GAMMA, EPSILON, Param("degree", "Degree", 3, 1, 10, search=(2, 3, 4))),
        default=False,
        cost=12,
        shortcut=families.KERNEL_SHORTCUT,
    ),
    Model(
        "svr_rbf",
        "SVR, RBF",
        "A support vector machine that can follow any smooth curve.",
        partial(_svr, kernel="rbf"),
        (C, GAMMA, EPSILON),
        cost=10,
        shortcut=families.KERNEL_SHORTCUT,
    ),
    GAUSSIAN_PROCESS,
    *families.ensembles(regression=True),
)
