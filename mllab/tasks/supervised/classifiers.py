"""The catalogue of classifiers, simplest first."""

from functools import partial
from typing import Any

import numpy as np
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression, Perceptron, RidgeClassifier
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC

from mllab.core.catalogue import Model, Param
from mllab.estimators.best_of import BestOf
from mllab.estimators.discriminant import ShrunkQda
from mllab.estimators.exact_svm import SharedKernel
from mllab.estimators.kernels import Landmarks
from mllab.estimators.neighbours import KdeBayes
from mllab.tasks.supervised import families
from mllab.tasks.supervised.families import GAMMA, KNOTS, C, Shape, chosen
from mllab.tasks.supervised.processes import GAUSSIAN_PROCESS
from mllab.tasks.supervised.shortcuts import catalogue, sampled

SCHEMES = {
    "multinomial": lambda model: model,
    "one_vs_rest": OneVsRestClassifier,
    "one_vs_one": OneVsOneClassifier,
}
NEWTON_TERMS = 200  # Newton's few steps each cost the square of this; beyond, L-BFGS's many are cheaper
FREEDOMS = (0.01, 0.1, 1.0, 10.0, 100.0)
SHRINKAGE = Param("shrinkage", "Shrinkage", None, 0.0, 1.0, search=(0.001, 0.01, 0.1, 0.3, 0.6, 0.9))


def _logistic(shape: Shape, penalty: str | None, C: float | None, multiclass: str) -> Any:
    if penalty is None and shape.columns > shape.rows and shape.classes == 2:
        # Of so many columns, a few may be all that matters.
        return BestOf([_logistic(shape, kind, C, multiclass) for kind in ("l2", "l1")])

    newton = {"solver": "newton-cholesky"} if shape.terms * (shape.classes - 1) ** 2 <= NEWTON_TERMS else {}

    def make(C: float) -> Any:
        if penalty == "none":
            return SCHEMES[multiclass](LogisticRegression(alpha=0, tol=1e-9, max_iter=2000))
        share = {"l1": 1, "elastic_net": 0.5}.get(str(penalty))
        solving = {"l1_ratio": share} if share else newton
        return SCHEMES[multiclass](LogisticRegression(alpha=1 / C, max_iter=200, **solving))

    freedoms = [free for free in FREEDOMS if free <= 1 or not shape.extrapolates]
    return chosen(np.inf if penalty == "none" else C, freedoms, make, 1.0, scores=multiclass == "one_vs_one")


def _gaussian_nb(shape: Shape, smoothing: float | None) -> Any:
    # With no added variance, a level that a class never has rules that class out.
    values = (1e-9, 0.03) if shape.categories else (1e-9,)
    return chosen(smoothing, values, lambda value: GaussianNB(var_smoothing=value))


def _lda(shape: Shape, shrinkage: float | None) -> Any:
    def make(share: float) -> Any:
        return LinearDiscriminantAnalysis("lsqr", share) if share else LinearDiscriminantAnalysis()

    return chosen(shrinkage, (0.0, 0.01, 0.1, 0.3, 0.6, 0.9), make, usual=0.0)


def _qda(shape: Shape, shrinkage: float | None) -> Any:
    # It starts from the most shrinkage, which always has a solution: a category's 0/1 columns add up to one.
    return chosen(shrinkage, (0.9, 0.6, 0.3, 0.1, 0.01, 0.001, 1e-6), ShrunkQda)


def _splines(shape: Shape, knots: int | None, C: float | None) -> Any:
    head = chosen(C, (0.3, 3.0, 30.0), lambda C: LogisticRegression(alpha=1 / C, max_iter=60, tol=1e-3))
    return make_pipeline(families.splines(shape, knots), head)


def _linear_svm(shape: Shape, C: float | None) -> Any:
    return chosen(
        C,
        (0.01, 0.1, 1.0, 10.0),
        lambda C: LinearSVC(C=C, tol=1e-3, random_state=shape.seed),
        1.0,
        scores=True,
    )


def _svm(
    shape: Shape, kernel: str, C: float | None, gamma: float | None, variance: float | None = None
) -> Any:
    before = [PCA(variance, svd_solver="full")] if variance else []
    exact = partial(SVC, kernel=kernel, gamma=gamma or "scale", coef0=1, max_iter=200_000)
    if shape.shortcut:
        # One least-squares solution serves all classes, however many.
        before.append(Landmarks(kernel, gamma, count=families.FEW_LANDMARKS, seed=shape.seed))
        head = chosen(C, (0.3, 3.0, 30.0), lambda C: RidgeClassifier(alpha=1 / (2 * C)), scores=True)
    elif families.approximates_kernel(shape):
        head = families.landmark_machine(shape, exact(C=C or 1.0), kernel=kernel, C=C, gamma=gamma)
    else:
        head = SharedKernel(chosen(C, (1.0, 10.0), lambda C: exact(C=C), 1.0, scores=True))
    return make_pipeline(*before, head) if before else head


CLASSIFIERS = catalogue(
    Model(
        "baseline",
        "Baseline",
        "Always gives the commonest class: the score to beat.",
        lambda _: DummyClassifier(),
        cost=0,
        recipe="none",
        can=("baseline",),
    ),
    Model(
        "logistic",
        "Logistic regression",
        "Weighs up the columns into a probability for each class.",
        _logistic,
        (
            Param("penalty", "Penalty", None, choices=("l2", "l1", "elastic_net", "none")),
            C,
            Param("multiclass", "With many classes", "multinomial", choices=tuple(SCHEMES)),
        ),
        cost=3,
        recipe="sparse",
        shortcut=sampled(100_000),
        can=("coefficients", "log_odds"),
    ),
    Model(
        "perceptron",
        "Perceptron",
        "Moves a straight boundary each time it gets a row wrong.",
        lambda shape, passes: BestOf([Perceptron(max_iter=passes, random_state=shape.seed)]),
        (Param("passes", "Most passes over the rows", 100, 1, 10_000, search=(1, 3, 10, 100)),),
        default=False,
        cost=2,
        recipe="sparse",
        shortcut=sampled(100_000),
        can=("coefficients",),
    ),
    Model(
        "gaussian_nb",
        "Gaussian naive Bayes",
        "Treats each column as a separate clue with a normal distribution.",
        _gaussian_nb,
        (
            Param(
                "smoothing", "Added variance", None, 1e-12, 10.0, search=(1e-9, 1e-4, 0.001, 0.01, 0.1, 1.0)
            ),
        ),
    ),
    Model(
        "lda",
        "Linear discriminant",
        "Linear discriminant analysis (LDA): each class is a normal cloud of the same shape.",
        _lda,
        (SHRINKAGE,),
        default=False,
        cost=3,
        can=("coefficients", "log_odds"),
    ),
    Model(
        "qda",
        "Quadratic discriminant",
        "Quadratic discriminant analysis (QDA): each class is a normal cloud of its own shape.",
        _qda,
        (SHRINKAGE,),
        default=False,
        cost=4,
    ),
    Model(
        "multinomial_nb",
        "Naive Bayes on words",
        "Judges a text column by its words, weighted by TF-IDF.",
        lambda _, alpha: chosen(alpha, (1.0, 0.3, 0.1, 0.03, 0.01), lambda alpha: MultinomialNB(alpha=alpha)),
        (Param("alpha", "Smoothing (alpha)", None, 1e-6, 100.0, search=(0.003, 0.01, 0.03, 0.1, 0.3, 1.0)),),
        default=False,
        cost=2,
        recipe="words",
        can=("text_only",),
    ),
    Model(
        "linear_svm",
        "Linear SVM",
        "The straight boundary with the widest margin between classes.",
        _linear_svm,
        (C,),
        cost=4,
        recipe="sparse",
        shortcut=sampled(20_000),
        can=("coefficients", "margin"),
    ),
    Model(
        "splines",
        "Splines",
        "Logistic regression with a smooth curve for each of the most telling columns.",
        _splines,
        (KNOTS, C),
        cost=6,
        shortcut=sampled(20_000),
    ),
    families.TREE,
    families.NEIGHBOURS,
    Model(
        "kde_bayes",
        "KDE Bayes",
        "Maps where each class is dense, and picks the densest.",
        lambda _, bandwidth: KdeBayes(bandwidth),
        (Param("bandwidth", "Bandwidth", None, 1e-6, 1e9, search=(0.1, 0.2, 0.4, 0.7, 1.0, 2.0, 4.0, 8.0)),),
        default=False,
        cost=12,
        shortcut=sampled(3000, beyond=0),
    ),
    Model(
        "kernel_svm",
        "Kernel SVM",
        "A widest-margin boundary that can curve.",
        _svm,
        (Param("kernel", "Kernel", "rbf", choices=("rbf", "poly")), C, GAMMA),
        cost=10,
        shortcut=families.KERNEL_SHORTCUT,
        can=("margin",),
    ),
    Model(
        "pca_svm",
        "PCA, then SVM",
        "Boils the columns down to their main directions, then fits a kernel SVM.",
        partial(_svm, kernel="rbf"),
        (
            Param("variance", "Share of variance kept", 0.9, 0.05, 0.999, search=(0.5, 0.7, 0.8, 0.9, 0.99)),
            C,
            GAMMA,
        ),
        default=False,
        cost=11,
        shortcut=families.KERNEL_SHORTCUT,
        can=("margin",),
    ),
    GAUSSIAN_PROCESS,
    Model(
        "bagged_trees",
        "Bagged trees",
        "A vote among trees, each grown on a resample of the rows.",
        partial(families.forest, column_share=1.0),
        (families.TREES, families.DEPTH, families.LEAF_ROWS),
        default=False,
        cost=30,
        recipe="forest",
        shortcut=families.FOREST_SHORTCUT,
    ),
    *families.ensembles(regression=False),
)
